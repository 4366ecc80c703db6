#pragma once
// Copies operands into the order in which GEMM's micro-kernel reads them.

#include <numeric>

#include "samesum/core/lanes.hpp"
#include "samesum/core/matrices.hpp"
#include "samesum/host/tuning.hpp"

namespace samesum::detail::inline SAMESUM_TARGET {

/// Cuts the rows into strips of `Width`. A strip is stored column after column, and starts
/// `strip_size` words after the one before. The last is padded with zeros, or with its last row.
template <int Width, class W, class T>
class Strips {
 public:
  SAMESUM_NOINLINE static void pack(const Matrices<const T> from, W* __restrict to,
                                    Index strip_size) {
    if (from.row_stride == 1) return copy_columns(from, to, strip_size);
    for (Index first = 0; first < from.rows; first += Width, to += strip_size) {
      for (int i = 0; i < Width; i += side) {
        const T* rows[side];
        unrolled<side>([&](int r) { rows[r] = &from(smaller(first + i + r, from.rows - 1), 0); });
        turn_rows(from, rows, to + i);
      }
    }
  }

 private:
  static constexpr int side = std::gcd(Width, pack_width<W>);
  using V = Vector<W, side>;

  /// A few columns at a time, so that both the reads and the writes stay sequential.
  SAMESUM_HOST_INLINE static void copy_columns(const Matrices<const T>& from, W* to,
                                               Index strip_size) {
    constexpr Index together = 8;
    for (Index first = 0; first < from.columns; first += together) {
      const Index last = smaller(first + together, from.columns);
      W* strip = to;
      const auto copy = [&](Index row, const auto& read) SAMESUM_INLINE_LAMBDA {
        for (Index j = first; j < last; ++j) {
          const T* const column = from.data + row + j * from.column_stride;
          prefetch(column, together * from.column_stride * Index{sizeof(T)});
          unrolled<Width / side>([&](int p) SAMESUM_INLINE_LAMBDA {
            store(strip + j * Width + p * side, read(column, p * side));
          });
        }
        strip += strip_size;
      };
      Index row = 0;
      for (; row + Width <= from.rows; row += Width)
        copy(row, [](const T* column, int i) SAMESUM_INLINE_LAMBDA { return load<V>(column + i); });
      if (const auto left = static_cast<int>(from.rows - row); left > 0) {
        copy(row, [left](const T* column, int i) SAMESUM_INLINE_LAMBDA {
          return i < left ? load_first<V>(column + i, smaller(left - i, side)) : V{};
        });
      }
    }
  }

  /// Contiguous rows are turned in registers, a square at a time.
  SAMESUM_HOST_INLINE static void turn_rows(const Matrices<const T>& from,
                                            const T* const (&rows)[side], W* to) {
    const auto turn = [&](Index j, auto count, const auto& read) SAMESUM_INLINE_LAMBDA {
      V square[side];
      unrolled<side>([&](int r) SAMESUM_INLINE_LAMBDA { square[r] = read(rows[r] + j); });
      if (j * Index{sizeof(T)} % tuning::cache_line == 0) {
        for (const T* row : rows) prefetch(row + j, Width * from.row_stride * Index{sizeof(T)});
      }
      transpose(square);
      unrolled<side>([&](int c) SAMESUM_INLINE_LAMBDA {
        if (c < count) store(to + (j + c) * Width, square[c]);
      });
    };
    Index j = 0;
    if (from.column_stride == 1) {
      for (; j + side <= from.columns; j += side)
        turn(j, side, [](const T* at) SAMESUM_INLINE_LAMBDA { return load<V>(at); });
      if (const auto left = static_cast<int>(from.columns - j); left > 1)
        return turn(j, left,
                    [left](const T* at) SAMESUM_INLINE_LAMBDA { return load_first<V>(at, left); });
    }
    for (; j < from.columns; ++j)
      store(to + j * Width,
            generate<V>([&](int r) -> W { return rows[r][j * from.column_stride]; }));
  }
};

}  // namespace samesum::detail::inline SAMESUM_TARGET
