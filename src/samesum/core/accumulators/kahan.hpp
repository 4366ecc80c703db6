#pragma once

#include "samesum/core/accumulators/double_word.hpp"

namespace samesum::accumulators {

/// Compensated summation with Kahan's correction, (sum - next) + term. The corrections are
/// gathered apart rather than fed into the next term. That takes the same four operations and
/// is no less accurate, but each step waits for one of them instead of all four.
template <class V>
struct Kahan {
  static constexpr Traits traits{};

  V sum;
  V error;

  SAMESUM_INLINE void add(V term) {
    const V next = sum + term;
    error += detail::add_on_multiplier(detail::subtract_on_multiplier(sum, next), term);
    sum = next;
  }

  SAMESUM_INLINE void add_product(V a, V b) {
    const V next = detail::fma(a, b, sum);
    error += detail::fma(a, b, sum - next);
    sum = next;
  }

  SAMESUM_INLINE void add_first_product(V a, V b) {
    DoubleWord<V> product;
    product.add_first_product(a, b);
    *this = {product.sum, product.error};
  }

  /// Partial sums are of like size, where Kahan's correction is inexact; two-sum never is.
  SAMESUM_INLINE void merge(const Kahan& other) {
    DoubleWord<V> both{sum, error};
    both.merge({other.sum, other.error});
    *this = {both.sum, both.error};
  }

  [[nodiscard]] SAMESUM_INLINE V round() const { return sum + error; }
};

}  // namespace samesum::accumulators
