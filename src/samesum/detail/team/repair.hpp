#pragma once
// The exact fallback of matvec and GEMM on a GPU. Only the number of cells leaves the device.

#include <cstdint>

#include "samesum/detail/lanes.hpp"
#include "samesum/detail/panels.hpp"
#include "samesum/detail/team/shared_limbs.hpp"

namespace samesum::detail {

/// Writes outputs, and lists those that must be recomputed. The list's order decides nothing.
template <SumMode Mode, Real T>
struct DeferringOutput {
  Output<Mode, T> out;
  Cell* cells;
  int* count;

  template <class Space>
  static DeferringOutput make(const Teams<Space>& teams, Workspace& workspace,
                              const Output<Mode, T>& out) {
    auto* const list = teams.template reserve<Cell>(workspace, Use::cells, 1 + out.c.size());
    teams.clear(&list->item, 1);
    return {out, list + 1, &list->item};
  }

  template <class Acc>
  SAMESUM_INLINE void write(Cell cell, const Acc& total) const {
    const T sum = rounded<T>(total);
    if (out.accepts(sum)) {
      out.write(&out.c[cell.item](cell.row, cell.column), sum);
    } else {
      cells[Kokkos::atomic_fetch_add(count, 1)] = cell;
    }
  }
};

/// Each team adds one cell's terms to that cell's long accumulator.
template <Real T>
struct AddCellTerms {
  using Scratch = SharedLimbs;

  PanelPair<T> panel;
  const Cell* cells;
  accumulators::LongAccumulator* totals;
  bool is_first;

  template <class Member>
  SAMESUM_INLINE void operator()(const Member& team, Scratch& scratch) const {
    const Cell cell = cells[team.league_rank()];
    scratch.clear(team);
    for_slots(team, static_cast<int>(panel.a.columns), [&](int k) {
      scratch.add_product(panel.a[cell.item](cell.row, k), panel.b[cell.item](k, cell.column));
    });
    if (team.team_rank() != 0) return;
    accumulators::LongAccumulator& total = totals[team.league_rank()];
    if (is_first) total.clear();
    total.add_limbs(scratch.limbs);
  }
};

template <SumMode Mode, Real T>
struct RoundCells {
  Output<Mode, T> out;
  const Cell* cells;
  accumulators::LongAccumulator* totals;

  SAMESUM_INLINE void operator()(Index i) const {
    out.write(&out.c[cells[i].item](cells[i].row, cells[i].column), totals[i].take<T>());
  }
};

/// Recomputes the deferred cells, `depth` terms at a time. Returns how many there were.
template <class Space, SumMode Mode, Real T>
Index repair(const Teams<Space>& teams, Workspace& workspace, Panels<T>& panels, Index depth,
             const DeferringOutput<Mode, T>& deferred) {
  constexpr Index most_cells = 1 << 15;
  int count = 0;
  teams.download(deferred.count, &count, 1);
  if constexpr (is_reproducible<Mode>) {
    const Range all_terms{0, panels.depth()};
    depth = smaller(depth, SharedLimbs::capacity);
    for (Index first = 0; panels.any(first < count); first += most_cells) {
      const Range round = Range{0, count}.slice(first, most_cells);
      const Cell* const cells = deferred.cells + round.first;
      auto* const totals =
          teams.template reserve<accumulators::LongAccumulator>(workspace, Use::limbs, round.count);
      for (Index done = 0; done < all_terms.count; done += depth) {
        const PanelPair<T> panel = panels.fetch(all_terms.slice(done, depth));
        if (round.count > 0)
          teams.run("samesum::fallback", round.count,
                    AddCellTerms<T>{panel, cells, totals, done == 0});
      }
      teams.for_each("samesum::fallback_round", round.count,
                     RoundCells<Mode, T>{deferred.out, cells, totals});
      teams.space.fence();
    }
  }
  return count;
}

}  // namespace samesum::detail
