#pragma once
// A two-dimensional grid of ranks, and the blocks of a matrix that each holds.

#include <mpi.h>

#include "samesum/mpi/ranks.hpp"
#include "samesum/range.hpp"

namespace samesum::mpi {

struct SAMESUM_EXPORT GridShape {
  int rows = 1;
  int columns = 1;

  /// The shape that sends the least for a product with m x n outputs. A prime count gives a line.
  static GridShape for_gemm(int ranks, Index m, Index n);

  /// Splits the rows of an m x n matrix, and its columns too if there are few rows.
  static GridShape for_matvec(int ranks, Index m, Index n);
};

/// Rank r sits in row r / columns and column r % columns. Construction and destruction are
/// collective.
class SAMESUM_EXPORT Grid {
 public:
  Grid(MPI_Comm comm, GridShape shape);
  ~Grid();
  Grid(const Grid&) = delete;
  Grid& operator=(const Grid&) = delete;

  [[nodiscard]] GridShape shape() const { return shape_; }
  [[nodiscard]] int row() const { return rank_ / shape_.columns; }
  [[nodiscard]] int column() const { return rank_ % shape_.columns; }

  /// This rank's rows and columns of a matrix that has so many.
  [[nodiscard]] Range rows_of(Index rows) const { return Range{0, rows}.share(row(), shape_.rows); }
  [[nodiscard]] Range columns_of(Index columns) const {
    return Range{0, columns}.share(column(), shape_.columns);
  }

  [[nodiscard]] MPI_Comm all() const { return all_; }
  [[nodiscard]] MPI_Comm same_row() const { return same_row_; }
  [[nodiscard]] MPI_Comm same_column() const { return same_column_; }

 private:
  GridShape shape_;
  int rank_;
  MPI_Comm all_ = MPI_COMM_NULL;
  MPI_Comm same_row_ = MPI_COMM_NULL;
  MPI_Comm same_column_ = MPI_COMM_NULL;
};

}  // namespace samesum::mpi

namespace samesum::detail {

struct RankGrid {
  explicit RankGrid(const mpi::Grid& grid)
      : all(grid.all()), same_row(grid.same_row()), same_column(grid.same_column()) {}

  Ranks all;
  Ranks same_row;
  Ranks same_column;
  PeerGrid peers{all, same_row, same_column};
};

}  // namespace samesum::detail
