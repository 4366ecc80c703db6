#pragma once
// The entries of stencils and graphs are often small integers. Their rows tie all the time, which a
// certificate cannot decide. But then a double-word sum is usually exact, and the sizes of the
// elements of x can show that it is. docs/sparse.md has the proof.

#include <algorithm>
#include <cmath>
#include <span>

#include "samesum/core/accumulators/double_word.hpp"
#include "samesum/core/accumulators/self_checking.hpp"

namespace samesum::accumulators {

/// Whether the values are integers below 2^12 in size, times one power of two from 2^-111 to 2^89.
template <Real T>
bool are_small_multiples(std::span<const T> values) {
  double largest = 0;
  for (const double value : values) largest = detail::larger(largest, detail::abs(value));
  if (!(largest >= 0x1p-100 && largest <= 0x1p100)) return false;
  const double shift = std::ldexp(detail::integer_shift, std::ilogb(largest) - 11);
  return std::all_of(values.begin(), values.end(),
                     [&](double value) { return (value + shift) - shift == value; });
}

/// For at most 64 products a x of doubles, whose first factors `are_small_multiples`. It starts
/// with add_first_product. Its `round` gives NaN where it cannot show that it is exact.
template <class V>
struct SmallMultiples {
  static constexpr Traits traits{.is_certified = true};

  DoubleWord<V> total;
  V largest;
  /// Just below the least size of an x that is not zero.
  V least;

  SAMESUM_INLINE void add_first_product(V a, V x) {
    total.add_first_product(a, x);
    least = detail::broadcast<V>(detail::infinity<double>);
    note(x);
  }

  SAMESUM_INLINE void add_product(V a, V x) {
    total.add_product(a, x);
    note(x);
  }

  [[nodiscard]] SAMESUM_INLINE V round() const {
    return is_exact() ? total.round() : detail::broadcast<V>(detail::not_a_number<double>);
  }
  [[nodiscard]] SAMESUM_INLINE SelfChecking<V> with_bound() const {
    return {total.sum, total.error,
            is_exact() ? V{} : detail::broadcast<V>(detail::infinity<double>)};
  }

 private:
  [[nodiscard]] SAMESUM_INLINE auto is_exact() const {
    return least >= detail::larger(largest * 0x1p-27, detail::broadcast<V>(0x1p-900));
  }

  /// The bits just below zero's are a NaN, which `smaller` passes over.
  SAMESUM_INLINE void note(V x) {
    const V size = detail::abs(x);
    largest = detail::larger(size, largest);
    least =
        detail::smaller(detail::bit_cast<V>(detail::bit_cast<detail::Bits<V>>(size) - 1), least);
  }
};

}  // namespace samesum::accumulators
