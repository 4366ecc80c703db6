#pragma once
// GEMM for products that are too small or too thin to repay packing. Each output is one leaf.

#include "samesum/core/accumulators/bracketed.hpp"
#include "samesum/host/tuning.hpp"
#include "samesum/host/write.hpp"

namespace samesum::detail::inline SAMESUM_TARGET {

/// With no norms to bound a leaf, `exact` needs a sum that checks itself.
template <class Acc, Real T>
using UnpackedSum = std::conditional_t<Acc::traits.is_certified, accumulators::TieDecider<T>, Acc>;

/// The rows of b are contiguous. A register tile has `Rows` rows.
template <class Acc, Real T, int Rows = tuning::unpacked_rows>
SAMESUM_NOINLINE void multiply_unpacked(const MatrixProduct<T>& batch,
                                        std::vector<Cell>& deferred) {
  using V = Word<Packed<Acc>>;
  if constexpr (Rows > 2) {
    if (batch.a.rows <= 2) return multiply_unpacked<Acc, T, 2>(batch, deferred);
  }
  Output<T> out = batch.out;
  for (Index item = 0; item < out.c.batch; ++item) {
    const Matrices<const T> a = batch.a[item];
    const Matrices<const T> b = batch.b[item];
    out.c.data = batch.out.c[item].data;
    const std::size_t earlier = deferred.size();
    for (Index row = 0; row < a.rows; row += Rows) {
      const T* starts[Rows];
      unrolled<Rows>([&](int r) { starts[r] = &a(smaller(row + r, a.rows - 1), 0); });
      for (Index column = 0; column < b.columns; column += width<V>) {
        const auto count = static_cast<int>(smaller<Index>(b.columns - column, width<V>));
        Packed<Acc> sums[Rows];
        unrolled<Rows>([&](int r) { sums[r] = Packed<Acc>{}; });
        for (Index k = 0; k < a.columns; ++k) {
          const T* const at = b.data + k * b.row_stride + column;
          prefetch(at, tuning::prefetch_distance);
          const V from_b = load_first<V>(at, count);
          unrolled<Rows>([&](int r) SAMESUM_INLINE_LAMBDA {
            sums[r].add_product(broadcast<V>(starts[r][k * a.column_stride]), from_b);
          });
        }
        write_tile<1>(sums, out, row, column, deferred);
      }
    }
    for (Cell& cell : std::span(deferred).subspan(earlier)) cell.item = static_cast<int>(item);
  }
}

}  // namespace samesum::detail::inline SAMESUM_TARGET
