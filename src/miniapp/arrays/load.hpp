#pragma once
// Copies the part of a user's array that a rank needs into a tensor.

#include <optional>
#include <vector>

#include "miniapp/model/array.hpp"
#include "miniapp/model/pieces.hpp"
#include "miniapp/model/problem.hpp"
#include "miniapp/model/tensor.hpp"

namespace miniapp::arrays {

enum class Role {
  flat,          // any rank, in row-major order
  vector,        // one axis longer than 1
  vectors,       // a batch of those
  left_matrix,   // one matrix or a batch; a vector is a row
  right_matrix,  // the same, but a vector is a column
};

/// The role of operand 0 or 1.
Role role_of(Kernel kernel, int operand, bool is_batched);

/// How an array serves as (batch, rows, columns).
struct Placement {
  Triple extents{1, 1, 1};
  std::array<int, 3> axes{-1, -1, -1};  // of the array, or -1. All are -1 for a flat one.
  bool is_flat = false;
};

/// Nothing if the array's shape does not suit the role.
std::optional<Placement> place(const Array& array, Role role);

/// Fills a host tensor's block. Returns how many values changed on conversion to its precision.
/// Only the calling thread reads the file.
Index load(const Array& array, const Placement& placement, const Tensor& tensor,
           ForEachPiece for_each_piece);

/// `count` values from `first` on, in row-major order.
std::vector<double> values_of(const Array& array, Index first, Index count);

}  // namespace miniapp::arrays
