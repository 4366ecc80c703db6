#include "miniapp/judge/layout.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "miniapp/model/record.hpp"

namespace miniapp::judge::layout {
namespace {

/// Counts through `shape` in row-major order, and gives each element's offset under `strides`.
Index offset_of(Index count, const Shape& shape, const Shape& strides) {
  Index offset = 0;
  for (std::size_t axis = shape.size(); axis-- > 0; count /= shape[axis])
    offset += count % shape[axis] * strides[axis];
  return offset;
}

Shape reversed(const Shape& shape) { return {shape.rbegin(), shape.rend()}; }

/// Maps a count in column-major order to the element that comes there.
auto column_major_order(const Shape& shape) {
  return [backward = reversed(shape), strides = reversed(row_major_strides(shape))](Index count) {
    return offset_of(count, backward, strides);
  };
}

/// The first index below `size` for which `holds`, or `size`.
template <class Predicate>
Index first_where(Index size, const Predicate& holds) {
  Index i = 0;
  while (i < size && !holds(i)) ++i;
  return i;
}

/// Whether the elements that `in_part` picks are nearly all bad, and no others are; and if so what
/// they hold.
template <class InPart>
std::string describe_part(const Mismatches& array, const InPart& in_part) {
  Index size = 0;
  Index bad = 0;
  Index same = 0;
  double first = 0;
  for (Index i = 0; i < std::ssize(array.values); ++i) {
    if (!in_part(i)) {
      if (array.is_bad(i)) return {};
      continue;
    }
    const double value = array.values[static_cast<std::size_t>(i)];
    if (size++ == 0) first = value;
    bad += array.is_bad(i) ? 1 : 0;
    same += value == first || (std::isnan(first) && std::isnan(value)) ? 1 : 0;
  }
  if (size == 0 || size == std::ssize(array.values)) return {};
  if (same == size && (size > 1 || first == 0))
    return fmt::format(
        "is {}, so it was probably never written, as when a launch or a loop is too small",
        shortest(first));
  // A few elements may be the only good ones, or the only bad ones, by chance.
  const bool is_telling = std::min(size, std::ssize(array.values) - size) >= 4;
  return is_telling && 10 * bad >= 9 * size ? "is wrong, as when a launch or a loop is too small"
                                            : "";
}

std::string find_row_major_tail(const Mismatches& array) {
  const Index first = first_where(std::ssize(array.values), array.is_bad);
  const std::string what = describe_part(array, [&](Index i) { return i >= first; });
  if (what.empty()) return {};
  const std::string at = coordinates_text(coordinates_of(first, array.shape));
  return fmt::format("everything from index {}{} onward {}", first,
                     array.shape.size() > 1 ? ", which is " + at + "," : "", what);
}

std::string find_column_major_tail(const Mismatches& array) {
  const auto element_at = column_major_order(array.shape);
  const auto count_of = column_major_order(reversed(array.shape));
  const Index first = first_where(std::ssize(array.values),
                                  [&](Index count) { return array.is_bad(element_at(count)); });
  const std::string what = describe_part(array, [&](Index i) { return count_of(i) >= first; });
  if (what.empty()) return {};
  return fmt::format("everything from index {} onward in column-major order, which is {}, {}",
                     first, coordinates_text(coordinates_of(element_at(first), array.shape)), what);
}

/// A grid of blocks that is too small leaves a good corner.
std::string find_good_corner(const Mismatches& array) {
  const Shape& shape = array.shape;
  const Shape strides = row_major_strides(shape);
  Shape corner;
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    corner.push_back(
        first_where(shape[axis], [&](Index i) { return array.is_bad(i * strides[axis]); }));
  const std::string what = describe_part(array, [&](Index i) {
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (i / strides[axis] % shape[axis] >= corner[axis]) return true;
    }
    return false;
  });
  if (what.empty()) return {};
  return fmt::format("everything outside the leading {} {}", to_string(corner), what);
}

}  // namespace

std::string find_permutation(const Shape& expected, const Shape& held, const Fits& fits,
                             std::string_view original) {
  constexpr std::size_t most_axes = 6;  // The orders of more are too many to try.
  const Index size = size_of(expected);
  const auto always = [&](const auto& holds) {
    return first_where(size, std::not_fn(holds)) == size;
  };
  const Shape strides = row_major_strides(expected);
  Shape axes(expected.size());
  std::iota(axes.begin(), axes.end(), 0);
  while (axes.size() <= most_axes && std::next_permutation(axes.begin(), axes.end())) {
    Shape turned;
    Shape turned_strides;
    for (const Index axis : axes) {
      turned.push_back(expected[static_cast<std::size_t>(axis)]);
      turned_strides.push_back(strides[static_cast<std::size_t>(axis)]);
    }
    if (!always([&](Index i) { return fits(i, offset_of(i, turned, turned_strides)); })) continue;
    if (axes.size() > 2)
      return fmt::format("it is {} with its axes permuted to the order {}", original,
                         coordinates_text(axes));
    return fmt::format("it is {} {}", original,
                       held == turned
                           ? "transposed, as when row-major and column-major are confused"
                           : "in column-major order (transposed in memory), read as row-major");
  }
  const auto element_at = column_major_order(held);
  if (held.size() > 1 && always([&](Index i) { return fits(element_at(i), i); }))
    return fmt::format("it is {} in row-major order, read as column-major", original);
  return {};
}

std::string find_unwritten_part(const Mismatches& array) {
  if (array.values.size() < 2) return {};
  std::string cause = find_row_major_tail(array);
  if (cause.empty() && array.shape.size() > 1) cause = find_column_major_tail(array);
  if (cause.empty() && array.shape.size() > 1) cause = find_good_corner(array);
  const double first = array.values[0];
  if (cause.empty() && std::ranges::all_of(array.values, [&](double x) { return x == first; }))
    return fmt::format("every element is {}, so it was probably never written", shortest(first));
  return cause;
}

std::string find_first_nan(const Mismatches& array) {
  Index first = -1;
  Index count = 0;
  for (Index i = 0; i < std::ssize(array.values); ++i) {
    if (std::isnan(array.values[static_cast<std::size_t>(i)]) && array.is_bad(i) && count++ == 0)
      first = i;
  }
  if (count == 0) return {};
  return fmt::format("the first NaN is at {}, of {} in all",
                     coordinates_text(coordinates_of(first, array.shape)), count);
}

}  // namespace miniapp::judge::layout
