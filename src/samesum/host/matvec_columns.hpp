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
    for (Index leaf = 0; leaf < tree.leaves; ++leaf) {
      const typename Tree::Step step = tree.step(leaf);
      const Index start = leaf / lanes * chunk;
      const Index end = smaller(start + chunk, a.columns);
      const Index first = start + lane_at(static_cast<int>(leaf % lanes), used_lanes);
      Index j = first;
      const auto add = [&]<int Count>(std::integral_constant<int, Count>) SAMESUM_INLINE_LAMBDA {
        const bool ends_leaf = j + Count * lanes >= end;
        sweep<Count>(a, x, j,
                     {{}, {}, j == first, {step.siblings, ends_leaf ? step.merges : 0}, step.node});
        j += Count * lanes;
      };
      if (first >= end) add(std::integral_constant<int, 0>{});
      while (j + (together - 1) * lanes < end) add(std::integral_constant<int, together>{});
      if (j + 3 * lanes < end) add(std::integral_constant<int, 4>{});
      if (j + lanes < end) add(std::integral_constant<int, 2>{});
      if (j < end) add(std::integral_constant<int, 1>{});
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

  /// `Count` columns of one leaf. The pass that ends a leaf also merges it into its siblings, so
  /// that memory does not stand idle meanwhile.
  template <int Count>
  struct Pass {
    std::array<const T*, Count> columns;
    std::array<V, Count> from_x;
    bool starts_leaf;
    std::span<Packed<Acc>* const> siblings;
    Packed<Acc>* sums;

    /// Takes `Packs` packs of rows, from number `first` on.
    template <int Packs, class Read>
    SAMESUM_HOST_INLINE void add(Index first, const Read& read) const {
      Packed<Acc> held[Packs];
      SAMESUM_UNROLL
      for (int p = 0; p < Packs; ++p) held[p] = starts_leaf ? Packed<Acc>{} : sums[first + p];
      SAMESUM_UNROLL
      for (int c = 0; c < Count; ++c) {
        SAMESUM_UNROLL
        for (int p = 0; p < Packs; ++p) {
          held[p].add_product(read(columns[c], (first + p) * width<V>), from_x[c]);
          complete_words(held[p]);
        }
      }
      for (const Packed<Acc>* sibling : siblings) {
        SAMESUM_UNROLL
        for (int p = 0; p < Packs; ++p) merge_left(held[p], sibling[first + p]);
      }
      SAMESUM_UNROLL
      for (int p = 0; p < Packs; ++p) assign(sums[first + p], held[p]);
    }
  };

  /// Takes a pass, whose first column is `first`, down all the rows.
  template <int Count>
  SAMESUM_HOST_INLINE static void sweep(const Matrices<const T>& a, const Matrices<const T>& x,
                                        Index first, Pass<Count> pass) {
    unrolled<Count>([&](int c) SAMESUM_INLINE_LAMBDA {
      pass.columns[c] = &a(0, first + c * lanes);
      pass.from_x[c] = broadcast<V>(x(first + c * lanes, 0));
    });
    Index pack = 0;
    if (a.row_stride == 1) {
      constexpr int several = larger(line / width<V>, 2);
      const Index distance = smaller(tuning::prefetch_distance / Index{sizeof(T)}, a.rows);
      const auto read_pack = [](const T* column, Index row) { return load<V>(column + row); };
      for (; (pack + several) * width<V> <= a.rows; pack += several) {
        // Past the end of its column, a stream goes on in the next pass's.
        Index ahead = pack * width<V> + distance;
        if (ahead >= a.rows) ahead += Count * lanes * a.column_stride - a.rows;
        SAMESUM_UNROLL
        for (const T* column : pass.columns) {
          for (int i = 0; i < several * width<V>; i += line)
            prefetch(column, (ahead + i) * Index{sizeof(T)});
        }
        pass.template add<several>(pack, read_pack);
      }
      for (; (pack + 1) * width<V> <= a.rows; ++pack) pass.template add<1>(pack, read_pack);
      if (pack * width<V> < a.rows) {
        pass.template add<1>(pack++, [&](const T* column, Index row) {
          return load_first<V>(column + row, static_cast<int>(a.rows - row));
        });
      }
    }
    for (; pack * width<V> < a.rows; ++pack) {
      pass.template add<1>(pack, [&](const T* column, Index row) {
        return gather<V>(column + row * a.row_stride, a.row_stride, a.rows - row);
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
