#pragma once
// The kernels of matvec on a GPU.

#include "samesum/core/accumulators/naive.hpp"
#include "samesum/core/tree.hpp"
#include "samesum/device/fallback.hpp"
#include "samesum/device/merge.hpp"
#include "samesum/order.hpp"

namespace samesum::detail {

/// Each slot sums one leaf, and the team's tree makes one node of each row's leaves. A long row
/// has teams to itself; short rows share one. Neighbouring slots read neighbouring addresses: the
/// lanes of a row if rows are contiguous, and otherwise one leaf of neighbouring rows.
template <class Acc, Real T>
struct SumRowLeaves {
  static constexpr int lanes = order::matvec_lanes<T>;
  static constexpr int chunk = order::matvec_chunk<T>;

  struct Scratch {
    Acc leaves[team_slots];
  };

  Matrices<const T> a;
  Matrices<const T> x;
  int chunks;  // of each row, in a team: a power of two
  Acc* nodes;

  static int chunks_for(const Matrices<const T>& a) {
    const int most =
        a.column_stride == 1
            ? team_slots / lanes
            : larger(team_slots / lanes / (1 << levels_for(smaller<Index>(a.rows, 32))), 1);
    return static_cast<int>(
        smaller<Index>(most, Index{1} << levels_for(ceil_div(a.columns, chunk))));
  }
  [[nodiscard]] SAMESUM_INLINE int team_rows() const { return team_slots / lanes / chunks; }
  [[nodiscard]] SAMESUM_INLINE Index nodes_per_row() const {
    return ceil_div(a.columns, Index{chunks} * chunk);
  }
  [[nodiscard]] Index league() const {
    return ceil_div(a.batch * a.rows, team_rows()) * nodes_per_row();
  }

  template <class Member>
  SAMESUM_INLINE void operator()(const Member& team, Scratch& scratch) const {
    const int row_leaves = chunks * lanes;
    const Index node = team.league_rank() % nodes_per_row();
    const Range rows = Range{0, a.batch * a.rows}.slice(
        team.league_rank() / nodes_per_row() * team_rows(), team_rows());
    for_slots(team, team_slots, [&](int slot) {
      const int row = a.column_stride == 1 ? slot / row_leaves : slot % team_rows();
      const int leaf = a.column_stride == 1 ? slot % row_leaves : slot / team_rows();
      const Range columns =
          Range{0, a.columns}.slice((node * chunks + leaf / lanes) * chunk, chunk);
      scratch.leaves[row * row_leaves + leaf] =
          row < rows.count ? sum_leaf(rows.first + row, columns, leaf % lanes) : Acc{};
    });
    fold_in_team<lanes>(team, team_slots / lanes, [&](int leaf, int other) {
      scratch.leaves[leaf].merge(scratch.leaves[other]);
    });
    merge_tree(team, scratch.leaves, team_slots / lanes, lanes, chunks);
    for_slots(team, static_cast<int>(rows.count), [&](int row) {
      nodes[(rows.first + row) * nodes_per_row() + node] = scratch.leaves[row * row_leaves];
    });
  }

 private:
  [[nodiscard]] SAMESUM_INLINE Acc sum_leaf(Index row, Range columns, int lane) const {
    const auto my_a = a[row / a.rows];
    const auto my_x = x[row / a.rows];
    Acc sum{};
    const Index end = columns.end();
    SAMESUM_UNROLL_BY(8)
    for (Index j = columns.first + lane; j < end; j += lanes)
      sum.add_product(my_a(row % a.rows, j), my_x(j, 0));
    return sum;
  }
};

/// The baseline: one thread sums each row from left to right.
template <Real T>
struct SumRowNaively {
  Matrices<const T> a;
  Matrices<const T> x;
  accumulators::Naive<T>* sums;

  SAMESUM_INLINE void operator()(Index row) const {
    const Index item = row / a.rows;
    accumulators::Naive<T> sum{};
    for (Index j = 0; j < a.columns; ++j) sum.add_product(a[item](row % a.rows, j), x[item](j, 0));
    sums[row] = sum;
  }
};

/// The unrounded sum of each row of each item, in device memory. Null if the arena only measures.
template <class Acc, class Space, Real T>
const Acc* sum_rows_on_device(const Teams<Space>& teams, Arena& arena, const Matrices<const T>& a,
                              const Matrices<const T>& x) {
  const Index rows = a.batch * a.rows;
  if constexpr (Acc::traits.is_sequential) {
    Acc* const sums = arena.take<Acc>(rows);
    if (sums != nullptr)
      teams.for_each("samesum::matvec_naive", rows, SumRowNaively<T>{a, x, sums});
    return sums;
  } else {
    SumRowLeaves<Acc, T> kernel{a, x, SumRowLeaves<Acc, T>::chunks_for(a), nullptr};
    kernel.nodes = arena.take<Acc>(2 * rows * kernel.nodes_per_row());
    if (kernel.nodes == nullptr) return nullptr;
    teams.run("samesum::matvec", kernel.league(), kernel);
    return merge_nodes(teams, kernel.nodes, rows, kernel.nodes_per_row());
  }
}

template <class Acc, Real T>
struct RoundRows {
  DeferringOutput<T> output;
  const Acc* totals;

  SAMESUM_INLINE void operator()(Index i) const {
    output.write(cell_at(nullptr, i, output.out.c), totals[i]);
  }
};

}  // namespace samesum::detail
