#pragma once
// The kernel of GEMM on a GPU. A team takes one tile after another, and copies the next steps of
// its factors while it adds this one. The tree's lowest level waits in registers, the next in
// scratch, and the rest in the team's own piece of global memory.

#include "samesum/core/gemm_method.hpp"
#include "samesum/device/outputs.hpp"
#include "samesum/device/tile.hpp"
#include "samesum/driver/panels.hpp"

namespace samesum::detail {

template <class Acc, Real T>
struct MultiplyTiles {
  using W = Word<Acc>;
  using Method = GemmMethod<Acc, T, W>;
  using Running = typename Method::Running;
  using Shape = Tile<Running, Acc>;
  using Scratch = typename Shape::Step;  // the first of `steps`, which `scratch_levels` follow

  static constexpr int tile_outputs = Shape::rows * Shape::columns;
  /// A second level would spill.
  static constexpr int register_levels = Method::uses_tree && !Method::uses_norms ? 1 : 0;

  /// A run of the terms, as PackLines leaves it, and its norms.
  Matrices<const W> a;
  Matrices<const W> b;
  Matrices<const W> a_norms;
  Matrices<const W> b_norms;
  int terms;
  int leaf_terms;
  /// Each part is a node of the tree, and has teams of its own.
  int part_terms;
  int parts;
  /// Each part's node of each output. `naive` also goes on from there, if it `continues`.
  Acc* nodes;
  bool continues;
  bool writes_outputs;
  DeferringOutput<T> output;

  int steps;  // 2 or 3
  int scratch_levels;
  Acc* far_levels;
  bool uses_matrix_unit;

  template <class Member>
  SAMESUM_INLINE void operator()(const Member& team, Scratch& scratch) const {
    // Tiles go in bands, so that the teams at work share their factors in the cache.
    constexpr int band_height = 8;
    const auto down = static_cast<int>(a.columns / Shape::rows);
    const auto across = static_cast<int>(b.columns / Shape::columns);
    const int count = static_cast<int>(a.batch) * parts * down * across;
    for (int number = team.league_rank(); number < count; number += team.league_size()) {
      const int tile = number % (down * across);
      const int band = tile / (band_height * across) * band_height;
      const int within = tile % (band_height * across);
      const int height = smaller(down - band, int{band_height});
      const Cell corner{number / (down * across) / parts, (band + within % height) * Shape::rows,
                        within / height * Shape::columns};
      sum_part(team, &scratch, corner, number / (down * across) % parts);
      team.team_barrier();
    }
  }

 private:
  using Sums = typename Shape::template Of<Running>;
  using Subtrees = typename Shape::template Of<Acc>;

  template <class Member>
  SAMESUM_INLINE void sum_part(const Member& team, Scratch* scratch, Cell corner, int part) const {
    const int first = part * part_terms;
    const int end = first + smaller(part_terms, terms - first);
    const W* next_a = &a[corner.item](first, corner.row);
    const W* next_b = &b[corner.item](first, corner.column);
    int fetched = first;
    int filling = 0;
    const auto fetch = [&]() SAMESUM_INLINE_LAMBDA {
      if (fetched < end) {
        each_slot<team_slots>(team, [&](int slot) {
          Shape::template fetch<Shape::rows>(slot, next_a, a.row_stride, scratch[filling].a);
          Shape::template fetch<Shape::columns>(slot, next_b, b.row_stride, scratch[filling].b);
        });
        next_a += Shape::step * a.row_stride;
        next_b += Shape::step * b.row_stride;
        fetched += Shape::step;
      }
      end_batch_of_copies();
      filling = filling + 1 == steps ? 0 : filling + 1;
    };
    SAMESUM_KEEP_ROLLED
    for (int ahead = 1; ahead < steps; ++ahead) fetch();

    PerSlot<Sums> sums;
    PerSlot<Subtrees> lowest;
    for (int leaf = 0, term = first; term < end; ++leaf, term += leaf_terms) {
      const Range mine{term, smaller(leaf_terms, end - term)};
      each_slot<team_slots>(
          team, [&](int slot) { start_leaf(unhoisted(slot), sums[slot], corner, term); });
      SAMESUM_KEEP_ROLLED
      for (int done = 0; done < mine.count; done += Shape::step) {
        // After the barrier this step is whole, and nobody still reads the one that is refilled.
        wait_for_copies(steps == 3);
        team.team_barrier();
        fetch();
        each_slot<team_slots>(team, [&](int slot) {
          Shape::add(scratch[filling], slot, sums[slot], uses_matrix_unit);
        });
      }
      each_slot<team_slots>(team, [&](int slot) {
        slot = unhoisted(slot);
        Subtrees done = finish_leaf(slot, sums[slot], corner, mine);
        const bool is_last = mine.end() == end;
        if constexpr (Method::uses_tree)
          climb_with(team, scratch, slot, done, lowest[slot], leaf, is_last);
        if (is_last) put(slot, done, corner, part);
      });
    }
  }

  SAMESUM_INLINE static Cell cell_of(Cell corner, int slot, int i, int j) {
    return {corner.item, corner.row + Shape::row_of(slot, i),
            corner.column + Shape::column_of(slot, j)};
  }
  [[nodiscard]] SAMESUM_INLINE bool exists(Cell cell) const {
    return cell.row < output.out.c.rows && cell.column < output.out.c.columns;
  }
  [[nodiscard]] SAMESUM_INLINE Acc& node_of(Cell cell, int part) const {
    const Matrices<T>& c = output.out.c;
    return nodes[((part * c.batch + cell.item) * c.rows + cell.row) * c.columns + cell.column];
  }
  [[nodiscard]] SAMESUM_INLINE auto bounds_of(Cell cell, int leaf) const {
    return typename Method::Bounds(a_norms[cell.item](leaf, cell.row),
                                   b_norms[cell.item](leaf, cell.column));
  }

  SAMESUM_INLINE void start_leaf(int slot, Sums& sums, Cell corner, int term) const {
    Shape::for_outputs([&](int i, int j) {
      [[maybe_unused]] const Cell cell = cell_of(corner, slot, i, j);
      if constexpr (Method::uses_norms) {
        sums.at[i][j] = bounds_of(cell, term / leaf_terms).start();
      } else if constexpr (Method::uses_tree) {
        sums.at[i][j] = {};
      } else {
        sums.at[i][j] = continues && exists(cell) ? node_of(cell, 0) : Acc{};
      }
    });
  }

  [[nodiscard]] SAMESUM_INLINE Subtrees finish_leaf([[maybe_unused]] int slot, const Sums& sums,
                                                    [[maybe_unused]] Cell corner,
                                                    [[maybe_unused]] Range leaf) const {
    if constexpr (Method::uses_norms) {
      Subtrees done;
      Shape::for_outputs([&](int i, int j) {
        done.at[i][j] =
            bounds_of(cell_of(corner, slot, i, j), static_cast<int>(leaf.first) / leaf_terms)
                .finish(sums.at[i][j], static_cast<int>(leaf.count));
      });
      return done;
    } else {
      return sums;
    }
  }

  /// Merges what waits for this leaf, and keeps the result unless it is the part's node. A slot
  /// reads only what it has written itself.
  template <class Member>
  SAMESUM_INLINE void climb_with(const Member& team, Scratch* scratch, int slot, Subtrees& done,
                                 Subtrees& lowest, int leaf, bool is_last) const {
    const auto visit = [&](int level, const auto& f) SAMESUM_INLINE_LAMBDA {
      const auto in_memory = [&](Acc* tile) SAMESUM_INLINE_LAMBDA {
        Shape::for_outputs([&](int i, int j) {
          f(done.at[i][j], tile[(i * Shape::slot_columns + j) * team_slots + slot]);
        });
      };
      level -= register_levels;
      if (register_levels > 0 && level < 0) {
        Shape::for_outputs([&](int i, int j) { f(done.at[i][j], lowest.at[i][j]); });
      } else if (level < scratch_levels) {
        in_memory(reinterpret_cast<Acc*>(scratch + steps) + level * tile_outputs);
      } else {
        const Index tile = Index{level - scratch_levels} * team.league_size() + team.league_rank();
        in_memory(far_levels + tile * tile_outputs);
      }
    };
    const int level = climb(leaf, is_last, [&](int below) SAMESUM_INLINE_LAMBDA {
      visit(below, [](Acc& node, const Acc& waiting) { merge_left(node, waiting); });
    });
    if (!is_last) visit(level, [](const Acc& node, Acc& waiting) { waiting = node; });
  }

  SAMESUM_INLINE void put(int slot, const Subtrees& done, Cell corner, int part) const {
    Shape::for_outputs([&](int i, int j) {
      const Cell cell = cell_of(corner, slot, i, j);
      if (!exists(cell)) return;
      if (writes_outputs) {
        output.write(cell, done.at[i][j]);
      } else {
        node_of(cell, part) = done.at[i][j];
      }
    });
  }
};

/// For products that would leave most of a tile empty: a thread for each output of a single leaf.
template <class Acc, Real T>
struct MultiplySmall {
  PanelPair<T> panel;
  DeferringOutput<T> output;

  SAMESUM_INLINE void operator()(Index i) const {
    const Cell cell = cell_at(nullptr, i, output.out.c);
    Acc sum{};
    for (Index k = 0; k < panel.a.columns; ++k)
      sum.add_product(panel.a[cell.item](cell.row, k), panel.b[cell.item](k, cell.column));
    output.write(cell, sum);
  }
};

}  // namespace samesum::detail
