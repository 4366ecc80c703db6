#pragma once
// The kernel of GEMM on a GPU: tiles of A and B staged in scratch, a tile of outputs in each slot's
// registers, and the tree's waiting nodes in global memory, touched once a leaf.

#include "samesum/core/gemm_method.hpp"
#include "samesum/device/fallback.hpp"

namespace samesum::detail {

template <class Acc, Real T>
struct MultiplyTiles {
  using W = Word<Acc>;
  using Method = GemmMethod<Acc, T, W>;
  using Subtree = typename Method::Subtree;

  static constexpr int side = 16;  // slots along each edge of the team's tile
  static constexpr int rows = sizeof(typename Method::Running) <= 8 ? 8 : 4;  // for each slot
  static constexpr int columns = sizeof(typename Method::Running) <= 4 ? 8 : 4;
  static constexpr int tile_rows = side * rows;
  static constexpr int tile_columns = side * columns;
  static constexpr int step = 16;  // terms staged at a time
  static_assert(side * side == team_slots && tile_rows + tile_columns <= team_slots);

  /// The padding spreads a transposing store over the banks.
  template <int Width>
  using Staged = W[step][Width + 1];

  struct Scratch {
    Staged<tile_rows> a;
    Staged<tile_columns> b;
    W norms[tile_rows + tile_columns];
  };

  PanelPair<T> panel;
  Index first_term;
  Index depth;
  int leaf_terms;
  Subtree* kept;
  DeferringOutput<T> output;

  SAMESUM_INLINE static Index league_for(const Matrices<T>& c) {
    return c.batch * ceil_div(c.rows, tile_rows) * ceil_div(c.columns, tile_columns);
  }

  template <class Member>
  SAMESUM_INLINE void operator()(const Member& team, Scratch& scratch) const {
    const Matrices<T>& c = output.out.c;
    const auto across = static_cast<int>(ceil_div(c.columns, tile_columns));
    const auto down = static_cast<int>(ceil_div(c.rows, tile_rows));
    const Cell corner{team.league_rank() / across / down,
                      team.league_rank() / across % down * tile_rows,
                      team.league_rank() % across * tile_columns};
    const auto a = panel.a[corner.item].with_rows({corner.row, tile_rows});
    const auto b = panel.b[corner.item].with_columns({corner.column, tile_columns}).transposed();

    for (Index k = 0; k < a.columns; k += leaf_terms) {
      const Range terms = Range{0, a.columns}.slice(k, leaf_terms);
      const Index leaf = (first_term + k) / leaf_terms;
      if constexpr (Method::uses_norms)
        find_norms(team, scratch, a.with_columns(terms), b.with_columns(terms));
      PerSlot<Sums> sums;
      for_slots(team, team_slots, [&](int slot) {
        for_outputs([&](int i, int j) {
          if constexpr (Method::uses_norms) {
            sums[slot].at[i][j] = bounds(scratch, slot, i, j).start();
          } else {
            sums[slot].at[i][j] =
                !Method::uses_tree && leaf > 0 ? waiting(team, 0, slot, i, j) : Subtree{};
          }
        });
      });
      for (Index done = 0; done < terms.count; done += step) {
        stage(team, scratch, a.with_columns(terms.slice(done, step)),
              b.with_columns(terms.slice(done, step)));
        for_slots(team, team_slots, [&](int slot) { add_products(scratch, slot, sums[slot]); });
      }
      for_slots(team, team_slots, [&](int slot) {
        finish_leaf(team, scratch, slot, sums[slot], corner, leaf, terms);
      });
    }
  }

 private:
  struct Sums {
    typename Method::Running at[rows][columns];
  };

  template <class F>
  SAMESUM_INLINE static void for_outputs(const F& f) {
    SAMESUM_UNROLL
    for (int i = 0; i < rows; ++i) {
      SAMESUM_UNROLL
      for (int j = 0; j < columns; ++j) f(i, j);
    }
  }

  // A slot's outputs are `side` apart, so neighbouring slots read neighbouring words.
  SAMESUM_INLINE static int row_of(int slot, int i) { return i * side + slot / side; }
  SAMESUM_INLINE static int column_of(int slot, int j) { return j * side + slot % side; }

  template <class Member>
  SAMESUM_INLINE Subtree& waiting(const Member& team, int level, int slot, int i, int j) const {
    const Index tile = Index{level} * team.league_size() + team.league_rank();
    return kept[tile * (tile_rows * tile_columns) + ((i * columns + j) * team_slots + slot)];
  }

  SAMESUM_INLINE static typename Method::Bounds bounds(const Scratch& scratch, int slot, int i,
                                                       int j) {
    return {scratch.norms[row_of(slot, i)], scratch.norms[tile_rows + column_of(slot, j)]};
  }

  /// Neighbouring slots read neighbouring addresses in either layout. Zeros pad the edges.
  template <int Width>
  SAMESUM_INLINE static void stage_one(int slot, const Matrices<const T>& from, Staged<Width>& to) {
    SAMESUM_UNROLL
    for (int first = 0; first < Width * step; first += team_slots) {
      const int element = first + slot;
      const int i = from.row_stride == 1 ? element % Width : element / step;
      const int k = from.row_stride == 1 ? element / Width : element % step;
      to[k][i] = i < from.rows && k < from.columns ? from(i, k) : T{0};
    }
  }

  template <class Member>
  SAMESUM_INLINE static void stage(const Member& team, Scratch& scratch, const Matrices<const T>& a,
                                   const Matrices<const T>& b) {
    for_slots(team, team_slots, [&](int slot) {
      stage_one<tile_rows>(slot, a, scratch.a);
      stage_one<tile_columns>(slot, b, scratch.b);
    });
  }

  template <class Member>
  SAMESUM_INLINE static void find_norms(const Member& team, Scratch& scratch,
                                        const Matrices<const T>& a, const Matrices<const T>& b) {
    for (Index done = 0; done < a.columns; done += step) {
      stage(team, scratch, a.with_columns({done, step}), b.with_columns({done, step}));
      for_slots(team, tile_rows + tile_columns, [&](int line) {
        W norm = done == 0 ? W{0} : scratch.norms[line];
        for (int k = 0; k < step; ++k) {
          norm = line < tile_rows ? norm + detail::abs(scratch.a[k][line])
                                  : larger(norm, detail::abs(scratch.b[k][line - tile_rows]));
        }
        scratch.norms[line] = norm;
      });
    }
  }

  SAMESUM_INLINE static void add_products(const Scratch& scratch, int slot, Sums& sums) {
    for (int k = 0; k < step; ++k) {
      for_outputs([&](int i, int j) {
        sums.at[i][j].add_product(scratch.a[k][row_of(slot, i)], scratch.b[k][column_of(slot, j)]);
      });
    }
  }

  template <class Member>
  SAMESUM_INLINE void finish_leaf(const Member& team, const Scratch& scratch, int slot,
                                  const Sums& sums, Cell corner, Index leaf, Range terms) const {
    Subtree nodes[rows][columns];
    for_outputs([&](int i, int j) {
      if constexpr (Method::uses_norms) {
        nodes[i][j] =
            bounds(scratch, slot, i, j).finish(sums.at[i][j], static_cast<int>(terms.count));
      } else {
        nodes[i][j] = sums.at[i][j];
      }
    });
    const bool is_last = first_term + terms.end() == depth;
    const int level = climb(Method::uses_tree ? leaf : 0, is_last, [&](int below) {
      for_outputs([&](int i, int j) { merge_left(nodes[i][j], waiting(team, below, slot, i, j)); });
    });
    if (!is_last) {
      for_outputs([&](int i, int j) { waiting(team, level, slot, i, j) = nodes[i][j]; });
      return;
    }
    for_outputs([&](int i, int j) {
      const Cell cell{corner.item, corner.row + row_of(slot, i),
                      corner.column + column_of(slot, j)};
      if (cell.row < output.out.c.rows && cell.column < output.out.c.columns)
        output.write(cell, nodes[i][j]);
    });
  }
};

}  // namespace samesum::detail
