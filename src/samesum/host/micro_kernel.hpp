#pragma once
// GEMM's one micro-kernel: a register tile of outputs, taken through one slab of terms.

#include <vector>

#include "samesum/core/gemm_method.hpp"
#include "samesum/host/strip_norms.hpp"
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

    [[nodiscard]] SAMESUM_HOST_INLINE Tile& kept(int level, Index tile) const {
      return levels[level].tiles[tile * levels[level].step];
    }
  };

  /// Adds packed strips a and b to tile number `tile`. After the last slab, the sums are in `done`.
  SAMESUM_NOINLINE static void run(const Slab& slab, const W* a, const W* b, int used_packs,
                                   Index tile, Tile& done) {
    Index leaf = slab.first_leaf;
    int left = slab.depth;
    do {
      const int terms = smaller(left, slab.leaf_terms);
      left -= terms;
      if (left == 0) prefetch_kept(slab, leaf, tile);
      Tile* const root = slab.is_last && left == 0 ? &done : nullptr;
      Running running[size];
      if constexpr (Method::uses_norms) {
        const Norms norms{{a + terms * rows}, {b + terms * columns}, terms};
        unrolled<size>([&](int t) { running[t] = norms.bounds(t).start(); });
        add_products<packs>(running, a, b, terms, used_packs);
        keep(slab, leaf, tile, root,
             [&](int t) SAMESUM_INLINE_LAMBDA { return norms.finish(running[t], t); });
      } else {
        unrolled<size>([&](int t) { running[t] = Running{}; });
        if (!Method::uses_tree && leaf > 0)
          unrolled<size>([&](int t) { running[t] = slab.kept(0, tile).at[t]; });
        add_products<packs>(running, a, b, terms, used_packs);
        keep(slab, leaf, tile, root, [&](int t) SAMESUM_INLINE_LAMBDA { return running[t]; });
      }
      a += terms * rows;
      b += terms * columns;
      ++leaf;
    } while (left > 0);
  }

  SAMESUM_NOINLINE static void write(const Tile& sums, const Output<T>& out, Index row,
                                     Index column, std::vector<Cell>& deferred) {
    write_tile<packs>(sums.at, out, row, column, deferred);
  }

 private:
  /// Takes a leaf up the tree, in parts that fit in the registers. The last leaf ends in `root`.
  template <class LeafAt>
  SAMESUM_HOST_INLINE static void keep(const Slab& slab, Index leaf, Index tile, Tile* root,
                                       const LeafAt& leaf_at) {
    constexpr int part = sizeof(Subtree) > sizeof(Running) ? rows : size;
    unrolled<size / part>([&](int p) SAMESUM_INLINE_LAMBDA {
      Subtree nodes[part];
      unrolled<part>([&](int t) SAMESUM_INLINE_LAMBDA { nodes[t] = leaf_at(p * part + t); });
      const auto merge = [&](int level) SAMESUM_INLINE_LAMBDA {
        const Subtree* const left = slab.kept(level, tile).at + p * part;
        unrolled<part>([&](int t) SAMESUM_INLINE_LAMBDA { merge_left(nodes[t], left[t]); });
      };
      const int level = climb(Method::uses_tree ? leaf : 0, root != nullptr, merge);
      Subtree* const to = (root != nullptr ? *root : slab.kept(level, tile)).at + p * part;
      unrolled<part>([&](int t) SAMESUM_INLINE_LAMBDA { assign(to[t], nodes[t]); });
    });
  }

  /// The nodes that outlast a slab have left the cache by the time that its last leaf needs them.
  SAMESUM_HOST_INLINE static void prefetch_kept(const Slab& slab, Index leaf, Index tile) {
    const auto ask = [&](int level) SAMESUM_INLINE_LAMBDA {
      if (slab.levels[level].step == 0) return;
      for (Index at = 0; at < Index{sizeof(Tile)}; at += tuning::cache_line)
        prefetch(&slab.kept(level, tile), at);
    };
    const int level = climb(Method::uses_tree ? leaf : 0, slab.is_last, ask);
    if (!slab.is_last) ask(level);
  }

  struct Norms {
    StripNorms<rows> a;
    StripNorms<columns> b;
    int terms;
    bool are_sparse = a.has_zeros() && b.has_zeros();

    [[nodiscard]] SAMESUM_HOST_INLINE typename Method::Bounds bounds(int t) const {
      return {broadcast<V>(a.norms()[t / packs]), load<V>(b.norms() + t % packs * width<V>)};
    }

    /// Norms cannot show that a sparse row and column never meet, but their masks can.
    [[nodiscard]] SAMESUM_HOST_INLINE Subtree finish(const Running& run, int t) const {
      Subtree leaf = bounds(t).finish(run, terms);
      if (!are_sparse) [[likely]]
        return leaf;
      Unsigned<V> meetings{};
      SAMESUM_UNROLL_BY(1)
      for (int word = 0; word * a.mask_bits < terms; ++word) {
        meetings |= bit_cast<std::uint64_t>(a.masks(word)[t / packs]) &
                    bit_cast<Unsigned<V>>(load<V>(b.masks(word) + t % packs * width<V>));
      }
      leaf.error_scale() = meetings != 0 ? leaf.error_scale() : V{};
      return leaf;
    }
  };

  /// The last strip of B may end in packs that are only padding.
  template <int Packs>
  SAMESUM_HOST_INLINE static void add_products(Running (&sums)[size], const W* a, const W* b,
                                               int terms, int used_packs) {
    if constexpr (Packs > 1) {
      if (used_packs < Packs) [[unlikely]]
        return add_products<Packs - 1>(sums, a, b, terms, used_packs);
    }
    SAMESUM_UNROLL_BY(2)
    for (int k = 0; k < terms; ++k, a += rows, b += columns) {
      V from_b[Packs];
      SAMESUM_UNROLL
      for (int p = 0; p < Packs; ++p) from_b[p] = load<V>(b + p * width<V>);
      SAMESUM_UNROLL
      for (int r = 0; r < rows; ++r) {
        const V from_a = broadcast<V>(a[r]);
        SAMESUM_UNROLL
        for (int p = 0; p < Packs; ++p) sums[r * packs + p].add_product(from_a, from_b[p]);
      }
    }
  }
};

}  // namespace samesum::detail::inline SAMESUM_TARGET
