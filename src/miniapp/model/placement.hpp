#pragma once
// How an array of any rank serves as an operand or a result, which has three axes.

#include <vector>

#include "miniapp/model/shape.hpp"

namespace miniapp {

struct Placement {
  Shape shape;  // of the array
  /// The array's axes that make up each of the three, in row-major order. Any others have extent 1.
  std::array<std::vector<std::size_t>, 3> axes{};

  /// The array's first so many axes make up the first, the next so many the second, and the rest
  /// the third.
  static Placement in_order(Shape shape, std::size_t first, std::size_t second);
  /// The whole array as one column.
  static Placement flat(const Shape& shape) { return in_order(shape, 0, shape.size()); }

  [[nodiscard]] Triple extents() const;

  /// The distance between neighbours along each of the array's axes, given those along the three.
  [[nodiscard]] Shape strides_from(const Triple& strides) const;

  /// The few boxes of the array that make up a block.
  [[nodiscard]] std::vector<Box> boxes_of(const Triple& first, const Triple& count) const;
};

}  // namespace miniapp
