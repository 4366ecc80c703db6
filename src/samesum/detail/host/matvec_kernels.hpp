#pragma once
// Matvec's inner loops. Each sums a tile of rows in the fixed order, and leaves row i's sum in
// lane i % width of pack i / width.

#include <algorithm>

#include "samesum/detail/host/tuning.hpp"
#include "samesum/detail/lanes.hpp"
#include "samesum/detail/matrices.hpp"
#include "samesum/detail/tree.hpp"
#include "samesum/order.hpp"

namespace samesum::detail {

/// For contiguous rows and a contiguous x: packs run along each row, and hold its lanes.
template <class Acc, Real T>
class AlongRows {
 public:
  SAMESUM_NOINLINE static void sum(const Matrices<const T> a, const T* x, Packed<Acc>* sums) {
    const Index chunks = ceil_div(a.columns, chunk);
    for (Index row = 0; row < a.rows; row += lanes_per_pack, ++sums) {
      const auto present = static_cast<int>(smaller<Index>(a.rows - row, lanes_per_pack));
      Packed<Acc> kept[64];
      for (Index first = 0; first < chunks; first += chunks_per_pass) {
        const auto count = static_cast<int>(smaller<Index>(chunks - first, chunks_per_pass));
        Packed<Acc> unfolded[chunks_per_pass][lanes_per_pack];
        for (int r = 0; r < lanes_per_pack; r += together) {
          // Rows past the end repeat the last one, or if they fill a pass, are skipped.
          const T* rows[together];
          SAMESUM_UNROLL
          for (int i = 0; i < together; ++i) rows[i] = &a(row + smaller(r + i, present - 1), 0);
          for (int c = 0; c < count; ++c) {
            const Range columns =
                Range{0, r < present ? a.columns : 0}.slice((first + c) * chunk, chunk);
            sum_chunk(rows, x, columns, unfolded[c] + r);
          }
        }
        for (int c = 0; c < count; ++c) {
          Packed<Acc> node = fold_lanes<lanes_per_pack>(unfolded[c]);
          const bool is_last = first + c == chunks - 1;
          const int level = climb(first + c, is_last, [&](int below) { node.merge(kept[below]); });
          (is_last ? *sums : kept[level]) = node;
        }
      }
    }
  }

 private:
  using V = Word<Packed<Acc>>;
  static constexpr int lanes_per_pack = width<V>;
  static constexpr int lanes = order::matvec_lanes<T>;
  static constexpr int chunk = order::matvec_chunk<T>;
  static constexpr int packs = lanes / lanes_per_pack;
  static constexpr int chunks_per_pass = tuning::matvec_chunks_per_pass;
  static constexpr int together = smaller(lanes_per_pack, tuning::matvec_rows_per_pass);

  SAMESUM_HOST_INLINE static void sum_chunk(const T* const (&rows)[together], const T* x,
                                            Range columns, Packed<Acc>* unfolded) {
    Packed<Acc> sums[together][packs] = {};
    const auto add = [&](int p, Index j, const auto& read) {
      const V from_x = read(x + j);
      SAMESUM_UNROLL
      for (int r = 0; r < together; ++r) sums[r][p].add_product(read(rows[r] + j), from_x);
    };
    const auto read_pack = [](const T* from) { return load<V>(from); };
    Index j = columns.first;
    for (; j + lanes <= columns.end(); j += lanes) {
      SAMESUM_UNROLL
      for (const T* row : rows) prefetch(row + j, tuning::matvec_prefetch_distance);
      SAMESUM_UNROLL
      for (int p = 0; p < packs; ++p) add(p, j + p * lanes_per_pack, read_pack);
    }
    SAMESUM_UNROLL
    for (int p = 0; p < packs; ++p, j += lanes_per_pack) {
      const Index left = columns.end() - j;
      if (left >= lanes_per_pack) {
        add(p, j, read_pack);
      } else if (left > 0) {
        add(p, j, [&](const T* from) { return load_first<V>(from, static_cast<int>(left)); });
      }
    }
    SAMESUM_UNROLL
    for (int r = 0; r < together; ++r) {
      fold_halves<packs>(sums[r]);
      unfolded[r] = sums[r][0];
    }
  }
};

/// For any strides, and quick for contiguous columns: packs run down the columns, one leaf of
/// every row at a time.
template <class Acc, Real T>
class DownColumns {
 public:
  /// How many arrays of sums, beside the result, `sum` needs behind it.
  static int spare_arrays(Index columns) { return levels_for(leaves(columns)); }

  SAMESUM_NOINLINE static void sum(const Matrices<const T> a, const Matrices<const T> x,
                                   Packed<Acc>* sums) {
    const Index packs = ceil_div(a.rows, width<V>);
    const Index count = leaves(a.columns);
    const int used_lanes = static_cast<int>(smaller<Index>(count, lanes));
    for (Index leaf = 0; leaf < count; ++leaf) {
      const bool is_last = leaf == count - 1;
      const auto kept = [&](int level) { return sums + (1 + level) * packs; };
      Packed<Acc>* const node = is_last ? sums : kept(climb(leaf, false, [](int) {}));
      const Index start = leaf / lanes * chunk;
      const Index end = smaller(start + chunk, a.columns);
      const Index first = start + lane_at(static_cast<int>(leaf % lanes), used_lanes);
      if (first >= end) std::fill_n(node, packs, Packed<Acc>{});
      Index j = first;
      for (; j + (together - 1) * lanes < end; j += together * lanes)
        add_columns<together>(a, x, j, j == first, node);
      for (; j + lanes < end; j += 2 * lanes) add_columns<2>(a, x, j, j == first, node);
      if (j < end) add_columns<1>(a, x, j, j == first, node);
      climb(leaf, is_last, [&](int level) {
        const Packed<Acc>* const sibling = kept(level);
        for (Index p = 0; p < packs; ++p) node[p].merge(sibling[p]);
      });
    }
  }

 private:
  using V = Word<Packed<Acc>>;
  static constexpr int lanes = order::matvec_lanes<T>;
  static constexpr int chunk = order::matvec_chunk<T>;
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

  template <int Count>
  SAMESUM_HOST_INLINE static void add_columns(const Matrices<const T>& a,
                                              const Matrices<const T>& x, Index first,
                                              bool is_first, Packed<Acc>* sums) {
    const T* columns[Count];
    V from_x[Count];
    SAMESUM_UNROLL
    for (int c = 0; c < Count; ++c) {
      columns[c] = &a(0, first + c * lanes);
      from_x[c] = broadcast<V>(x(first + c * lanes, 0));
    }
    Index i = 0;
    const auto add = [&]<int Packs>(std::integral_constant<int, Packs>, const auto& read)
                         SAMESUM_INLINE_LAMBDA {
                           Packed<Acc> held[Packs];
                           SAMESUM_UNROLL
                           for (int p = 0; p < Packs; ++p)
                             held[p] = is_first ? Packed<Acc>{} : sums[p];
                           SAMESUM_UNROLL
                           for (int c = 0; c < Count; ++c) {
                             SAMESUM_UNROLL
                             for (int p = 0; p < Packs; ++p)
                               held[p].add_product(read(columns[c], i + p * width<V>), from_x[c]);
                           }
                           SAMESUM_UNROLL
                           for (int p = 0; p < Packs; ++p) *sums++ = held[p];
                           i += Packs * width<V>;
                         };
    constexpr std::integral_constant<int, larger(lanes / width<V>, 2)> several;
    constexpr std::integral_constant<int, 1> one;
    if (a.row_stride == 1) {
      const auto read_pack = [](const T* column, Index row) { return load<V>(column + row); };
      while (i + several * width<V> <= a.rows) add(several, read_pack);
      while (i + width<V> <= a.rows) add(one, read_pack);
      if (i < a.rows)
        add(one, [&](const T* column, Index row) {
          return load_first<V>(column + row, static_cast<int>(a.rows - row));
        });
    }
    while (i < a.rows)
      add(one, [&](const T* column, Index row) {
        return gather<V>(column + row * a.row_stride, a.row_stride, a.rows - row);
      });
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

}  // namespace samesum::detail
