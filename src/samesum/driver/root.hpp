#pragma once
// The square root of a sum of squares, rounded once.

#include "samesum/core/accumulators/long_accumulator.hpp"
#include "samesum/core/accumulators/self_checking.hpp"

namespace samesum::detail {

/// NaN where the sum is not known well enough, or is near an end of the range.
template <Real T>
T rounded_root(const accumulators::SelfChecking<double>& squares) {
  double upper = squares.sum;
  const double lower = accumulators::lost_in_adding(upper, squares.error);
  if (upper == 0 && squares.residue == 0) return 0;
  if (!(upper > 0x1p-800 && squares.residue < upper * 0x1p-30)) return not_a_number<T>;
  // One step of Newton's method leaves less than 2^-103 of the root. A residue r moves it by at
  // most r / root.
  const double root = detail::sqrt(upper);
  const double step = (detail::fma(-root, root, upper) + lower) / (root + root);
  const double residue = squares.residue / root + root * 0x1p-100;
  if constexpr (std::is_same_v<T, float>) {
    return accumulators::SelfCheckingFloats<double>{root, residue + detail::abs(step)}.round();
  } else {
    return accumulators::SelfChecking<double>{root, step, residue}.round();
  }
}

/// Finds the root's bits by bisection, since the sum may lie far outside the range of T.
template <Real T>
T rounded_root(const accumulators::LongAccumulator& squares) {
  if (!squares.is_finite()) return accumulators::LongAccumulator(squares).take<T>();
  // Four times the sum, less the square of twice the midpoint between a number and the next.
  const auto rounds_past = [&](Bits<T> bits) {
    const double low = bit_cast<T>(bits);
    const T next = bit_cast<T>(bits + 1);
    const double gap = next < infinity<T> ? next - low : low - bit_cast<T>(bits - 1);
    accumulators::LongAccumulator excess = squares;
    excess.add_product(-low, low);
    excess.add_product(-low, gap);
    for (int doubling = 0; doubling < 2; ++doubling)
      excess.merge(accumulators::LongAccumulator(excess));
    excess.add_product(-gap, gap);
    const int sign = excess.sign();
    return sign > 0 || (sign == 0 && bits % 2 == 1);
  };
  Bits<T> least = 0;
  for (auto most = bit_cast<Bits<T>>(T{infinity<T>}); least < most;) {
    const Bits<T> middle = least + (most - least) / 2;
    if (rounds_past(middle)) {
      least = middle + 1;
    } else {
      most = middle;
    }
  }
  return bit_cast<T>(least);
}

}  // namespace samesum::detail
