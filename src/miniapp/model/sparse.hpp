#pragma once
// The matrix of spmv.

#include <functional>
#include <memory>
#include <vector>

#include "miniapp/model/array.hpp"

namespace miniapp {

/// Its entries are numbered row after row, and within a row by rising column.
class SparseMatrix {
 public:
  using Visitor = std::function<void(Index row, Index column, double value)>;

  SparseMatrix() = default;
  SparseMatrix(const SparseMatrix&) = delete;
  SparseMatrix& operator=(const SparseMatrix&) = delete;
  virtual ~SparseMatrix() = default;

  Index rows = 0;
  Index columns = 0;
  Index longest_row = 0;

  [[nodiscard]] virtual Index entries_before(Index row) const = 0;
  /// Visits the entries of the rows from `first` up to `end`, in order.
  virtual void visit(Index first, Index end, const Visitor& visitor) const = 0;
};

/// The Laplacian of 7 or 27 points on a cube, with no neighbours beyond its faces. It stores
/// nothing.
std::shared_ptr<const SparseMatrix> stencil_matrix(int points, Index side);

/// The entries' indices are in row-major order of the matrix, and rise.
std::shared_ptr<const SparseMatrix> listed_matrix(Index rows, Index columns,
                                                  std::vector<Entry> entries);

/// Where the entries of some rows lie: row i has those from starts[i] up to starts[i + 1].
struct SparseRows {
  std::vector<Index> starts;
  std::vector<Index> columns;
};

}  // namespace miniapp
