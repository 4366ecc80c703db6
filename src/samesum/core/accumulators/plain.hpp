#pragma once

#include "samesum/core/accumulators/traits.hpp"
#include "samesum/core/arithmetic.hpp"

namespace samesum::accumulators {

/// One rounding for each term: products are fused.
template <class V>
struct Plain {
  static constexpr Traits traits{};

  V sum;

  SAMESUM_INLINE void add(V term) { sum += term; }
  SAMESUM_INLINE void add_product(V a, V b) { sum = detail::fma(a, b, sum); }
  SAMESUM_INLINE void add_first_product(V a, V b) { add_product(a, b); }
  SAMESUM_INLINE void merge(const Plain& other) { sum += other.sum; }
  [[nodiscard]] SAMESUM_INLINE V round() const { return sum; }
};

}  // namespace samesum::accumulators
