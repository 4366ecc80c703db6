#pragma once

#include "samesum/core/accumulators/traits.hpp"
#include "samesum/core/arithmetic.hpp"

namespace samesum::accumulators {

/// `sum += term`, with each product rounded first.
template <class V>
struct Naive {
  static constexpr Traits traits{.is_sequential = true};

  V sum;

  SAMESUM_INLINE void add(V term) { sum += term; }
  SAMESUM_INLINE void add_product(V a, V b) { sum += detail::multiply(a, b); }
  SAMESUM_INLINE void add_first_product(V a, V b) { add_product(a, b); }
  SAMESUM_INLINE void merge(const Naive& other) { sum += other.sum; }
  [[nodiscard]] SAMESUM_INLINE V round() const { return sum; }
};

}  // namespace samesum::accumulators
