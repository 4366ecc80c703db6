#pragma once
// How kernels write the outputs of a product. The host hears of them only if some must fall back.

#include "samesum/core/lanes.hpp"
#include "samesum/core/output.hpp"
#include "samesum/core/tree.hpp"
#include "samesum/device/merge.hpp"

namespace samesum::detail {

/// Writes outputs, and lists those that must be recomputed. The list's order decides nothing.
template <Real T>
struct DeferringOutput {
  Output<T> out;
  Cell* cells;
  int* count;
  Index capacity;
  int* has_cells;  // in pinned memory, so that an empty list needs no copy

  /// Each must have given its `deferred` before the next is made on the same workspace.
  template <class Space>
  static DeferringOutput make(const Teams<Space>& teams, Workspace& workspace, const Output<T>& out,
                              Index most) {
    if (!out.is_reproducible) return {out, nullptr, nullptr, 0, nullptr};
    Arena& pinned = teams.pinned_arena_in(workspace);
    const Arena::Scope scope(pinned);
    int* const flag = pinned.take<int>(1);
    auto* const list = teams.arena_in(workspace).template take<Cell>(1 + most);
    if (workspace.is_measuring()) return {out, nullptr, nullptr, most, nullptr};
    *flag = 0;
    teams.clear(&list->item, 1);
    return {out, list + 1, &list->item, most, flag};
  }

  /// Waits for the kernels that write, if they may defer.
  template <class Space>
  [[nodiscard]] Cells deferred(const Teams<Space>& teams) const {
    if (count == nullptr) return {nullptr, capacity};
    teams.space.fence();
    int found = 0;
    if (*has_cells != 0) teams.download(count, &found, 1);
    return {cells, found};
  }

  SAMESUM_INLINE void defer(Cell cell) const {
    const int place = Kokkos::atomic_fetch_add(count, 1);
    cells[place] = cell;
    if (place == 0) *has_cells = 1;
  }

  template <class Acc>
  SAMESUM_INLINE void write(Cell cell, const Acc& total) const {
    const T sum = rounded<T>(total);
    if (accepts(out, sum)) {
      detail::write(out, &out.c[cell.item](cell.row, cell.column), sum);
    } else {
      defer(cell);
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

/// Merges each output's last few nodes, and writes it. Where the terms come in equal runs, that is
/// the node of one run, and it climbs the tree over the runs.
template <class Acc, Real T>
struct FinishOutputs {
  Nodes<Acc> nodes;
  DeferringOutput<T> output;
  Index run = 0;
  bool is_last = true;
  Acc* kept = nullptr;

  SAMESUM_INLINE void operator()(Index i) const {
    Acc node = ancestor_of(nodes.data + i, nodes.sums, nodes.count);
    const int level =
        climb(run, is_last, [&](int below) { merge_left(node, kept[below * nodes.sums + i]); });
    if (is_last) {
      output.write(cell_at(nullptr, i, output.out.c), node);
    } else {
      kept[level * nodes.sums + i] = node;
    }
  }
};

}  // namespace samesum::detail
