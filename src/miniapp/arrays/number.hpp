#pragma once
// Numbers as programs and people write them: C's forms, hex floats, Fortran's exponents, a
// leading plus, a typographic minus, Inf and NaN.

#include <optional>
#include <string_view>

namespace miniapp::arrays {

/// The nearest double, if all of `text` is a number that does not overflow.
std::optional<double> parse_number(std::string_view text, char decimal_mark = '.');

/// Half a unit of a number's last decimal digit, rounded up. Zero for hex floats, Inf and NaN.
double half_unit_of(std::string_view text);

}  // namespace miniapp::arrays
