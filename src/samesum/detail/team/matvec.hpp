#pragma once
// The matvec engine for GPUs.

#include <vector>

#include "samesum/detail/team/merge.hpp"
#include "samesum/detail/team/reduce.hpp"
#include "samesum/detail/team/repair.hpp"
#include "samesum/detail/tree.hpp"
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
    for (int half = lanes / 2; half >= 1; half /= 2) {
      for_slots(team, team_slots / lanes * half, [&](int pair) {
        const int leaf = pair / half * lanes + pair % half;
        scratch.leaves[leaf].merge(scratch.leaves[leaf + half]);
      });
    }
    for (int size = lanes; size < row_leaves; size *= 2) {
      for_slots(team, team_slots / (2 * size), [&](int pair) {
        const int left = 2 * pair * size;
        scratch.leaves[left].merge(scratch.leaves[left + size]);
      });
    }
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

/// The unrounded sum of each row of each item, in device memory.
template <class Acc, class Space, Real T>
const Acc* sum_rows_on_device(const Teams<Space>& teams, Workspace& workspace,
                              const Matrices<const T>& a, const Matrices<const T>& x) {
  const Index rows = a.batch * a.rows;
  if constexpr (std::is_same_v<Acc, accumulators::Naive<T>>) {
    Acc* const sums = teams.template reserve<Acc>(workspace, Use::sums, rows);
    teams.for_each("samesum::matvec_naive", rows, SumRowNaively<T>{a, x, sums});
    return sums;
  } else {
    SumRowLeaves<Acc, T> kernel{a, x, SumRowLeaves<Acc, T>::chunks_for(a), nullptr};
    kernel.nodes =
        teams.template reserve<Acc>(workspace, Use::sums, 2 * rows * kernel.nodes_per_row());
    teams.run("samesum::matvec", kernel.league(), kernel);
    return merge_nodes(teams, kernel.nodes, rows, kernel.nodes_per_row());
  }
}

template <class Acc, class Space, Real T>
std::vector<Acc> sum_rows(const Teams<Space>& teams, Workspace& workspace,
                          const Matrices<const T>& a, const Matrices<const T>& x) {
  std::vector<Acc> totals(static_cast<std::size_t>(a.rows));
  teams.download(sum_rows_on_device<Acc>(teams, workspace, a, x), totals.data(), a.rows);
  return totals;
}

template <SumMode Mode, Real T>
struct WriteSums {
  Output<Mode, T> out;
  const T* sums;

  SAMESUM_INLINE void operator()(Index row) const { out.write(&out.c(row, 0), sums[row]); }
};

template <class Space, SumMode Mode, Real T>
void write_sums(const Teams<Space>& teams, Workspace& workspace, const std::vector<T>& sums,
                const Output<Mode, T>& out) {
  T* const on_device = teams.template reserve<T>(workspace, Use::staging, out.c.rows);
  teams.upload(sums.data(), on_device, out.c.rows);
  teams.for_each("samesum::matvec_write", out.c.rows, WriteSums<Mode, T>{out, on_device});
  teams.space.fence();
}

template <SumMode Mode, Real T>
struct RoundRows {
  DeferringOutput<Mode, T> output;
  const AccumulatorOf<Mode, T>* totals;

  SAMESUM_INLINE void operator()(Index i) const {
    const Index rows = output.out.c.rows;
    output.write({static_cast<int>(i / rows), static_cast<int>(i % rows), 0}, totals[i]);
  }
};

template <class Space, SumMode Mode, Real T>
Index matvec(const Teams<Space>& teams, Workspace& workspace,
             const MatrixProduct<Mode, T>& product) {
  constexpr Index most_rows = Index{1} << 22;  // for each launch, to bound the memory
  const Matrices<const T>& a = product.a;
  const Index items = larger<Index>(most_rows / a.rows, 1);
  Index fallbacks = 0;
  for (Index item = 0; item < a.batch; item += items) {
    for (Index row = 0; row < a.rows; row += most_rows) {
      const auto part =
          product.items(Range{0, a.batch}.slice(item, items)).with_rows({row, most_rows});
      const auto output = DeferringOutput<Mode, T>::make(teams, workspace, part.out);
      const auto* const totals =
          sum_rows_on_device<AccumulatorOf<Mode, T>>(teams, workspace, part.a, part.b);
      teams.for_each("samesum::matvec_round", part.out.c.size(),
                     RoundRows<Mode, T>{output, totals});
      PanelsInPlace<T> panels(part.a, part.b);
      fallbacks += repair(teams, workspace, panels, a.columns, output);
    }
  }
  return fallbacks;
}

}  // namespace samesum::detail
