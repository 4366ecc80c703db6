#include "vendor.hpp"

#include <stdexcept>

#ifdef BENCH_CUBLAS
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#else
#include <cblas.h>
#endif

namespace bench {
namespace {

using miniapp::Index;

/// Picks the function for T.
template <class T, class ForFloat, class ForDouble>
auto typed(ForFloat for_float, ForDouble for_double) {
  if constexpr (std::is_same_v<T, float>) {
    return for_float;
  } else {
    return for_double;
  }
}

// The three calls take column-major matrices.
#ifdef BENCH_CUBLAS

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

cublasHandle_t handle() {
  static cublasHandle_t made = nullptr;
  if (made == nullptr) check(cublasCreate(&made));
  return made;
}

void wait() { cudaDeviceSynchronize(); }

template <class T>
T dot(int n, const T* x, const T* y) {
  T result = 0;
  check(typed<T>(cublasSdot, cublasDdot)(handle(), n, x, 1, y, 1, &result));
  return result;
}

template <class T>
void gemv(bool transposed, int rows, int columns, const T* a, const T* x, T* y) {
  const T one = 1;
  const T zero = 0;
  check(typed<T>(cublasSgemv, cublasDgemv)(handle(), transposed ? CUBLAS_OP_T : CUBLAS_OP_N, rows,
                                           columns, &one, a, rows, x, 1, &zero, y, 1));
}

template <class T>
void gemm(int m, int n, int k, const T* a, const T* b, T* c) {
  const T one = 1;
  const T zero = 0;
  check(typed<T>(cublasSgemm, cublasDgemm)(handle(), CUBLAS_OP_N, CUBLAS_OP_N, m, n, k, &one, a, m,
                                           b, k, &zero, c, m));
}

#else

void wait() {}

template <class T>
T dot(int n, const T* x, const T* y) {
  return typed<T>(cblas_sdot, cblas_ddot)(n, x, 1, y, 1);
}

template <class T>
void gemv(bool transposed, int rows, int columns, const T* a, const T* x, T* y) {
  typed<T>(cblas_sgemv, cblas_dgemv)(CblasColMajor, transposed ? CblasTrans : CblasNoTrans, rows,
                                     columns, 1, a, rows, x, 1, 0, y, 1);
}

template <class T>
void gemm(int m, int n, int k, const T* a, const T* b, T* c) {
  typed<T>(cblas_sgemm, cblas_dgemm)(CblasColMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, a, m, b,
                                     k, 0, c, m);
}

#endif

template <class T>
void run_in(const miniapp::Call& call) {
  const auto m = static_cast<int>(call.a.block.count[1]);
  const auto k = static_cast<int>(call.a.block.count[2]);
  const auto n = static_cast<int>(call.b.block.count[2]);
  const bool by_rows =
      call.a.strides[2] == 1 && call.a.strides[1] == k && call.result.strides[2] == 1;
  for (Index item = 0; item < call.a.block.count[0]; ++item) {
    const T* const a = call.a.data<T>() + item * call.a.strides[0];
    const T* const b = call.b.data<T>() + item * call.b.strides[0];
    T* const c = call.result.data<T>() + item * call.result.strides[0];
    switch (call.kernel) {
      case miniapp::Kernel::sum:
        *c = dot(m / 2, a, a + m / 2);
        break;
      case miniapp::Kernel::dot:
        *c = dot(m, a, b);
        break;
      case miniapp::Kernel::matvec:
        gemv(by_rows, by_rows ? k : m, by_rows ? m : k, a, b, c);
        break;
      default:
        by_rows ? gemm(n, m, k, b, a, c) : gemm(m, n, k, a, b, c);
    }
  }
  wait();
}

}  // namespace

void run_vendor(const miniapp::Call& call) {
  miniapp::with_precision(call.a.precision, [&](auto zero) { run_in<decltype(zero)>(call); });
}

std::string vendor_name() {
#if defined(BENCH_CUBLAS)
  return "cuBLAS " + std::to_string(CUBLAS_VERSION);
#elif defined(OPENBLAS_VERSION)
  return std::string(openblas_get_config()) + ", kernel " + openblas_get_corename();
#else
  return "CBLAS";
#endif
}

}  // namespace bench
