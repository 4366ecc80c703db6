#pragma once
// The fast path of `exact`: approximations that know when they are correctly rounded. Their
// `round` gives NaN where they do not. docs/exact.md proves the bounds used here.

#include <cstdint>

#include "samesum/core/accumulators/double_word.hpp"
#include "samesum/core/accumulators/self_checking.hpp"

namespace samesum::accumulators {

/// What a non-zero magnitude is raised by. The bound then covers 2^63 products that underflowed,
/// and computing it cannot underflow.
inline constexpr double underflow_allowance = 0x1p-900;

/// The sum of the terms' magnitudes, times `scale`. That is so large that even 2^63 products too
/// small to show here have a sum that rounds to zero.
template <class V>
struct Magnitude {
  static constexpr Traits traits{.is_certified = true};
  static constexpr double scale = 0x1p64;

  V scaled;

  SAMESUM_INLINE void add(V term) {
    scaled = detail::fma(detail::abs(term), detail::broadcast<V>(scale), scaled);
  }

  SAMESUM_INLINE void add_product(V a, V b) {
    scaled = detail::fma(detail::abs(a), detail::abs(b) * scale, scaled);
  }

  SAMESUM_INLINE void add_first_product(V a, V b) { add_product(a, b); }
};

/// For doubles. `magnitude` bounds the approximation's error.
template <class V>
struct Certified {
  static constexpr Traits traits{.is_certified = true, .has_anchored_leaves = true};

  DoubleWord<V> approximation;
  Magnitude<V> magnitude;

  SAMESUM_INLINE void add(V term) {
    approximation.add(term);
    magnitude.add(term);
  }

  SAMESUM_INLINE void add_product(V a, V b) {
    approximation.add_product(a, b);
    magnitude.add_product(a, b);
  }

  SAMESUM_INLINE void add_first_product(V a, V b) { add_product(a, b); }

  SAMESUM_INLINE void merge(const Certified& other) {
    approximation.merge(other.approximation);
    magnitude.scaled += other.magnitude.scaled;
  }

  /// What the error bound grows with. It is zero only if every term is.
  SAMESUM_INLINE V& error_scale() { return magnitude.scaled; }

  [[nodiscard]] SAMESUM_INLINE V round() const {
    const V reach = magnitude.scaled == 0 ? V{} : bound();
    return if_equal(approximation.sum + (approximation.error - reach),
                    approximation.sum + (approximation.error + reach));
  }

  /// In a form that can be merged with sums from elsewhere.
  [[nodiscard]] SAMESUM_INLINE SelfChecking<V> with_bound() const {
    return {approximation.sum, approximation.error, bound()};
  }

 private:
  [[nodiscard]] SAMESUM_INLINE V bound() const {
    constexpr double scale = Magnitude<V>::scale;
    return detail::multiply(magnitude.scaled + underflow_allowance * scale,
                            detail::broadcast<V>(0x1p-91 / scale));
  }
};

/// For floats, whose products are exact in the doubles V. Each addition errs by at most u times its
/// result, so the squares of the partial sums bound the error.
template <class V>
struct CertifiedFloats {
  static constexpr Traits traits{.is_certified = true};

  V sum;
  V squares;

  SAMESUM_INLINE void add(V term) { advance(sum + term); }
  SAMESUM_INLINE void add_product(V a, V b) { advance(detail::fma(a, b, sum)); }
  SAMESUM_INLINE void add_first_product(V a, V b) { add_product(a, b); }

  /// (x + y)^2 is at most 2 (x^2 + y^2).
  SAMESUM_INLINE void merge(const CertifiedFloats& other) {
    squares = (squares + other.squares) * 2.0;
    advance(sum + other.sum);
  }

  SAMESUM_INLINE V& error_scale() { return squares; }

  [[nodiscard]] SAMESUM_INLINE auto round() const {
    using Floats = detail::Like<float, V>;
    return if_equal(detail::convert<Floats>(sum - bound()), detail::convert<Floats>(sum + bound()));
  }

  [[nodiscard]] SAMESUM_INLINE SelfCheckingFloats<V> with_bound() const {
    return {sum, squares == 0 ? V{} : bound()};
  }

 private:
  /// Halving the bits halves the exponent, and gives the root or up to 7% more. This is 2^-49 of
  /// it.
  [[nodiscard]] SAMESUM_INLINE V bound() const {
    constexpr std::uint64_t offset = std::uint64_t{1023 - 2 * 49} << 51;
    return detail::bit_cast<V>(offset + (detail::bit_cast<detail::Unsigned<V>>(squares) >> 1));
  }

  SAMESUM_INLINE void advance(V next) {
    sum = next;
    squares = detail::fma(next, next, squares);
  }
};

}  // namespace samesum::accumulators
