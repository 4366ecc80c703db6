#pragma once
// Copies operands into the order in which GEMM's micro-kernel reads them.

#include "samesum/core/matrices.hpp"

namespace samesum::detail::inline SAMESUM_TARGET {

/// Cuts the rows into strips of `Width`, the last padded with zeros. A strip is stored column
/// after column, and starts `strip_size` words after the one before.
template <int Width, class W, class T>
SAMESUM_NOINLINE void pack_strips(const Matrices<const T> from, W* __restrict to,
                                  Index strip_size) {
  const Index whole = from.rows / Width;
  if (from.row_stride == 1) {
    // A few columns at a time, so that both the reads and the writes stay sequential.
    constexpr Index together = 8;
    for (Index first = 0; first < from.columns; first += together) {
      const Index last = smaller(first + together, from.columns);
      for (Index strip = 0; strip < whole; ++strip) {
        for (Index j = first; j < last; ++j) {
          const T* const column = &from(strip * Width, j);
          prefetch(column, together * from.column_stride * Index{sizeof(T)});
          SAMESUM_UNROLL
          for (int i = 0; i < Width; ++i) to[strip * strip_size + j * Width + i] = column[i];
        }
      }
    }
  } else {
    for (Index strip = 0; strip < whole; ++strip) {
      const T* const corner = &from(strip * Width, 0);
      W* const packed = to + strip * strip_size;
      for (Index j = 0; j < from.columns; ++j) {
        prefetch(corner + j % Width * from.row_stride + j * from.column_stride,
                 Width * from.row_stride * Index{sizeof(T)});
        SAMESUM_UNROLL
        for (int i = 0; i < Width; ++i) {
          packed[j * Width + i] = corner[i * from.row_stride + j * from.column_stride];
        }
      }
    }
  }
  if (const Index left = from.rows - whole * Width; left > 0) {
    for (Index j = 0; j < from.columns; ++j) {
      W* const packed = to + whole * strip_size + j * Width;
      SAMESUM_UNROLL
      for (int i = 0; i < Width; ++i) packed[i] = i < left ? from(whole * Width + i, j) : T{0};
    }
  }
}

/// Appends to each strip one more column: `combine` over each row's magnitudes.
template <int Width, class W, class Combine>
void append_norms(W* packed, Index strips, Index strip_size, Index depth, const Combine& combine) {
  for (W* strip = packed; strip < packed + strips * strip_size; strip += strip_size) {
    W norms[Width] = {};
    for (Index j = 0; j < depth; ++j) {
      SAMESUM_UNROLL
      for (int i = 0; i < Width; ++i)
        norms[i] = combine(norms[i], detail::abs(strip[j * Width + i]));
    }
    for (int i = 0; i < Width; ++i) strip[depth * Width + i] = norms[i];
  }
}

}  // namespace samesum::detail::inline SAMESUM_TARGET
