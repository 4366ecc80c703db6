#pragma once

#include "samesum/detail/arithmetic.hpp"

namespace samesum::accumulators {

/// One rounding for each term: products are fused.
template <class V>
struct Plain {
  V sum;

  SAMESUM_INLINE void add(V term) { sum += term; }
  SAMESUM_INLINE void add_product(V a, V b) { sum = detail::fma(a, b, sum); }
  SAMESUM_INLINE void merge(const Plain& other) { sum += other.sum; }
  [[nodiscard]] SAMESUM_INLINE V round() const { return sum; }
};

}  // namespace samesum::accumulators
