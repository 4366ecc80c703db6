#pragma once
// The fast path of `exact`: an approximation that knows when it is correctly rounded.
// docs/exact.md proves the bounds used here.

#include "samesum/accumulators/double_word.hpp"
#include "samesum/accumulators/plain.hpp"

namespace samesum::accumulators {

/// What a non-zero magnitude is raised by for doubles. The bound then covers 2^63 products
/// that underflowed, and computing it cannot underflow.
inline constexpr double underflow_allowance = 0x1p-900;

/// The sum of the terms' magnitudes, times `scale`. For doubles that is so large that even 2^63
/// products too small to show here have a sum that rounds to zero.
template <class V, bool ForFloats>
struct Magnitude {
  static constexpr double scale = ForFloats ? 1 : 0x1p64;

  V scaled;

  SAMESUM_INLINE void add(V term) {
    if constexpr (ForFloats) {
      scaled = detail::add_on_multiplier(scaled, detail::abs(term));
    } else {
      scaled = detail::fma(detail::abs(term), detail::broadcast<V>(scale), scaled);
    }
  }

  SAMESUM_INLINE void add_product(V a, V b) {
    scaled = detail::fma(detail::abs(a), detail::abs(b) * scale, scaled);
  }
};

/// `magnitude` bounds the approximation's error.
template <class Approximation>
struct Certified {
  using V = decltype(Approximation::sum);
  static constexpr bool for_floats = std::is_same_v<Approximation, Plain<V>>;
  using Size = Magnitude<V, for_floats>;

  Approximation approximation;
  Size magnitude;

  SAMESUM_INLINE void add(V term) {
    approximation.add(term);
    magnitude.add(term);
  }

  SAMESUM_INLINE void add_product(V a, V b) {
    approximation.add_product(a, b);
    magnitude.add_product(a, b);
  }

  SAMESUM_INLINE void merge(const Certified& other) {
    approximation.merge(other.approximation);
    magnitude.scaled += other.magnitude.scaled;
  }

  /// The correctly rounded sum, or NaN where the two ends of the error interval round apart.
  [[nodiscard]] SAMESUM_INLINE auto round() const {
    if constexpr (for_floats) {
      using Floats = detail::Like<float, V>;
      const V bound = detail::multiply(magnitude.scaled, detail::broadcast<V>(0x1p-45));
      return if_equal(detail::convert<Floats>(approximation.sum - bound),
                      detail::convert<Floats>(approximation.sum + bound));
    } else {
      const V allowed =
          magnitude.scaled == 0 ? V{} : magnitude.scaled + underflow_allowance * Size::scale;
      const V bound = detail::multiply(allowed, detail::broadcast<V>(0x1p-91 / Size::scale));
      return if_equal(approximation.sum + (approximation.error - bound),
                      approximation.sum + (approximation.error + bound));
    }
  }

 private:
  template <class W>
  SAMESUM_INLINE static W if_equal(W lower, W upper) {
    return lower == upper ? lower : detail::broadcast<W>(detail::not_a_number<detail::Scalar<W>>);
  }
};

}  // namespace samesum::accumulators
