#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace miniapp {

using Index = std::int64_t;

/// The extents of an array of any rank.
using Shape = std::vector<Index>;

inline Index size_of(std::span<const Index> shape) {
  Index size = 1;
  for (const Index extent : shape) size *= extent;
  return size;
}

/// "2 x 3", or "scalar".
inline std::string to_string(const Shape& shape) {
  std::string text;
  for (const Index extent : shape) text += (text.empty() ? "" : " x ") + std::to_string(extent);
  return text.empty() ? "scalar" : text;
}

/// The distance between neighbours along each axis, in row-major order.
inline Shape row_major_strides(const Shape& shape) {
  Shape strides(shape.size(), 1);
  for (std::size_t axis = shape.size(); axis-- > 1;)
    strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

/// The coordinates of the element at `index` in row-major order.
inline Shape coordinates_of(Index index, const Shape& shape) {
  Shape at(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; index /= shape[axis])
    at[axis] = index % shape[axis];
  return at;
}

/// A rectangular part of an array.
struct Box {
  Shape first;
  Shape count;
};

/// Every operand and result has three axes: batch, row and column. A vector has one column.
using Triple = std::array<Index, 3>;

/// The part of an operand or result that one rank holds.
struct Block {
  Triple whole{1, 1, 1};
  Triple first{0, 0, 0};
  Triple count{1, 1, 1};

  static Block all_of(Triple extents) { return {extents, {0, 0, 0}, extents}; }

  [[nodiscard]] Index size() const { return count[0] * count[1] * count[2]; }

  /// The place, in row-major order of the whole, of the block's element (item, i, j).
  [[nodiscard]] Index index_of(Index item, Index i, Index j) const {
    return ((first[0] + item) * whole[1] + first[1] + i) * whole[2] + first[2] + j;
  }
};

}  // namespace miniapp
