#pragma once
// GEMM's operands on a grid: panels of A are broadcast along its rows, and panels of B down its
// columns, in the order of their terms. That is SUMMA, and it leaves the order of additions alone.

#include <string>

#include "samesum/detail/copy.hpp"
#include "samesum/detail/panels.hpp"
#include "samesum/mpi/communication.hpp"
#include "samesum/mpi/grid.hpp"

namespace samesum::detail {

template <Real T>
void broadcast_from(const Workers& /*workers*/, Workspace& /*workspace*/, MPI_Comm comm, int root,
                    T* data, Index count) {
  constexpr Index most = Index{1} << 27;  // MPI counts in ints.
  for (Index done = 0; done < count; done += most) {
    const auto part = static_cast<int>(smaller(most, count - done));
    communicate(static_cast<std::size_t>(part) * sizeof(T),
                [&] { return MPI_Bcast(data + done, part, mpi_type<T>(), root, comm); });
  }
}

/// Goes through host memory, so MPI need not know about devices.
template <class Space, Real T>
void broadcast_from(const Teams<Space>& teams, Workspace& workspace, MPI_Comm comm, int root,
                    T* data, Index count) {
  T* const on_host = workspace.reserve<T>(Use::staging, count);
  const bool is_root = rank_in(comm) == root;
  if (is_root) teams.download(data, on_host, count);
  broadcast_from(Workers(), workspace, comm, root, on_host, count);
  if (!is_root) teams.upload(on_host, data, count);
}

/// The global sizes of a product whose blocks are on a grid.
struct GlobalSizes {
  Index m;
  Index n;
  Index k;
};

/// Finds the sizes, and throws on every rank unless each holds the blocks that Grid assigns it.
template <Real T>
GlobalSizes global_sizes(const mpi::Grid& grid, const Matrices<const T>& a,
                         const Matrices<const T>& b, const Matrices<T>& c) {
  Index sizes[] = {grid.column() == 0 ? c.rows : 0, grid.row() == 0 ? c.columns : 0,
                   grid.row() == 0 ? a.columns : 0};
  communicate(sizeof(sizes), [&] {
    return MPI_Allreduce(MPI_IN_PLACE, sizes, 3, MPI_INT64_T, MPI_SUM, grid.all());
  });
  const GlobalSizes global{sizes[0], sizes[1], sizes[2]};
  const auto is_block_of = [&](const auto& block, Index rows, Index columns) {
    return block.rows == grid.rows_of(rows).count &&
           block.columns == grid.columns_of(columns).count;
  };
  const bool fits = is_block_of(a, global.m, global.k) && is_block_of(b, global.k, global.n) &&
                    is_block_of(c, global.m, global.n);
  refuse_together(grid.all(), fits ? ""
                                   : "samesum::mpi::gemm: blocks of " + shape_of(a) + ", " +
                                         shape_of(b) + " and " + shape_of(c) +
                                         " are not those of Grid::rows_of and Grid::columns_of");
  return global;
}

template <class Engine, Real T>
class BroadcastPanels final : public Panels<T> {
 public:
  /// `mine` holds this rank's terms for the block's rows and columns.
  BroadcastPanels(const Engine& engine, Workspace& workspace, const mpi::Grid& grid,
                  const PanelPair<T>& mine, Index depth)
      : Panels<T>(depth), engine_(engine), workspace_(workspace), grid_(grid), mine_(mine) {}

  PanelPair<T> fetch(Range terms) override {
    return {assemble(grid_.same_row(), mine_.a.transposed(), terms, Use::a_panel).transposed(),
            assemble(grid_.same_column(), mine_.b, terms, Use::b_panel)};
  }

  bool any(bool yes) override { return any_rank(grid_.all(), yes); }

 private:
  /// Row t of `mine` is this rank's term t. So in the panel, each owner's part is contiguous.
  Matrices<const T> assemble(MPI_Comm comm, const Matrices<const T>& mine, Range terms, Use use) {
    const int ranks = size_of(comm);
    if (ranks == 1) return mine.with_rows(terms);
    const Index width = mine.columns;
    T* const data = reserve_for<T>(engine_, workspace_, use, terms.count * width);
    const Range all{0, this->depth()};
    for (Index term = terms.first; term < terms.end() && width > 0;) {
      const auto owner = static_cast<int>(all.part_holding(term, ranks));
      const Range owned = all.share(owner, ranks);
      const Index count = smaller(owned.end(), terms.end()) - term;
      const Matrices<T> part{data + (term - terms.first) * width, count, width, width, 1};
      if (owner == rank_in(comm))
        copy_matrix(engine_, mine.with_rows({term - owned.first, count}), part);
      broadcast_from(engine_, workspace_, comm, owner, part.data, part.size());
      term += count;
    }
    return {data, terms.count, width, width, 1};
  }

  const Engine& engine_;
  Workspace& workspace_;
  const mpi::Grid& grid_;
  PanelPair<T> mine_;
};

/// Calls multiply(panels, block of c) for each block of this rank's outputs. All ranks make as many
/// calls as the one with the most outputs, so some blocks are empty.
template <class Engine, Real T, class Multiply>
void for_each_grid_block(const Engine& engine, Workspace& workspace, const mpi::Grid& grid,
                         GlobalSizes sizes, const PanelPair<T>& mine, const Matrices<T>& c,
                         const Multiply& multiply) {
  for_each_block(ceil_div(sizes.m, grid.shape().rows), ceil_div(sizes.n, grid.shape().columns),
                 workspace.blocking.panel_rows, workspace.blocking.panel_columns,
                 [&](Range rows, Range columns) {
                   BroadcastPanels<Engine, T> panels(
                       engine, workspace, grid,
                       {mine.a.with_rows(rows), mine.b.with_columns(columns)}, sizes.k);
                   multiply(panels, c.block(rows, columns));
                 });
}

}  // namespace samesum::detail
