#pragma once

#include "samesum/core/accumulators/traits.hpp"
#include "samesum/core/arithmetic.hpp"

namespace samesum::accumulators {

/// Twice the precision: `error` gathers exactly what each rounding of `sum` lost, by Knuth's
/// two-sum. The pair is never renormalised, so `error` may be many ulps of `sum`.
template <class V>
struct DoubleWord {
  static constexpr Traits traits{};

  V sum;
  V error;

  SAMESUM_INLINE void add(V term) {
    const V next = sum + term;
    const V absorbed = next - sum;
    error += detail::add_on_multiplier(lost_from_sum(next, absorbed),
                                       detail::subtract_on_multiplier(term, absorbed));
    sum = next;
  }

  SAMESUM_INLINE void add_product(V a, V b) {
    const V next = sum + detail::multiply(a, b);
    const V absorbed = next - sum;
    // One fma recovers both the product's own rounding and the part that `sum` did not absorb.
    error += detail::add_on_multiplier(lost_from_sum(next, absorbed), detail::fma(a, b, -absorbed));
    sum = next;
  }

  /// With no sum to absorb it, only the product's own rounding is left to correct.
  SAMESUM_INLINE void add_first_product(V a, V b) {
    sum = detail::multiply(a, b);
    error = detail::fma(a, b, -sum);
  }

  SAMESUM_INLINE void merge(const DoubleWord& other) {
    error += other.error;
    add(other.sum);
  }

  [[nodiscard]] SAMESUM_INLINE V round() const { return sum + error; }

 private:
  [[nodiscard]] SAMESUM_INLINE V lost_from_sum(V next, V absorbed) const {
    return sum - detail::subtract_on_multiplier(next, absorbed);
  }
};

}  // namespace samesum::accumulators
