#pragma once
// Sums that measure their own error. Where that is zero they are the true sum, so unlike a
// certificate they can decide a tie or an exact zero. Their `round` gives NaN where they cannot
// decide. They merge in any order. docs/exact.md proves them.

#include "samesum/core/accumulators/traits.hpp"
#include "samesum/core/arithmetic.hpp"

namespace samesum::accumulators {

/// The rounding of everything between two ends, or NaN if they round apart.
template <class V>
SAMESUM_INLINE V if_equal(V lower, V upper) {
  return lower == upper ? lower : detail::broadcast<V>(detail::not_a_number<detail::Scalar<V>>);
}

/// Adds a term to `sum`, and returns exactly what the rounding lost. This is Knuth's two-sum.
template <class V>
SAMESUM_INLINE V lost_in_adding(V& sum, V term) {
  const V before = sum;
  sum = before + term;
  const V absorbed = sum - before;
  return detail::add_on_multiplier(before - detail::subtract_on_multiplier(sum, absorbed),
                                   detail::subtract_on_multiplier(term, absorbed));
}

/// How far to go on each side of `last_word` to be sure of passing the true value. The residue's
/// own roundings, and that of taking this step, are allowed for.
template <class V>
SAMESUM_INLINE V reach_of(V residue, V last_word) {
  return residue == 0 ? V{}
                      : (residue + residue) +
                            detail::multiply(detail::abs(last_word), detail::broadcast<V>(0x1p-52));
}

/// For doubles. The true sum is within `residue` of sum + error.
template <class V>
struct SelfChecking {
  static constexpr Traits traits{.is_certified = true};

  V sum;
  V error;
  V residue;

  SAMESUM_INLINE static SelfChecking unknown() { return {0, 0, detail::infinity<double>}; }

  SAMESUM_INLINE void add(V term) {
    residue += detail::abs(lost_in_adding(error, lost_in_adding(sum, term)));
  }

  SAMESUM_INLINE void add_product(V a, V b) {
    SelfChecking product;
    product.add_first_product(a, b);
    merge(product);
  }

  /// A tiny product's own error may underflow. It is then less than the smaller factor, which is
  /// zero if the product truly is.
  SAMESUM_INLINE void add_first_product(V a, V b) {
    sum = detail::multiply(a, b);
    error = detail::fma(a, b, -sum);
    residue = detail::abs(sum) < 0x1p-960 ? detail::smaller(detail::abs(a), detail::abs(b)) : V{};
  }

  SAMESUM_INLINE void merge(const SelfChecking& other) {
    V lost = lost_in_adding(sum, other.sum);
    const V first = detail::abs(lost_in_adding(lost, other.error));
    const V second = detail::abs(lost_in_adding(error, lost));
    residue += detail::add_on_multiplier(first + other.residue, second);
  }

  [[nodiscard]] SAMESUM_INLINE V round() const {
    V upper = sum;
    const V lower = lost_in_adding(upper, error);
    const V reach = reach_of(residue, lower);
    return if_equal(upper + (lower - reach), upper + (lower + reach));
  }

  [[nodiscard]] SAMESUM_INLINE SelfChecking<V> widened() const { return *this; }
};

/// For floats, whose products are exact in the doubles V. One word then has 29 bits to spare.
template <class V>
struct SelfCheckingFloats {
  static constexpr Traits traits{.is_certified = true};

  V sum;
  V residue;

  SAMESUM_INLINE static SelfCheckingFloats unknown() { return {0, detail::infinity<double>}; }

  SAMESUM_INLINE void add(V term) { residue += detail::abs(lost_in_adding(sum, term)); }
  SAMESUM_INLINE void add_product(V a, V b) { add(detail::multiply(a, b)); }
  SAMESUM_INLINE void add_first_product(V a, V b) { *this = {detail::multiply(a, b), V{}}; }

  SAMESUM_INLINE void merge(const SelfCheckingFloats& other) {
    residue += other.residue;
    add(other.sum);
  }

  [[nodiscard]] SAMESUM_INLINE auto round() const {
    using Floats = detail::Like<float, V>;
    const V reach = reach_of(residue, sum);
    return if_equal(detail::convert<Floats>(sum - reach), detail::convert<Floats>(sum + reach));
  }

  [[nodiscard]] SAMESUM_INLINE SelfChecking<V> widened() const { return {sum, V{}, residue}; }
};

}  // namespace samesum::accumulators
