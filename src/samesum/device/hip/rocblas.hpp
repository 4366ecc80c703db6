#pragma once
// Products of bytes on an AMD GPU's integer matrix units, for device/vendor_product.hpp.

#include <rocblas/rocblas.h>

#include "samesum/device/byte_product.hpp"
#include "samesum/device/teams.hpp"

namespace samesum::detail {

struct VendorBlas {
  using Handle = rocblas_handle;

  static bool create(Handle& handle) {
    return rocblas_create_handle(&handle) == rocblas_status_success;
  }
  static void destroy(Handle handle) { rocblas_destroy_handle(handle); }
  static bool select_device(int device) { return hipSetDevice(device) == hipSuccess; }

  static bool multiply(Handle handle, const Kokkos::DefaultExecutionSpace& space,
                       const ByteProduct& p) {
    const std::int32_t alpha = 1;
    const std::int32_t beta = p.continues ? 1 : 0;
    const Index plane = Index{p.rows} * p.columns;
    return rocblas_set_stream(handle, space.hip_stream()) == rocblas_status_success &&
           rocblas_gemm_strided_batched_ex(
               handle, rocblas_operation_transpose, rocblas_operation_none, p.columns, p.rows,
               p.depth, &alpha, p.b, rocblas_datatype_i8_r, p.depth, Index{p.columns} * p.depth,
               p.a, rocblas_datatype_i8_r, p.depth, Index{p.rows} * p.depth, &beta, p.c,
               rocblas_datatype_i32_r, p.columns, plane, p.c, rocblas_datatype_i32_r, p.columns,
               plane, p.planes, rocblas_datatype_i32_r, rocblas_gemm_algo_standard, 0,
               0) == rocblas_status_success;
  }
};

}  // namespace samesum::detail
