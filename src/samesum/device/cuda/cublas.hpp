#pragma once
// Products of bytes on an NVIDIA GPU's integer matrix units, for device/vendor_product.hpp.

#include <cublas_v2.h>

#include "samesum/device/byte_product.hpp"
#include "samesum/device/teams.hpp"

namespace samesum::detail {

struct VendorBlas {
  using Handle = cublasHandle_t;

  static bool create(Handle& handle) { return cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS; }
  static void destroy(Handle handle) { cublasDestroy(handle); }
  static bool select_device(int device) { return cudaSetDevice(device) == cudaSuccess; }

  static bool multiply(Handle handle, const Kokkos::Cuda& space, const ByteProduct& p) {
    const std::int32_t alpha = 1;
    const std::int32_t beta = p.continues ? 1 : 0;
    if (cublasSetStream(handle, space.cuda_stream()) != CUBLAS_STATUS_SUCCESS) return false;
    if (p.planes == 1) {
      return cublasGemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, p.columns, p.rows, p.depth, &alpha, p.b,
                          CUDA_R_8I, p.depth, p.a, CUDA_R_8I, p.depth, &beta, p.c, CUDA_R_32I,
                          p.columns, CUBLAS_COMPUTE_32I,
                          CUBLAS_GEMM_DEFAULT) == CUBLAS_STATUS_SUCCESS;
    }
    return cublasGemmStridedBatchedEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, p.columns, p.rows, p.depth,
                                      &alpha, p.b, CUDA_R_8I, p.depth, Index{p.columns} * p.depth,
                                      p.a, CUDA_R_8I, p.depth, Index{p.rows} * p.depth, &beta, p.c,
                                      CUDA_R_32I, p.columns, Index{p.rows} * p.columns, p.planes,
                                      CUBLAS_COMPUTE_32I,
                                      CUBLAS_GEMM_DEFAULT) == CUBLAS_STATUS_SUCCESS;
  }
};

}  // namespace samesum::detail
