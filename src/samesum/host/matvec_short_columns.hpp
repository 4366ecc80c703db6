#pragma once
// Matvec's inner loops for contiguous columns that are not worth a sweep each. They leave row i's
// sum in lane i % width of pack i / width.

#include <span>

#include "samesum/core/matrices.hpp"
#include "samesum/core/tree.hpp"
#include "samesum/host/leaves.hpp"
#include "samesum/host/tuning.hpp"

namespace samesum::detail::inline SAMESUM_TARGET {

/// For contiguous columns that are few, short or in cache: packs run down them, and take every leaf
/// of a chunk before they move on, so that its whole tree stays in registers.
template <class Acc, Real T>
class ByChunks {
 public:
  /// How many arrays of sums, beside the result, `sum` needs behind it.
  static int spare_arrays(Index columns) { return Tree::spare_arrays(ceil_div(columns, chunk)); }

  static void sum(const Matrices<const T> a, const Matrices<const T> x, Packed<Acc>* sums) {
    if (a.columns <= chunk) return sum_chunk(a, x, sums);
    const Tree tree{sums, ceil_div(a.rows, width<V>), ceil_div(a.columns, chunk)};
    for (Index c = 0; c < tree.leaves; ++c) {
      const Range columns{c * chunk, chunk};
      const typename Tree::Step step = tree.step(c);
      sum_chunk(a.with_columns(columns), x.with_rows(columns), step.node);
      for (const Packed<Acc>* sibling : std::span(step.siblings, step.merges)) {
        for (Index p = 0; p < tree.packs; ++p) merge_left(step.node[p], sibling[p]);
      }
    }
  }

 private:
  using V = Word<Packed<Acc>>;
  using Tree = TreeOfArrays<Packed<Acc>>;
  static constexpr int line = order::matvec_lanes<T>;
  static constexpr int lanes = column_lanes<Acc, T>;
  static constexpr int chunk = order::leaf_terms * lanes;
  static constexpr int packs = word_count<Acc> == 1 || lanes == 1 ? 4 : 2;

  SAMESUM_NOINLINE static void sum_chunk(const Matrices<const T> a, const Matrices<const T> x,
                                         Packed<Acc>* sums) {
    Index i = take_whole<packs>(a, x, 0, sums);
    if constexpr (packs > 2) i = take_whole<2>(a, x, i, sums);
    for (; i < a.rows; i += width<V>) {
      const auto count = static_cast<int>(smaller<Index>(a.rows - i, width<V>));
      write_totals<1>(a, x, sums + i / width<V>,
                      [i, count](const T* column, int)
                          SAMESUM_INLINE_LAMBDA { return load_first<V>(column + i, count); });
    }
  }

  /// Takes `Packs` packs of rows at a time, from row i on. Returns the first row that is left.
  template <int Packs>
  SAMESUM_HOST_INLINE static Index take_whole(const Matrices<const T>& a,
                                              const Matrices<const T>& x, Index i,
                                              Packed<Acc>* sums) {
    for (; i + Packs * width<V> <= a.rows; i += Packs * width<V>) {
      write_totals<Packs>(a, x, sums + i / width<V>,
                          [i](const T* column, int p) SAMESUM_INLINE_LAMBDA {
                            if (p * width<V> % line == 0)
                              prefetch(column + i + p * width<V>, tuning::prefetch_distance);
                            return load<V>(column + i + p * width<V>);
                          });
    }
    return i;
  }

  template <int Packs, class Read>
  SAMESUM_HOST_INLINE static void write_totals(Matrices<const T> a, Matrices<const T> x,
                                               Packed<Acc>* to, const Read& read) {
    Packed<Acc> totals[Packs];
    // GCC would work out every column's address before the loop over rows, and spill them all.
    forget(a.column_stride);
    forget(a.columns);
    forget(x.row_stride);
    fold(a, x, read, totals);
    SAMESUM_UNROLL
    for (int p = 0; p < Packs; ++p) assign(to[p], totals[p]);
  }

  /// Sets `sums` to the total of lanes Lane, Lane + Step, and so on. This is the fold of the lanes
  /// taken depth first, so that only a few of them are alive at a time.
  template <int Lane = 0, int Step = 1, class Read, int Packs>
  SAMESUM_HOST_INLINE static void fold(const Matrices<const T>& a, const Matrices<const T>& x,
                                       const Read& read, Packed<Acc> (&sums)[Packs]) {
    if constexpr (Step == lanes) {
      sum_leaves(sums, [&](auto& leaves, auto first) SAMESUM_INLINE_LAMBDA {
        const auto add_column = [&](Index j, auto add) SAMESUM_INLINE_LAMBDA {
          const V from_x = broadcast<V>(x(j, 0));
          SAMESUM_UNROLL
          for (int p = 0; p < Packs; ++p) add(leaves[p], read(&a(0, j), p), from_x);
        };
        add_column(Lane, first);
        // Told that these loops are rare, GCC keeps the tree around them in registers.
        if (__builtin_expect(Lane + lanes >= a.columns, lanes > 1)) return;
        SAMESUM_UNROLL_BY(1)
        for (Index j = Lane + lanes; j < a.columns; j += lanes) add_column(j, AddProduct{});
      });
    } else {
      fold<Lane, 2 * Step>(a, x, read, sums);
      if (Lane + Step >= a.columns) return;
      Packed<Acc> others[Packs];
      fold<Lane + Step, 2 * Step>(a, x, read, others);
      SAMESUM_UNROLL
      for (int p = 0; p < Packs; ++p) sums[p].merge(others[p]);
    }
  }
};

/// For columns of less than two packs: several lanes' leaves run side by side.
template <class Acc, Real T>
class FewRows {
 public:
  SAMESUM_NOINLINE static void sum(const Matrices<const T> a, const Matrices<const T> x,
                                   Packed<Acc>* sums) {
    for (Index row = 0; row < a.rows; row += width<V>, ++sums) {
      Forest<Packed<Acc>> tree;
      for (Index first = 0; first < a.columns; first += chunk) {
        const Range columns{first, chunk};
        Packed<Acc> leaves[lanes];
        for (int lane = 0; lane < lanes; lane += together)
          sum_lanes(a.block({row, width<V>}, columns), x.with_rows(columns), lane, leaves + lane);
        fold_array<lanes>(leaves);
        tree.push(leaves[0]);
      }
      *sums = tree.total();
    }
  }

 private:
  using V = Word<Packed<Acc>>;
  static constexpr int lanes = order::matvec_lanes<T>;
  static constexpr int chunk = order::matvec_chunk<T>;
  static constexpr int together = 4;

  SAMESUM_HOST_INLINE static void sum_lanes(const Matrices<const T>& a, const Matrices<const T>& x,
                                            int first, Packed<Acc>* leaves) {
    Packed<Acc> held[together];
    unrolled<together>([&](int l) SAMESUM_INLINE_LAMBDA { held[l] = Packed<Acc>{}; });
    const auto add = [&](Index j, int l) SAMESUM_INLINE_LAMBDA {
      held[l].add_product(load_first<V>(&a(0, j + l), static_cast<int>(a.rows)),
                          broadcast<V>(x(j + l, 0)));
    };
    Index j = first;
    for (; j + together <= a.columns; j += lanes)
      unrolled<together>([&](int l) SAMESUM_INLINE_LAMBDA { add(j, l); });
    unrolled<together>([&](int l) SAMESUM_INLINE_LAMBDA {
      if (j + l < a.columns) add(j, l);
      assign(leaves[l], held[l]);
    });
  }
};

}  // namespace samesum::detail::inline SAMESUM_TARGET
