#pragma once
// A field's axes: making them fewer, and naming them in messages.

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "samesum/core/terms.hpp"

namespace samesum::detail {

inline bool follows(const Axis& outer, const Axis& inner) {
  return outer.stride.value == inner.extent * inner.stride.value &&
         outer.stride.weight == inner.extent * inner.stride.weight &&
         outer.stride.mask == inner.extent * inner.stride.mask;
}

template <Real T>
void reverse(FieldTerms<T>& field, Axis& axis) {
  Offsets last;
  last.advance(axis.extent - 1, axis.stride);
  field.values += last.value;
  field.weights += last.weight;
  field.mask += last.mask;
  axis.stride = {-axis.stride.value, -axis.stride.weight, -axis.stride.mask};
}

/// The same terms on the fewest axes, and at least one. Where their order is free, it becomes that
/// of the values in memory.
template <Real T>
void simplify(FieldTerms<T>& field, bool may_reorder) {
  Axis* const axes = field.axes;
  const Index size = field.size();
  Axis* const end =
      std::remove_if(axes, axes + field.rank, [](const Axis& a) { return a.extent == 1; });
  if (may_reorder && size > 0) {
    for (Axis& axis : std::span(axes, end)) {
      if (axis.stride.value < 0) reverse(field, axis);
    }
    std::sort(axes, end,
              [](const Axis& a, const Axis& b) { return a.stride.value > b.stride.value; });
  }
  field.rank = 0;
  for (const Axis* next = axes; next != end && size > 0; ++next) {
    if (field.rank > 0 && follows(axes[field.rank - 1], *next)) {
      axes[field.rank - 1] = {axes[field.rank - 1].extent * next->extent, next->stride};
    } else {
      axes[field.rank++] = *next;
    }
  }
  if (field.rank == 0) axes[field.rank++] = {size, {1, 1, field.mask_bytes}};
}

/// The field must outlive the terms.
template <Real T>
Terms<T> terms_of(const FieldTerms<T>& field) {
  const int factors = field.has_weights ? 2 : 1;
  if (field.rank > 1 || field.mask != nullptr) return {.factors = factors, .field = &field};
  return {factors,
          {field.values, field.weights},
          {field.axes[0].stride.value, field.axes[0].stride.weight}};
}

inline std::string shape_text(std::span<const Index> extents) {
  std::string text;
  for (const Index extent : extents) text += (text.empty() ? "" : " x ") + std::to_string(extent);
  return text.empty() ? "a scalar" : text;
}

template <Real T>
std::string shape_text(const FieldTerms<T>& field) {
  std::vector<Index> extents;
  for (const Axis& axis : std::span(field.axes, field.axes + field.rank))
    extents.push_back(axis.extent);
  return shape_text(extents);
}

}  // namespace samesum::detail
