#pragma once
// Matvec's inner loops. Each sums a tile of rows in the fixed order, and leaves row i's sum in
// lane i % width of pack i / width.

#include <algorithm>
#include <array>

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
  SAMESUM_NOINLINE static void sum(const Matrices<const T> a, const Matrices<const T> x,
                                   Packed<Acc>* sums) {
    const Index chunks = ceil_div(a.columns, chunk);
    for (Index row = 0; row < a.rows; row += lanes_per_pack, ++sums) {
      const auto present = static_cast<int>(smaller<Index>(a.rows - row, lanes_per_pack));
      Packed<Acc> kept[64];
      for (Index first = 0; first < chunks; first += chunks_per_pass) {
        const auto count = static_cast<int>(smaller<Index>(chunks - first, chunks_per_pass));
        Packed<Acc> unfolded[chunks_per_pass][lanes_per_pack];
        const auto take = [&]<int Rows>(std::integral_constant<int, Rows>,
                                        int r) SAMESUM_INLINE_LAMBDA {
          const T* rows[Rows];
          SAMESUM_UNROLL
          for (int i = 0; i < Rows; ++i) rows[i] = &a(row + r + i, 0);
          for (int c = 0; c < count; ++c) {
            sum_chunk(rows, x.data, Range{0, a.columns}.slice((first + c) * chunk, chunk),
                      unfolded[c] + r);
          }
        };
        int r = 0;
        for (; r + together <= present; r += together)
          take(std::integral_constant<int, together>{}, r);
        for (; r < present; ++r) take(std::integral_constant<int, 1>{}, r);
        for (; r < lanes_per_pack; ++r) {
          for (int c = 0; c < count; ++c) unfolded[c][r] = Packed<Acc>{};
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

  template <int Rows>
  SAMESUM_HOST_INLINE static void sum_chunk(const T* const (&rows)[Rows], const T* x, Range columns,
                                            Packed<Acc>* unfolded) {
    Packed<Acc> sums[Rows][packs];
    SAMESUM_UNROLL
    for (int i = 0; i < Rows * packs; ++i) sums[i / packs][i % packs] = Packed<Acc>{};
    Index j = columns.first;
    // Sums that outnumber the registers take two lines for each visit to memory.
    constexpr int lines = Rows * packs * word_count<Acc> < tuning::vector_registers ? 1 : 2;
    for (; lines > 1 && j + lines * lanes <= columns.end(); j += lines * lanes)
      add_lines<lines>(rows, x, j, sums);
    for (; j + lanes <= columns.end(); j += lanes) add_lines<1>(rows, x, j, sums);
    SAMESUM_UNROLL
    for (int p = 0; p < packs; ++p, j += lanes_per_pack) {
      const auto count = static_cast<int>(smaller<Index>(columns.end() - j, lanes_per_pack));
      if (count <= 0) continue;
      const V from_x = load_first<V>(x + j, count);
      SAMESUM_UNROLL
      for (int r = 0; r < Rows; ++r)
        sums[r][p].add_product(load_first<V>(rows[r] + j, count), from_x);
    }
    SAMESUM_UNROLL
    for (int r = 0; r < Rows; ++r) {
      fold_halves<packs>(sums[r]);
      unfolded[r] = sums[r][0];
    }
  }

  template <int Lines, int Rows>
  SAMESUM_HOST_INLINE static void add_lines(const T* const (&rows)[Rows], const T* x, Index first,
                                            Packed<Acc> (&sums)[Rows][packs]) {
    SAMESUM_UNROLL
    for (int p = 0; p < packs; ++p) {
      SAMESUM_UNROLL
      for (int line = 0; line < Lines; ++line) {
        const Index j = first + line * lanes + p * lanes_per_pack;
        const V from_x = load<V>(x + j);
        SAMESUM_UNROLL
        for (int r = 0; r < Rows; ++r) {
          if (line % packs == p) prefetch(rows[r] + j, tuning::matvec_prefetch_distance);
          sums[r][p].add_product(load<V>(rows[r] + j), from_x);
        }
      }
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
      while (i + several * width<V> <= a.rows) {
        SAMESUM_UNROLL
        for (const T* column : columns) {
          for (int line = 0; line < several * width<V>; line += lanes)
            prefetch(column + i + line, tuning::matvec_column_prefetch_distance);
        }
        add(several, read_pack);
      }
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

/// For a few contiguous columns: packs run down them, and take every leaf before they move on, so
/// that the whole tree stays in registers.
template <class Acc, Real T>
class FewColumns {
 public:
  static_assert(tuning::matvec_few_columns <= order::matvec_chunk<T>);

  SAMESUM_NOINLINE static void sum(const Matrices<const T> a, const Matrices<const T> x,
                                   Packed<Acc>* sums) {
    Index i = 0;
    for (; i + packs * width<V> <= a.rows; i += packs * width<V>, sums += packs) {
      const auto totals = fold<packs>(a, x, [i](const T* column, int p) SAMESUM_INLINE_LAMBDA {
        if (p * width<V> % lanes == 0)
          prefetch(column + i + p * width<V>, tuning::matvec_column_prefetch_distance);
        return load<V>(column + i + p * width<V>);
      });
      SAMESUM_UNROLL
      for (int p = 0; p < packs; ++p) sums[p] = totals[p];
    }
    for (; i < a.rows; i += width<V>) {
      const auto count = static_cast<int>(smaller<Index>(a.rows - i, width<V>));
      *sums++ = fold<1>(a, x, [i, count](const T* column, int) SAMESUM_INLINE_LAMBDA {
        return load_first<V>(column + i, count);
      })[0];
    }
  }

 private:
  using V = Word<Packed<Acc>>;
  static constexpr int lanes = order::matvec_lanes<T>;
  static constexpr int packs = larger(lanes / width<V>, 2);

  /// The total of lanes Lane, Lane + Step, and so on.
  template <int Packs, int Lane = 0, int Step = 1, class Read>
  SAMESUM_HOST_INLINE static std::array<Packed<Acc>, Packs> fold(const Matrices<const T>& a,
                                                                 const Matrices<const T>& x,
                                                                 const Read& read) {
    std::array<Packed<Acc>, Packs> sums;
    if constexpr (Step == lanes) {
      SAMESUM_UNROLL
      for (int p = 0; p < Packs; ++p) sums[p] = Packed<Acc>{};
      SAMESUM_UNROLL_BY(1)
      for (Index j = Lane; j < a.columns; j += lanes) {
        const V from_x = broadcast<V>(x(j, 0));
        SAMESUM_UNROLL
        for (int p = 0; p < Packs; ++p) sums[p].add_product(read(&a(0, j), p), from_x);
      }
    } else {
      sums = fold<Packs, Lane, 2 * Step>(a, x, read);
      if (Lane + Step >= a.columns) return sums;
      const auto others = fold<Packs, Lane + Step, 2 * Step>(a, x, read);
      SAMESUM_UNROLL
      for (int p = 0; p < Packs; ++p) sums[p].merge(others[p]);
    }
    return sums;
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
