#pragma once
// Matvec's inner loops whose packs run down the columns. Each sums a tile of rows in the fixed
// order, and leaves row i's sum in lane i % width of pack i / width.

#include <algorithm>
#include <array>
#include <span>

#include "samesum/core/lanes.hpp"
#include "samesum/core/matrices.hpp"
#include "samesum/core/tree.hpp"
#include "samesum/host/leaves.hpp"
#include "samesum/host/tuning.hpp"
#include "samesum/order.hpp"

namespace samesum::detail::inline SAMESUM_TARGET {

/// For any strides, and quick for contiguous columns: packs run down the columns, one leaf of
/// every row at a time.
template <class Acc, Real T>
class DownColumns {
 public:
  /// How many arrays of sums, beside the result, `sum` needs behind it.
  static int spare_arrays(Index columns) { return Tree::spare_arrays(leaves(columns)); }

  SAMESUM_NOINLINE static void sum(const Matrices<const T> a, const Matrices<const T> x,
                                   Packed<Acc>* sums) {
    const Tree tree{sums, ceil_div(a.rows, width<V>), leaves(a.columns)};
    const int used_lanes = static_cast<int>(smaller<Index>(tree.leaves, lanes));
    const auto first_of = [&](Index leaf) {
      return leaf / lanes * chunk + lane_at(static_cast<int>(leaf % lanes), used_lanes);
    };
    for (Index leaf = 0; leaf < tree.leaves; ++leaf) {
      const typename Tree::Step step = tree.step(leaf);
      const Index first = first_of(leaf);
      const Range terms{
          0, std::clamp<Index>(ceil_div(a.columns - first, lanes), 0, order::leaf_terms)};
      const Index passes = larger<Index>(ceil_div(terms.count, together), 1);
      for (Index p = 0; p < passes; ++p) {
        const Range some = terms.share(p, passes);
        const bool ends_leaf = p == passes - 1;
        sweep(a, x,
              {.first = first + some.first * lanes,
               .count = static_cast<int>(some.count),
               .next = ends_leaf ? first_of(leaf + 1) : first + some.end() * lanes,
               .starts_leaf = p == 0,
               .siblings = {step.siblings, ends_leaf ? step.merges : 0},
               .sums = step.node});
      }
    }
  }

 private:
  using V = Word<Packed<Acc>>;
  using Tree = TreeOfArrays<Packed<Acc>>;
  static constexpr int line = order::matvec_lanes<T>;
  static constexpr int lanes = column_lanes<Acc, T>;
  static constexpr int chunk = order::leaf_terms * lanes;
  static constexpr int together = tuning::matvec_columns_per_pass;

  static Index leaves(Index columns) {
    return columns < lanes ? Index{1} << levels_for(columns) : ceil_div(columns, chunk) * lanes;
  }

  /// Folding lanes in halves is the binary tree over them in bit-reversed order.
  static int lane_at(int position, int count) {
    int reversed = 0;
    for (int bit = 1; bit < count; bit *= 2)
      reversed = 2 * reversed + ((position & bit) != 0 ? 1 : 0);
    return reversed;
  }

  /// A few columns of one leaf. The pass that ends a leaf also merges it into its siblings, so that
  /// memory does not stand idle meanwhile.
  struct Pass {
    Index first;
    int count;
    Index next;  // the first column of the pass after this one
    bool starts_leaf;
    std::span<Packed<Acc>* const> siblings;
    Packed<Acc>* sums;
  };

  /// Takes a pass down all the rows.
  SAMESUM_NOINLINE static void sweep(const Matrices<const T> a, const Matrices<const T>& x,
                                     const Pass pass) {
    V from_x[together];
    unrolled<together>([&](int c) SAMESUM_INLINE_LAMBDA {
      from_x[c] = broadcast<V>(c < pass.count ? x(pass.first + c * lanes, 0) : 0);
    });
    const Index stride = lanes * a.column_stride;
    const auto add = [&]<int Packs>(Index row, const auto& read) SAMESUM_INLINE_LAMBDA {
      const Index pack = row / width<V>;
      Packed<Acc> held[Packs];
      unrolled<Packs>([&](int p) SAMESUM_INLINE_LAMBDA {
        assign(held[p], Packed<Acc>{});
        if (!pass.starts_leaf) assign(held[p], pass.sums[pack + p]);
      });
      // The hardware follows a stream only if it has an instruction of its own. Left to itself, GCC
      // keeps a pointer for each, and loads an element once for each operation on it.
      const T* at = pass.count > 0 ? &a(row, pass.first) : nullptr;
      unrolled<together>([&](int c) SAMESUM_INLINE_LAMBDA {
        if (c >= pass.count) return;
        if (c > 0) at = opaque_address(at + stride);
        unrolled<Packs>([&](int p) SAMESUM_INLINE_LAMBDA {
          held[p].add_product(opaque(read(at + p * width<V>, p)), from_x[c]);
        });
      });
      for (const Packed<Acc>* sibling : pass.siblings)
        unrolled<Packs>([&](int p)
                            SAMESUM_INLINE_LAMBDA { merge_left(held[p], sibling[pack + p]); });
      unrolled<Packs>([&](int p) SAMESUM_INLINE_LAMBDA { assign(pass.sums[pack + p], held[p]); });
    };
    constexpr int several = larger(line / width<V>, tuning::column_packs<word_count<Acc>>);
    const Index whole = a.row_stride == 1 ? a.rows - a.rows % (several * width<V>) : 0;
    const Index distance = smaller(tuning::column_distance / Index{sizeof(T)}, whole);
    const Index to_next_pass = (pass.next - pass.first) * a.column_stride - whole;
    Index row = 0;
    for (; row < whole; row += several * width<V>) {
      // Past the end of its column, a stream goes on in the next pass's.
      const Index ahead = distance + (row + distance < whole ? 0 : to_next_pass);
      add.template operator()<several>(row, [&](const T* at, int p) SAMESUM_INLINE_LAMBDA {
        if (p * width<V> % line == 0) prefetch(at, ahead * Index{sizeof(T)});
        return load<V>(at);
      });
    }
    for (; row < a.rows; row += width<V>) {
      const auto count = static_cast<int>(smaller<Index>(a.rows - row, width<V>));
      add.template operator()<1>(row, [&](const T* at, int /*pack*/) SAMESUM_INLINE_LAMBDA {
        return a.row_stride == 1 ? load_first<V>(at, count) : gather<V>(at, a.row_stride, count);
      });
    }
  }
};

/// The baseline: each row from left to right, visited in the order that suits the layout.
template <Real T>
SAMESUM_NOINLINE void sum_rows_naively(const Matrices<const T> a, const Matrices<const T> x,
                                       Packed<accumulators::Naive<T>>* sums) {
  using V = Pack<T>;
  const Index together = a.row_stride == 1 ? a.rows : width<V>;
  std::fill_n(sums, ceil_div(a.rows, width<V>), Packed<accumulators::Naive<T>>{});
  for (Index first = 0; first < a.rows; first += together) {
    for (Index j = 0; j < a.columns; ++j) {
      const V from_x = broadcast<V>(x(j, 0));
      for (Index i = first; i < first + together; i += width<V>) {
        const bool whole = a.row_stride == 1 && i + width<V> <= a.rows;
        sums[i / width<V>].add_product(
            whole ? load<V>(&a(i, j)) : gather<V>(&a(i, j), a.row_stride, a.rows - i), from_x);
      }
    }
  }
}

}  // namespace samesum::detail::inline SAMESUM_TARGET
