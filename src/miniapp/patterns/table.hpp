#pragma once

#include <array>

#include "miniapp/patterns/basic.hpp"
#include "miniapp/patterns/ill_conditioned.hpp"

namespace miniapp::patterns {

template <class... Patterns>
struct TableOf {
  static constexpr std::array<Info, sizeof...(Patterns)> infos{Patterns::info...};

  SAMESUM_INLINE static double value(int pattern, const Element& element, double parameter) {
    double result = 0;
    static_cast<void>(
        ((pattern-- == 0 ? (result = Patterns::value(element, parameter), true) : false) || ...));
    return result;
  }
};

using Table = TableOf<Normal, Uniform, Zeros, Ones, Constant, Integers, Ternary, OneBit, Sparse,
                      Checkerboard, Sorted, Truncated, Subnormal, Wide, IllConditioned, Spelled>;

}  // namespace miniapp::patterns
