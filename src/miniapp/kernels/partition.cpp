#include "miniapp/kernels/partition.hpp"

#include <exception>

#include "miniapp/model/problem.hpp"
#include "samesum/mpi/grid.hpp"
#include "samesum/order.hpp"

namespace miniapp {
namespace {

using samesum::mpi::GridShape;

void split(Block& block, std::size_t axis, int part, int parts, Index grain = 1) {
  const samesum::Range range = samesum::Range{0, block.whole[axis]}.share(part, parts, grain);
  block.first[axis] = range.first;
  block.count[axis] = range.count;
}

}  // namespace

Share share_of(const Problem& problem, int rank, int ranks) {
  Share share{Block::all_of(problem.a_extents()), Block::all_of(problem.b_extents()),
              Block::all_of(problem.result_extents())};
  const bool single = problem.precision == Precision::f32;
  if (ranks == 1 || problem.batch.value_or(1) >= ranks) {
    if (!problem.a.is_shared) split(share.a, 0, rank, ranks);
    if (!problem.b.is_shared) split(share.b, 0, rank, ranks);
    split(share.result, 0, rank, ranks);
    share.is_joint = false;
    return share;
  }
  GridShape grid{1, ranks};
  if (problem.kernel == Kernel::matvec) grid = GridShape::for_matvec(ranks, problem.m, problem.n);
  if (problem.kernel == Kernel::gemm) grid = GridShape::for_gemm(ranks, problem.m, problem.n);
  share.grid_rows = grid.rows;
  share.grid_columns = grid.columns;
  const int row = rank / grid.columns;
  const int column = rank % grid.columns;

  if (problem.kernel == Kernel::gemm) {
    for (Block* block : {&share.a, &share.b, &share.result}) {
      split(*block, 1, row, grid.rows);
      split(*block, 2, column, grid.columns);
    }
    return share;
  }
  share.owns_result = column == 0;
  if (problem.kernel == Kernel::matvec) {
    const Index chunk =
        single ? samesum::order::matvec_chunk<float> : samesum::order::matvec_chunk<double>;
    split(share.a, 1, row, grid.rows);
    split(share.result, 1, row, grid.rows);
    split(share.a, 2, column, grid.columns, chunk);
    split(share.b, 1, column, grid.columns, chunk);
  } else {
    const Index chunk =
        single ? samesum::order::reduce_chunk<float> : samesum::order::reduce_chunk<double>;
    split(share.a, 1, rank, ranks, chunk);
    split(share.b, 1, rank, ranks, chunk);
  }
  return share;
}

Partition::Partition(MPI_Comm comm, const Share& share)
    : grid_(std::make_unique<samesum::mpi::Grid>(comm,
                                                 GridShape{share.grid_rows, share.grid_columns})) {}

Partition::~Partition() {
  // Freeing communicators is collective, and the other ranks may know nothing of this one's
  // failure.
  if (std::uncaught_exceptions() > 0) static_cast<void>(grid_.release());
}

Traffic traffic_so_far() {
  const samesum::mpi::Traffic& total = samesum::mpi::traffic();
  return {total.seconds, total.calls, total.bytes};
}

}  // namespace miniapp
