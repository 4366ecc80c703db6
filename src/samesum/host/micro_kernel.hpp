#pragma once
// GEMM's one micro-kernel: a register tile of outputs, taken through one slab of terms.

#include <vector>

#include "samesum/core/gemm_method.hpp"
#include "samesum/host/tuning.hpp"
#include "samesum/host/write.hpp"

namespace samesum::detail::inline SAMESUM_TARGET {

template <class Acc, Real T>
struct MicroKernel {
  using W = Word<Acc>;
  using V = Pack<W>;
  using Method = GemmMethod<Acc, T, V>;
  using Running = typename Method::Running;

  static constexpr int rows = tuning::RegisterTile<word_count<Running>>::rows;
  static constexpr int packs = tuning::RegisterTile<word_count<Running>>::packs;
  static constexpr int columns = packs * width<V>;
  static constexpr int size = rows * packs;

  struct Tile {
    typename Method::Subtree at[size];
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
      Tile sums;
      if constexpr (Method::uses_norms) {
        Running running[size];
        unrolled<size>([&](int t) { running[t] = bounds(a, b, terms, t).start(); });
        add_products(running, a, b, terms);
        unrolled<size>(
            [&](int t) { sums.at[t] = bounds(a, b, terms, t).finish(running[t], terms); });
        certify_zeros(sums, a, b, terms);
      } else {
        unrolled<size>([&](int t) { sums.at[t] = Running{}; });
        if (!Method::uses_tree && leaf > 0)
          unrolled<size>([&](int t) { sums.at[t] = kept(0).at[t]; });
        add_products(sums.at, a, b, terms);
      }
      a += terms * rows;
      b += terms * columns;

      const bool is_last = slab.is_last && left == 0;
      const int level = climb(Method::uses_tree ? leaf : 0, is_last, [&](int below) {
        const Tile& sibling = kept(below);
        unrolled<size>([&](int t) { merge_left(sums.at[t], sibling.at[t]); });
      });
      Tile& destination = is_last ? done : kept(level);
      unrolled<size>([&](int t) { destination.at[t] = sums.at[t]; });
      ++leaf;
    } while (left > 0);
  }

  SAMESUM_NOINLINE static void write(const Tile& sums, const Output<T> out, Index row, Index column,
                                     std::vector<Cell>& deferred) {
    using Sums = Like<T, V>;
    Sums values[size];
    Sums check{};
    unrolled<size>([&](int t) {
      values[t] = rounded<T>(sums.at[t]);
      check += values[t];
    });
    if (row + rows <= out.c.rows && column + columns <= out.c.columns && out.c.column_stride == 1 &&
        accepts(out, check)) {
      T* const corner = &out.c(row, column);
      unrolled<size>([&](int t) {
        detail::write(out, corner + t / packs * out.c.row_stride + t % packs * width<V>, values[t]);
      });
      return;
    }
    for (int t = 0; t < size && row + t / packs < out.c.rows; ++t) {
      write_or_defer(out, row + t / packs, column + t % packs * width<V>, values[t], deferred);
    }
  }

 private:
  /// The norms follow each strip's terms.
  SAMESUM_HOST_INLINE static typename Method::Bounds bounds(const W* a, const W* b, int terms,
                                                            int t) {
    return {broadcast<V>(a[terms * rows + t / packs]),
            load<V>(b + terms * columns + t % packs * width<V>)};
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
