#pragma once

#include <array>

#include "miniapp/patterns/basic.hpp"
#include "miniapp/patterns/ill_conditioned.hpp"

namespace miniapp::patterns {

template <class... Patterns>
struct TableOf {
  static constexpr std::array<Info, sizeof...(Patterns)> infos{Patterns::info...};

  /// Calls use(pattern) with the one at that place.
  template <class Use>
  SAMESUM_INLINE static void with(int place, const Use& use) {
    static_cast<void>(((place-- == 0 ? (use(Patterns{}), true) : false) || ...));
  }
};

using Table = TableOf<Normal, Uniform, Zeros, Ones, Constant, Integers, Ternary, OneBit, Sparse,
                      Checkerboard, Sorted, Truncated, Subnormal, Wide, IllConditioned, Spelled>;

}  // namespace miniapp::patterns
