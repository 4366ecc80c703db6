#pragma once
// Causes that show in where an array departs from the one that was expected, whatever made either.
// Each function words its cause, or returns nothing. Elements are counted in row-major order.

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "miniapp/model/shape.hpp"

namespace miniapp::judge::layout {

/// Whether the array's element `place` may be the expected array's element `index`.
using Fits = std::function<bool(Index place, Index index)>;

/// The array, of shape `held`, is the expected one with its elements in another order. Neither
/// shape has axes of one element. `original` is what the text calls the expected array.
std::string find_permutation(const Shape& expected, const Shape& held, const Fits& fits,
                             std::string_view original);

/// An array's values, laid over the expected shape.
struct Mismatches {
  Shape shape;
  std::span<const double> values;
  std::function<bool(Index)> is_bad;
};

/// The bad elements fill a tail, or all but a corner.
std::string find_unwritten_part(const Mismatches& array);

/// Where the first bad element that is NaN lies. The shape must have an axis.
std::string find_first_nan(const Mismatches& array);

}  // namespace miniapp::judge::layout
