#pragma once
// Copies the part of a user's array that a rank needs into a tensor.

#include <optional>
#include <vector>

#include "miniapp/model/array.hpp"
#include "miniapp/model/pieces.hpp"
#include "miniapp/model/problem.hpp"
#include "miniapp/model/tensor.hpp"

namespace miniapp::arrays {

/// How an array serves as operand 0 or 1 of a problem. Nothing if its shape does not suit.
/// `is_stack` says that it has a vector for each item of a batch.
std::optional<Placement> place(const Array& array, const Problem& problem, int operand,
                               bool is_stack);

/// Fills a host tensor's block. Returns how many values changed on conversion to its precision.
/// Only the calling thread reads the file.
Index load(const Array& array, const Placement& placement, const Tensor& tensor,
           ForEachPiece for_each_piece);

/// `count` values from `first` on, in row-major order.
std::vector<double> values_of(const Array& array, Index first, Index count);

/// A matrix's entries: those that it stores if it is sparse, and otherwise those that are not zero.
std::shared_ptr<const SparseMatrix> sparse_matrix_of(const Array& matrix);

}  // namespace miniapp::arrays
