#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "miniapp/judge/causes.hpp"
#include "miniapp/model/record.hpp"

namespace miniapp::judge {
namespace {

/// Counts through `shape` in row-major order, and gives each element's offset under `strides`.
Index offset_of(Index count, const Shape& shape, const Shape& strides) {
  Index offset = 0;
  for (std::size_t axis = shape.size(); axis-- > 0; count /= shape[axis])
    offset += count % shape[axis] * strides[axis];
  return offset;
}

Shape reversed(const Shape& shape) { return {shape.rbegin(), shape.rend()}; }

/// The element that comes at `count` in column-major order.
Index in_column_major(Index count, const Shape& shape) {
  return offset_of(count, reversed(shape), reversed(row_major_strides(shape)));
}

template <class Place, class Output>
bool all_fit(const Inquiry& q, const Place& place, const Output& output) {
  for (Index i = 0; i < q.size(); ++i) {
    if (!q.scales.is_near(place(i), q.evidence.exact.value(output(i)),
                          q.evidence.magnitude.value(output(i))))
      return false;
  }
  return true;
}

/// Whether the elements that `in_part` picks are nearly all bad, and if so what they hold.
template <class InPart>
std::string describe_part(const Inquiry& q, const InPart& in_part) {
  Index size = 0;
  Index bad = 0;
  Index same = 0;
  double first = 0;
  for (Index i = 0; i < q.size(); ++i) {
    if (!in_part(i)) continue;
    if (size++ == 0) first = q.value(i);
    bad += q.is_bad(i) ? 1 : 0;
    same += q.value(i) == first || (std::isnan(first) && std::isnan(q.value(i))) ? 1 : 0;
  }
  const auto all_bad = std::count_if(q.verdicts.begin(), q.verdicts.end(),
                                     [](Verdict v) { return v >= Verdict::suspicious; });
  if (size == 0 || size == q.size() || bad < all_bad) return {};
  if (same == size && (size > 1 || first == 0))
    return fmt::format(
        "is {}, so it was probably never written, as when a launch or a loop is too small",
        shortest(first));
  return 10 * bad >= 9 * size ? "is wrong, as when a launch or a loop is too small" : "";
}

}  // namespace

std::string find_permutation(const Inquiry& q) {
  const Shape shape = without_unit_axes(q.evidence.problem.result_shape());
  const Shape strides = row_major_strides(shape);
  const auto itself = [](Index i) { return i; };
  Shape axes(shape.size());
  std::iota(axes.begin(), axes.end(), 0);
  while (std::next_permutation(axes.begin(), axes.end())) {
    Shape turned;
    Shape turned_strides;
    for (const Index axis : axes) {
      turned.push_back(shape[static_cast<std::size_t>(axis)]);
      turned_strides.push_back(strides[static_cast<std::size_t>(axis)]);
    }
    if (!all_fit(q, itself, [&](Index i) { return offset_of(i, turned, turned_strides); }))
      continue;
    if (shape.size() > 2)
      return fmt::format("it is the right result with its axes permuted to the order {}",
                         coordinates_text(axes));
    return q.claim.shape == turned ? "it is the right result transposed, as when row-major and "
                                     "column-major are confused"
                                   : "it is the right result in column-major order (transposed in "
                                     "memory), read as row-major";
  }
  if (q.claim.shape.size() > 1 &&
      all_fit(
          q, [&](Index i) { return in_column_major(i, q.claim.shape); }, itself)) {
    return "it is the right result in row-major order, read as column-major";
  }
  return {};
}

std::string find_unwritten_part(const Inquiry& q) {
  const Shape shape = q.evidence.problem.result_shape();
  if (q.size() < 2) return {};
  Index first = 0;
  while (first < q.size() && !q.is_bad(first)) ++first;
  if (const std::string what = describe_part(q, [&](Index i) { return i >= first; });
      !what.empty()) {
    return fmt::format("everything from index {}{} onward {}", first,
                       shape.size() > 1
                           ? ", which is " + coordinates_text(coordinates_of(first, shape)) + ","
                           : "",
                       what);
  }
  if (shape.size() > 1) {
    const Shape backward_strides = reversed(row_major_strides(reversed(shape)));
    Index count = 0;
    while (count < q.size() && !q.is_bad(in_column_major(count, shape))) ++count;
    if (const std::string what = describe_part(
            q, [&](Index i) { return offset_of(i, shape, backward_strides) >= count; });
        !what.empty()) {
      return fmt::format(
          "everything from index {} onward in column-major order, which is {}, {}", count,
          coordinates_text(coordinates_of(in_column_major(count, shape), shape)), what);
    }
    // A grid of blocks that is too small leaves a good corner.
    const Shape strides = row_major_strides(shape);
    Shape corner(shape.size(), 0);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      while (corner[axis] < shape[axis] && !q.is_bad(corner[axis] * strides[axis])) ++corner[axis];
    }
    const auto is_outside = [&](Index i) {
      for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (i / strides[axis] % shape[axis] >= corner[axis]) return true;
      }
      return false;
    };
    if (const std::string what = describe_part(q, is_outside); !what.empty())
      return fmt::format("everything outside the leading {} {}", to_string(corner), what);
  }
  if (std::all_of(q.claim.values.begin(), q.claim.values.end(),
                  [&](double x) { return x == q.value(0); })) {
    return fmt::format("every element is {}, so it was probably never written",
                       shortest(q.value(0)));
  }
  return {};
}

std::string find_first_nan(const Inquiry& q) {
  Index first = -1;
  Index count = 0;
  for (Index i = 0; i < q.size(); ++i) {
    if (std::isnan(q.value(i)) && q.is_bad(i) && count++ == 0) first = i;
  }
  if (count == 0) return {};
  if (q.size() == 1) return "it is NaN, and the exact result is not";
  return fmt::format("the first NaN is at {}, of {} in all",
                     coordinates_text(coordinates_of(first, q.evidence.problem.result_shape())),
                     count);
}

}  // namespace miniapp::judge
