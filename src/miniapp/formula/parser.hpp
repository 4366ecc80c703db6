#pragma once

#include <cstddef>
#include <string_view>

#include "miniapp/model/formula.hpp"

namespace miniapp::formula {

inline constexpr std::size_t longest = 4000;
inline constexpr int deepest = 100;  // pairs of parentheses

/// Throws InputError, with the character at which the formula goes wrong.
Formula parse(std::string_view text);

/// The value of a formula without x, evaluated in each precision.
Constant parse_constant(std::string_view text);

}  // namespace miniapp::formula
