#include "miniapp/model/placement.hpp"

#include <algorithm>
#include <utility>

namespace miniapp {
namespace {

Shape extents_of(const Shape& shape, const std::vector<std::size_t>& axes) {
  Shape extents;
  for (const std::size_t axis : axes) extents.push_back(shape[axis]);
  return extents;
}

/// A run in row-major order is at most two boxes for each axis.
std::vector<Box> boxes_of_run(const Shape& shape, Index first, Index count) {
  const Shape strides = row_major_strides(shape);
  std::vector<Box> boxes;
  while (count > 0) {
    Box box{coordinates_of(first, shape), Shape(shape.size(), 1)};
    for (std::size_t axis = shape.size(); axis-- > 0;) {
      box.count[axis] = std::min(shape[axis] - box.first[axis], count / strides[axis]);
      if (box.count[axis] != shape[axis] || (axis > 0 && count < strides[axis - 1])) break;
    }
    first += size_of(box.count);
    count -= size_of(box.count);
    boxes.push_back(std::move(box));
  }
  return boxes;
}

}  // namespace

Placement Placement::in_order(Shape shape, std::size_t first, std::size_t second) {
  Placement placement{std::move(shape)};
  for (std::size_t axis = 0; axis < placement.shape.size(); ++axis)
    placement.axes[axis < first ? 0 : axis < first + second ? 1 : 2].push_back(axis);
  return placement;
}

Triple Placement::extents() const {
  Triple extents{};
  for (std::size_t i = 0; i < 3; ++i) extents[i] = size_of(extents_of(shape, axes[i]));
  return extents;
}

Shape Placement::strides_from(const Triple& strides) const {
  Shape all(shape.size(), 0);
  for (std::size_t i = 0; i < 3; ++i) {
    const Shape steps = row_major_strides(extents_of(shape, axes[i]));
    for (std::size_t j = 0; j < steps.size(); ++j) all[axes[i][j]] = steps[j] * strides[i];
  }
  return all;
}

std::vector<Box> Placement::boxes_of(const Triple& first, const Triple& count) const {
  std::vector<Box> boxes{{Shape(shape.size(), 0), Shape(shape.size(), 1)}};
  for (std::size_t i = 0; i < 3; ++i) {
    const std::vector<Box> parts = boxes_of_run(extents_of(shape, axes[i]), first[i], count[i]);
    for (Box& box : std::exchange(boxes, {})) {
      for (const Box& part : parts) {
        for (std::size_t j = 0; j < axes[i].size(); ++j) {
          box.first[axes[i][j]] = part.first[j];
          box.count[axes[i][j]] = part.count[j];
        }
        boxes.push_back(box);
      }
    }
  }
  return boxes;
}

}  // namespace miniapp
