#pragma once
// GEMM's one micro-kernel: a register tile of outputs, taken through one slab of terms.

#include <vector>

#include "samesum/core/gemm_method.hpp"
#include "samesum/host/tuning.hpp"
#include "samesum/host/write.hpp"

namespace samesum::detail::inline SAMESUM_TARGET {

template <class Acc, Real T, bool IsNarrow>
struct MicroKernel {
  using W = Word<Acc>;
  using V = Pack<W>;
  using Method = GemmMethod<Acc, T, V>;
  using Running = typename Method::Running;

  static constexpr int rows = tuning::RegisterTile<word_count<Running>, IsNarrow>::rows;
  static constexpr int packs = tuning::RegisterTile<word_count<Running>, IsNarrow>::packs;
  static constexpr int columns = packs * width<V>;
  static constexpr int size = rows * packs;

  using Subtree = typename Method::Subtree;
  struct Tile {
    Subtree at[size];
  };

  /// Where each level of a tile's tree waits for its sibling. Levels that finish within a slab
  /// share one place among all tiles; the others have one for each, `tile` apart.
  struct Level {
    Tile* tiles;
    Index step;
  };

  /// What the tiles of one slab have in common.
  struct Slab {
    int depth;
    int leaf_terms;
    Index first_leaf;
    bool is_last;
    const Level* levels;
  };

  /// Adds packed strips a and b to tile number `tile`. After the last slab, the sums are in `done`.
  SAMESUM_NOINLINE static void run(const Slab& slab, const W* a, const W* b, Index tile,
                                   Tile& done) {
    const auto kept = [&](int level) -> Tile& {
      return slab.levels[level].tiles[tile * slab.levels[level].step];
    };
    Index leaf = slab.first_leaf;
    int left = slab.depth;
    do {
      const int terms = smaller(left, slab.leaf_terms);
      left -= terms;
      if (left == 0) prefetch_kept(slab, leaf, tile);
      const bool is_last = slab.is_last && left == 0;
      // Takes the leaf up the tree, in parts that fit in the registers.
      const auto keep = [&](const auto& leaf_at) SAMESUM_INLINE_LAMBDA {
        unrolled<size / part>([&](int p) SAMESUM_INLINE_LAMBDA {
          Subtree nodes[part];
          unrolled<part>([&](int t) SAMESUM_INLINE_LAMBDA { nodes[t] = leaf_at(p * part + t); });
          const int level =
              climb(Method::uses_tree ? leaf : 0, is_last, [&](int below) SAMESUM_INLINE_LAMBDA {
                const Subtree* const siblings = kept(below).at + p * part;
                unrolled<part>([&](int t)
                                   SAMESUM_INLINE_LAMBDA { merge_left(nodes[t], siblings[t]); });
              });
          Subtree* const destination = (is_last ? done : kept(level)).at + p * part;
          unrolled<part>([&](int t) SAMESUM_INLINE_LAMBDA { assign(destination[t], nodes[t]); });
        });
      };
      Running running[size];
      if constexpr (Method::uses_norms) {
        unrolled<size>([&](int t) { running[t] = bounds(a, b, terms, t).start(); });
        add_products(running, a, b, terms);
        const auto finished = [&](int t) SAMESUM_INLINE_LAMBDA {
          return bounds(a, b, terms, t).finish(running[t], terms);
        };
        if (may_have_zeros(finished)) [[unlikely]] {
          Tile sums;
          unrolled<size>([&](int t) { sums.at[t] = finished(t); });
          certify_zeros(sums, a, b, terms);
          keep([&](int t) SAMESUM_INLINE_LAMBDA { return sums.at[t]; });
        } else {
          keep(finished);
        }
      } else {
        unrolled<size>([&](int t) { running[t] = Running{}; });
        if (!Method::uses_tree && leaf > 0)
          unrolled<size>([&](int t) { running[t] = kept(0).at[t]; });
        add_products(running, a, b, terms);
        keep([&](int t) SAMESUM_INLINE_LAMBDA { return running[t]; });
      }
      a += terms * rows;
      b += terms * columns;
      ++leaf;
    } while (left > 0);
  }

  SAMESUM_NOINLINE static void write(const Tile& sums, const Output<T>& out, Index row,
                                     Index column, std::vector<Cell>& deferred) {
    using Sums = Like<T, V>;
    Sums values[size];
    Sums checks[2] = {};
    unrolled<size>([&](int t) { checks[t % 2] += values[t] = rounded<T>(sums.at[t]); });
    if (out.c.column_stride != 1 || !accepts(out, checks[0] + checks[1])) [[unlikely]] {
      for (int t = 0; t < size && row + t / packs < out.c.rows; ++t)
        write_or_defer(out, row + t / packs, column + t % packs * width<V>, rounded<T>(sums.at[t]),
                       deferred);
      return;
    }
    T* const corner = &out.c(row, column);
    const Index stride = out.c.row_stride;
    const Index my_rows = out.c.rows - row;
    const Index my_columns = out.c.columns - column;
    const auto for_outputs = [&](const auto& use) SAMESUM_INLINE_LAMBDA {
      unrolled<size>([&](int t) SAMESUM_INLINE_LAMBDA {
        const int first = t % packs * width<V>;
        if (t / packs < my_rows && (first == 0 || first < my_columns))
          use(corner + t / packs * stride + first, values[t],
              static_cast<int>(smaller<Index>(my_columns - first, width<V>)));
      });
    };
    if (!is_plain(out)) {
      for_outputs([copy = out](T* at, Sums value, int count)
                      SAMESUM_INLINE_LAMBDA { write_first(copy, at, value, count); });
    } else if (my_columns >= columns) {
      for_outputs([](T* at, Sums value, int /*count*/) SAMESUM_INLINE_LAMBDA { store(at, value); });
    } else {
      for_outputs([](T* at, Sums value, int count)
                      SAMESUM_INLINE_LAMBDA { store_first(at, value, count); });
    }
  }

 private:
  static constexpr int part = word_count<Subtree> > word_count<Running>&& packs > 1 ? rows : size;

  /// The nodes that outlast a slab have left the cache by the time that its last leaf needs them.
  SAMESUM_HOST_INLINE static void prefetch_kept(const Slab& slab, Index leaf, Index tile) {
    const auto ask = [&](int level) SAMESUM_INLINE_LAMBDA {
      if (slab.levels[level].step == 0) return;
      for (Index at = 0; at < Index{sizeof(Tile)}; at += tuning::cache_line)
        prefetch(slab.levels[level].tiles + tile, at);
    };
    const int level = climb(Method::uses_tree ? leaf : 0, slab.is_last, ask);
    if (!slab.is_last) ask(level);
  }

  /// The norms follow each strip's terms.
  SAMESUM_HOST_INLINE static typename Method::Bounds bounds(const W* a, const W* b, int terms,
                                                            int t) {
    return {broadcast<V>(a[terms * rows + t / packs]),
            load<V>(b + terms * columns + t % packs * width<V>)};
  }

  template <class Finished>
  SAMESUM_HOST_INLINE static bool may_have_zeros(const Finished& finished) {
    V least[packs];
    unrolled<size>([&](int t) SAMESUM_INLINE_LAMBDA {
      const V size_of_sum = detail::abs(finished(t).estimate());
      least[t % packs] = t < packs ? size_of_sum : smaller(size_of_sum, least[t % packs]);
    });
    for (int p = 1; p < packs; ++p) least[0] = smaller(least[p], least[0]);
    return any(least[0] == 0);
  }

  /// Norms cannot show that a sparse row and column never meet. So where a sum is zero, this
  /// measures the products themselves.
  SAMESUM_HOST_INLINE static void certify_zeros(Tile& sums, const W* a, const W* b, int terms) {
    Bits<V> is_unproven{};
    unrolled<size>([&](int t) {
      const Bits<V> is_zero = sums.at[t].estimate() == 0;
      is_unproven |= is_zero & (sums.at[t].error_scale() != 0);
    });
    if (!any(is_unproven)) return;
    accumulators::Magnitude<V> measured[size] = {};
    add_products(measured, a, b, terms);
    unrolled<size>([&](int t) {
      V& bound = sums.at[t].error_scale();
      bound = measured[t].scaled == 0 ? V{} : bound;
    });
  }

  template <class Sum>
  SAMESUM_HOST_INLINE static void add_products(Sum (&sums)[size], const W* a, const W* b,
                                               int terms) {
    SAMESUM_UNROLL_BY(2)
    for (int k = 0; k < terms; ++k, a += rows, b += columns) {
      V from_b[packs];
      SAMESUM_UNROLL
      for (int p = 0; p < packs; ++p) from_b[p] = load<V>(b + p * width<V>);
      SAMESUM_UNROLL
      for (int r = 0; r < rows; ++r) {
        const V from_a = broadcast<V>(a[r]);
        SAMESUM_UNROLL
        for (int p = 0; p < packs; ++p) sums[r * packs + p].add_product(from_a, from_b[p]);
      }
    }
  }
};

}  // namespace samesum::detail::inline SAMESUM_TARGET
