#pragma once
// Products of bytes on an NVIDIA GPU's integer matrix units.

#include <map>
#include <mutex>

#include <cublas_v2.h>

#include "samesum/device/byte_product.hpp"
#include "samesum/device/cuda/launch.hpp"

namespace samesum::detail::cuda {

/// Calls use(handle) with the device's one handle, set to the instance's stream.
template <class Use>
bool with_cublas(const Kokkos::Cuda& space, const Use& use) {
  static std::mutex mutex;
  static auto* const handles = new std::map<int, cublasHandle_t>;  // It outlives Kokkos.
  const std::lock_guard lock(mutex);
  check(cudaSetDevice(space.cuda_device()));
  cublasHandle_t& handle = (*handles)[space.cuda_device()];
  if (handle == nullptr) {
    cublasHandle_t created = nullptr;
    if (cublasCreate(&created) != CUBLAS_STATUS_SUCCESS) return false;
    handle = created;
    Kokkos::push_finalize_hook([created] { cublasDestroy(created); });
  }
  return cublasSetStream(handle, space.cuda_stream()) == CUBLAS_STATUS_SUCCESS &&
         use(handle) == CUBLAS_STATUS_SUCCESS;
}

/// Returns false if cuBLAS refuses. It is column-major, so it computes the transpose, b a^T.
inline bool multiply(const Kokkos::Cuda& space, const ByteProduct& p) {
  return with_cublas(space, [&](cublasHandle_t handle) {
    const std::int32_t alpha = 1;
    const std::int32_t beta = p.continues ? 1 : 0;
    if (p.planes == 1) {
      return cublasGemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, p.columns, p.rows, p.depth, &alpha, p.b,
                          CUDA_R_8I, p.depth, p.a, CUDA_R_8I, p.depth, &beta, p.c, CUDA_R_32I,
                          p.columns, CUBLAS_COMPUTE_32I, CUBLAS_GEMM_DEFAULT);
    }
    return cublasGemmStridedBatchedEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, p.columns, p.rows, p.depth,
                                      &alpha, p.b, CUDA_R_8I, p.depth, Index{p.columns} * p.depth,
                                      p.a, CUDA_R_8I, p.depth, Index{p.rows} * p.depth, &beta, p.c,
                                      CUDA_R_32I, p.columns, Index{p.rows} * p.columns, p.planes,
                                      CUBLAS_COMPUTE_32I, CUBLAS_GEMM_DEFAULT);
  });
}

}  // namespace samesum::detail::cuda
