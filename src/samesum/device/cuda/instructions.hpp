#pragma once
// The instructions of NVIDIA's GPUs that have no spelling in C++. device/warps.hpp and
// device/tile.hpp have what each means in portable code.

#ifdef __CUDA_ARCH__

#include <cuda_pipeline_primitives.h>

#include "samesum/core/compiler.hpp"

namespace samesum::detail::cuda {

inline constexpr int warp_slots = 32;

/// The value of the thread `distance` further on in the warp. The whole warp must call it.
template <class Value>
__device__ __forceinline__ Value from_above(Value value, int distance) {
  int words[sizeof(Value) / sizeof(int)];
  memcpy(words, &value, sizeof(value));
  SAMESUM_UNROLL
  for (int& word : words) word = __shfl_down_sync(~0U, word, distance);
  memcpy(&value, words, sizeof(value));
  return value;
}

#if __CUDA_ARCH__ >= 900
#define SAMESUM_MATRIX_INSTRUCTION

/// Adds a 16 x 8 by 8 x 8 product to a warp's sums. Thread 4 g + m holds terms m and m + 4 of rows
/// g and g + 8, the same terms of column g, and those rows' sums in columns 2 m and 2 m + 1.
__device__ __forceinline__ void add_matrix_product(double& upper_left, double& upper_right,
                                                   double& lower_left, double& lower_right,
                                                   const double (&early_rows)[2],
                                                   const double (&late_rows)[2],
                                                   const double (&column)[2]) {
  asm volatile(
      "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 "
      "{%0,%1,%2,%3},{%4,%5,%6,%7},{%8,%9},{%0,%1,%2,%3};"
      : "+d"(upper_left), "+d"(upper_right), "+d"(lower_left), "+d"(lower_right)
      : "d"(early_rows[0]), "d"(early_rows[1]), "d"(late_rows[0]), "d"(late_rows[1]),
        "d"(column[0]), "d"(column[1]));
}
#endif

}  // namespace samesum::detail::cuda

#endif
