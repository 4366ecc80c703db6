#pragma once
// The guarantees as numbers. docs/modes.md derives them. This header needs no Kokkos.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace samesum {

struct Naive;
struct Pairwise;
struct Kahan;
struct Doubled;

template <class T>
inline constexpr double unit_roundoff = double{std::numeric_limits<T>::epsilon()} / 2;

/// The distance between neighbouring values of T, from |x| upwards.
template <class T>
double ulp(double x) {
  using Format = std::numeric_limits<T>;
  const double size = std::clamp<double>(std::abs(x), Format::min(), Format::max());
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(size) >> 52 << 52) * Format::epsilon();
}

/// A limit on the distance from a result to the true sum, as a sum of three parts.
struct ErrorBound {
  double of_magnitude = 0;  // times the sum of the terms' magnitudes
  double of_sum = 0;        // times the size of the true sum
  double absolute = 0;

  /// The last factor covers the roundings in computing a bound.
  double operator()(double magnitude, double sum) const {
    return ((of_magnitude > 0 ? of_magnitude * magnitude : 0) + of_sum * std::abs(sum) + absolute) *
           (1 + 0x1p-48);
  }
};

/// The bound for so many terms, or products, in precision T. Naive's holds for any order of
/// additions, with or without fused multiply-adds, so long as nothing overflows.
template <class T, class Mode>
ErrorBound error_bound(std::int64_t terms, bool products) {
  constexpr double u = unit_roundoff<T>;
  const auto n = static_cast<double>(std::max<std::int64_t>(terms, 1));
  const double underflow = products ? std::numeric_limits<T>::denorm_min() : 0;
  if constexpr (std::is_same_v<Mode, Naive>) return {n * u, 0, n * underflow};
  if constexpr (std::is_same_v<Mode, Pairwise>) return {(66 + std::log2(n)) * u, 0, n * underflow};
  if constexpr (std::is_same_v<Mode, Kahan>) return {4 * u, 0, n * underflow};
  if constexpr (std::is_same_v<Mode, Doubled>) return {0x1p14 * u * u, u, n * underflow};
  return {0, u, underflow};
}

}  // namespace samesum
