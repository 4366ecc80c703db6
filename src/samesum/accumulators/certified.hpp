#pragma once
// The fast path of `exact`: an approximation that knows when it is correctly rounded.
// docs/exact.md proves the bounds used here.

#include "samesum/accumulators/double_word.hpp"
#include "samesum/accumulators/plain.hpp"

namespace samesum::accumulators {

/// What a non-zero `magnitude` is raised by for doubles. The bound then covers 2^63 products
/// that underflowed, and computing it cannot underflow.
inline constexpr double underflow_allowance = 0x1p-900;

/// `magnitude` bounds the sum of the terms' magnitudes, and so the approximation's error. It is
/// zero only if every term is.
template <class Approximation>
struct Certified {
  using V = decltype(Approximation::sum);

  Approximation approximation;
  V magnitude;

  SAMESUM_INLINE void add(V term) {
    approximation.add(term);
    magnitude = detail::add_on_multiplier(magnitude, detail::abs(term));
  }

  SAMESUM_INLINE void add_product(V a, V b) {
    if constexpr (for_floats) {
      approximation.add_product(a, b);
      magnitude = detail::fma(detail::abs(a), detail::abs(b), magnitude);
    } else {
      approximation.add_product(a, b);
      // One OR makes the product negative and, should it have underflowed, non-zero. Setting the
      // exponent's lowest bit at worst doubles it.
      using Bits = detail::Bits<V>;
      const auto sign_and_exponent_bit = detail::bit_cast<std::int64_t>(-0x1p-1022);
      const Bits size = detail::bit_cast<Bits>(detail::multiply(a, b)) | sign_and_exponent_bit;
      magnitude = detail::subtract_on_multiplier(magnitude, detail::bit_cast<V>(size));
    }
  }

  SAMESUM_INLINE void merge(const Certified& other) {
    approximation.merge(other.approximation);
    magnitude += other.magnitude;
  }

  /// The correctly rounded sum, or NaN where the two ends of the error interval round apart.
  [[nodiscard]] SAMESUM_INLINE auto round() const {
    if constexpr (for_floats) {
      using Floats = detail::Like<float, V>;
      const V bound = detail::multiply(magnitude, detail::broadcast<V>(0x1p-45));
      return if_equal(detail::convert<Floats>(approximation.sum - bound),
                      detail::convert<Floats>(approximation.sum + bound));
    } else {
      const V allowed = magnitude == 0 ? magnitude : magnitude + underflow_allowance;
      const V bound = detail::multiply(allowed, detail::broadcast<V>(0x1p-91));
      return if_equal(approximation.sum + (approximation.error - bound),
                      approximation.sum + (approximation.error + bound));
    }
  }

 private:
  static constexpr bool for_floats = std::is_same_v<Approximation, Plain<V>>;

  template <class W>
  SAMESUM_INLINE static W if_equal(W lower, W upper) {
    return lower == upper ? lower : detail::broadcast<W>(detail::not_a_number<detail::Scalar<W>>);
  }
};

}  // namespace samesum::accumulators
