#pragma once
// The exact fallback of matvec and GEMM on a GPU. Only the number of cells leaves the device.

#include <cstdint>

#include "samesum/core/accumulators/self_checking.hpp"
#include "samesum/core/lanes.hpp"
#include "samesum/core/output.hpp"
#include "samesum/device/shared_limbs.hpp"
#include "samesum/driver/panels.hpp"

namespace samesum::detail {

/// Writes outputs, and lists those that must be recomputed. The list's order decides nothing.
template <Real T>
struct DeferringOutput {
  Output<T> out;
  Cell* cells;
  int* count;
  Index capacity;

  template <class Space>
  static DeferringOutput make(const Teams<Space>& teams, Arena& arena, const Output<T>& out,
                              Index most) {
    auto* const list = arena.take<Cell>(1 + most);
    if (list == nullptr) return {out, nullptr, nullptr, most};  // The arena only measures.
    teams.clear(&list->item, 1);
    return {out, list + 1, &list->item, most};
  }

  /// Waits for the kernels that write.
  template <class Space>
  Cells deferred(const Teams<Space>& teams) const {
    if (!out.is_reproducible) return {};
    if (count == nullptr) return {nullptr, capacity};
    int found = 0;
    teams.download(count, &found, 1);
    return {cells, found};
  }

  template <class Acc>
  SAMESUM_INLINE void write(Cell cell, const Acc& total) const {
    const T sum = rounded<T>(total);
    if (accepts(out, sum)) {
      detail::write(out, &out.c[cell.item](cell.row, cell.column), sum);
    } else {
      cells[Kokkos::atomic_fetch_add(count, 1)] = cell;
    }
  }
};

/// Number i of the cells of a block of outputs.
template <Real T>
SAMESUM_INLINE Cell cell_at(const Cell* list, Index i, const Matrices<T>& c) {
  if (list != nullptr) return list[i];
  return {static_cast<int>(i / c.columns / c.rows), static_cast<int>(i / c.columns % c.rows),
          static_cast<int>(i % c.columns)};
}

/// Each thread adds one cell's terms to a self-checking sum, and after the last panel writes it.
template <Real T>
struct CheckCell {
  PanelPair<T> panel;
  const Cell* cells;
  SelfCheckingOf<T>* sums;
  bool is_first;
  bool is_last;
  DeferringOutput<T> output;

  SAMESUM_INLINE void operator()(Index i) const {
    const Cell cell = cells[i];
    auto sum = is_first ? SelfCheckingOf<T>{} : sums[i];
    for (Index k = 0; k < panel.a.columns && all_finite(sum.residue); ++k) {
      if (k % 256 == 255 && sum.residue != 0) sum = sum.unknown();
      sum.add_product(panel.a[cell.item](cell.row, k), panel.b[cell.item](k, cell.column));
    }
    sums[i] = sum;
    if (is_last) output.write(cell, sum);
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
