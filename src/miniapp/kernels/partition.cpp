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

/// A rank's place in a grid.
struct Place {
  int row;
  int column;
};

Place arrange(Share& share, int rank, GridShape grid) {
  share.grid_rows = grid.rows;
  share.grid_columns = grid.columns;
  return {rank / grid.columns, rank % grid.columns};
}

/// Each rank computes whole outputs: a range of one of the result's axes.
void split_outputs(Share& share, const Problem& problem, std::size_t axis, int rank, int ranks) {
  share.is_joint = false;
  split(share.result, axis, rank, ranks);
  for (int operand = 0; operand < problem.operands(); ++operand) {
    if (problem.operand(operand).is_shared) {
      share.owns_operand[operand] = rank == 0;
    } else {
      split(operand == 0 ? share.a : share.b, axis, rank, ranks);
    }
  }
}

template <class T>
void split_terms(Share& share, int rank, int ranks) {
  arrange(share, rank, {1, ranks});
  share.owns_result = rank == 0;
  for (Block* block : {&share.a, &share.b})
    split(*block, 1, rank, ranks, samesum::order::reduce_chunk<T>);
}

template <class T>
void split_rows_and_terms(Share& share, const Problem& problem, int rank, int ranks) {
  const auto [row, column] =
      arrange(share, rank, GridShape::for_matvec(ranks, problem.m, problem.n));
  share.owns_result = column == 0;
  share.owns_operand[1] = row == 0;
  split(share.a, 1, row, share.grid_rows);
  split(share.result, 1, row, share.grid_rows);
  split(share.a, 2, column, share.grid_columns, samesum::order::matvec_chunk<T>);
  split(share.b, 1, column, share.grid_columns, samesum::order::matvec_chunk<T>);
}

void split_blocks(Share& share, const Problem& problem, int rank, int ranks) {
  const auto [row, column] = arrange(share, rank, GridShape::for_gemm(ranks, problem.m, problem.n));
  for (Block* block : {&share.a, &share.b, &share.result}) {
    split(*block, 1, row, share.grid_rows);
    split(*block, 2, column, share.grid_columns);
  }
}

void split_sparse_rows(Share& share, const SparseMatrix& matrix, int rank, int ranks) {
  arrange(share, rank, {ranks, 1});
  split(share.b, 1, rank, ranks);
  split(share.result, 1, rank, ranks);
  const Index first = share.result.first[1];
  share.a.first[1] = matrix.entries_before(first);
  share.a.count[1] = matrix.entries_before(first + share.result.count[1]) - share.a.first[1];
}

}  // namespace

Share share_of(const Problem& problem, int rank, int ranks) {
  Share share{Block::all_of(problem.a_extents()), Block::all_of(problem.b_extents()),
              Block::all_of(problem.result_extents())};
  if (ranks == 1 || problem.batch.value_or(1) >= ranks) {
    split_outputs(share, problem, 0, rank, ranks);
    return share;
  }
  with_precision(problem.precision, [&]<class T>(T) {
    switch (problem.info().split) {
      case Split::terms:
        return split_terms<T>(share, rank, ranks);
      case Split::rows_and_terms:
        return split_rows_and_terms<T>(share, problem, rank, ranks);
      case Split::blocks:
        return split_blocks(share, problem, rank, ranks);
      case Split::sparse_rows:
        return split_sparse_rows(share, *problem.a.sparse, rank, ranks);
      case Split::outputs:
        return split_outputs(share, problem, share.result.whole[0] < share.result.whole[2] ? 2 : 0,
                             rank, ranks);
    }
  });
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
