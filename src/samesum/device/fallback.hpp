#pragma once
// The kernels of the exact fallback of matvec and GEMM on a GPU.

#include <cstdint>

#include "samesum/core/accumulators/self_checking.hpp"
#include "samesum/device/outputs.hpp"
#include "samesum/device/shared_limbs.hpp"
#include "samesum/device/warps.hpp"
#include "samesum/driver/panels.hpp"

namespace samesum::detail {

/// So many slots add a cell's terms to a self-checking sum, and after the last panel write it.
template <Real T>
struct CheckCells {
  using Sum = SelfCheckingOf<T>;
  using Scratch = Exchange<Sum, team_slots>;

  PanelPair<T> panel;
  Cells cells;
  int cell_slots;  // a power of two
  Sum* sums;
  bool is_first;
  bool is_last;
  DeferringOutput<T> output;

  template <class Member>
  SAMESUM_INLINE void operator()(const Member& team, Scratch& scratch) const {
    const auto number_of = [&](int slot) {
      return (Index{team.league_rank()} * team_slots + slot) / cell_slots;
    };
    PerSlot<Sum> parts;
    each_slot<team_slots>(team, [&](int slot) {
      parts[slot] = {};
      if (number_of(slot) >= cells.count) return;
      const Cell cell = cells.list[number_of(slot)];
      SAMESUM_UNROLL_BY(4)
      for (Index k = slot % cell_slots; k < panel.a.columns; k += cell_slots)
        parts[slot].add_product(panel.a[cell.item](cell.row, k),
                                panel.b[cell.item](k, cell.column));
    });
    for (int distance = 1; distance < cell_slots; distance *= 2)
      scratch.merge_from_above(team, parts, distance);
    each_slot<team_slots>(team, [&](int slot) {
      const Index i = number_of(slot);
      if (slot % cell_slots != 0 || i >= cells.count) return;
      if (!is_first) parts[slot].merge(sums[i]);
      sums[i] = parts[slot];
      if (is_last) output.write(cells.list[i], parts[slot]);
    });
  }
};

/// Each team adds one cell's terms to that cell's long accumulator.
template <Real T>
struct AddCellTerms {
  using Scratch = SharedLimbs;

  PanelPair<T> panel;
  Matrices<T> c;
  const Cell* cells;
  accumulators::LongAccumulator* totals;
  bool is_first;

  template <class Member>
  SAMESUM_INLINE void operator()(const Member& team, Scratch& scratch) const {
    const Cell cell = cell_at(cells, team.league_rank(), c);
    accumulators::LongAccumulator& total = totals[team.league_rank()];
    if (is_first && team.team_rank() == 0) total.clear();
    scratch.add_to(total, team, panel.a.columns, [&](SharedLimbs::Sum& sum, Index k) {
      sum.add_product(panel.a[cell.item](cell.row, k), panel.b[cell.item](k, cell.column));
    });
  }
};

template <Real T>
struct RoundCells {
  Output<T> out;
  const Cell* cells;
  accumulators::LongAccumulator* totals;

  SAMESUM_INLINE void operator()(Index i) const {
    const Cell cell = cell_at(cells, i, out.c);
    write(out, &out.c[cell.item](cell.row, cell.column), totals[i].take<T>());
  }
};

}  // namespace samesum::detail
