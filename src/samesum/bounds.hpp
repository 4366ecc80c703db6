#pragma once
// The guarantees as numbers. docs/modes.md derives them. This header needs no Kokkos.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "samesum/modes.hpp"

namespace samesum {

template <class T>
inline constexpr double unit_roundoff = double{std::numeric_limits<T>::epsilon()} / 2;

/// The distance between neighbouring values of T, from |x| upwards.
template <class T>
double ulp(double x) {
  using Format = std::numeric_limits<T>;
  const double size = std::clamp<double>(std::abs(x), Format::min(), Format::max());
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(size) >> 52 << 52) * Format::epsilon();
}

/// The bound for so many terms, or products, in precision T.
template <class T, SumMode M = Mode>
ErrorBound error_bound(Index terms, bool products, M mode = {}) {
  return with_mode(mode, [&](auto tag) {
    return tag.bound(static_cast<double>(std::max<Index>(terms, 1)), unit_roundoff<T>,
                     products ? std::numeric_limits<T>::denorm_min() : 0);
  });
}

}  // namespace samesum
