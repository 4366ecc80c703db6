#pragma once
// erf of a double or a pack of doubles: within 1 ulp, and the same bits on every machine.

#include "samesum/math/exponential.hpp"

namespace samesum::detail {

/// 1 / (i! (2i + 1)): the series of erf(x) / x in -x^2, less its factor 2 / sqrt(pi).
struct ErfSeries {
  static constexpr int terms = 22;
  SAMESUM_INLINE static constexpr double denominator(int i) { return factorial(i) * (2 * i + 1); }
};

/// For x from 0 to 1.25, where the first term left out is below 2^-61.
template <class V>
SAMESUM_INLINE V erf_of_small(V x) {
  const Pair<V> two_over_root_pi = constant<V>(0x1.20dd750429b6dp+0, 0x1.1ae3a914fed80p-56);
  const Pair<V> slope = two_over_root_pi * series<ErfSeries, 4>(-exact_product(x, x));
  return detail::fma(x, slope.hi, multiply(x, slope.lo));
}

/// For x from 1.25 to 6. There erfc(x) is below 0.08, so plain doubles are precise enough for it.
template <class V>
SAMESUM_INLINE V erf_of_large(V x) {
  // exp(x^2) erfc(x) in t = (x - 2) / (x + 2), highest power first. This polynomial interpolates it
  // at the 17 Chebyshev nodes of [-3/13, 1/2], as mpmath's chebyfit finds with 200 bits, and is
  // within 2e-19 before its coefficients are rounded.
  constexpr double coefficients[] = {
      -0x1.8aff659d80ef0p-20, 0x1.020bf5c2b2160p-19,  0x1.e534769e41855p-19,  0x1.60b371a63402ep-20,
      -0x1.d31733a4e16e0p-17, -0x1.cebd42db72720p-16, 0x1.cdbda06854f85p-16,  0x1.6da9b4812bf83p-13,
      0x1.6d5f35f1f67dep-15,  -0x1.016b5d4753456p-10, -0x1.bc25a48999b59p-11, 0x1.ca95ed53ba88bp-8,
      0x1.e9471597a28cap-9,   -0x1.437f0b68c0d1bp-4,  0x1.eeea7dc8a78b4p-3,   -0x1.b57034efd3f72p-2,
      0x1.058671b52c776p-2};
  const V t = (x - 2.0) / (x + 2.0);
  V scaled_erfc{};
  SAMESUM_UNROLL
  for (const double coefficient : coefficients)
    scaled_erfc = detail::fma(scaled_erfc, t, broadcast<V>(coefficient));
  return detail::fma(-scaled_erfc, exp_of_pair(-exact_product(x, x)), broadcast<V>(1));
}

namespace unguarded {

template <class V>
SAMESUM_INLINE V erf(V x) {
  const V size = smaller(broadcast<V>(6), detail::abs(x));  // Past it the result is 1.
  return with_sign_of(x, size < 1.25 ? erf_of_small(size) : erf_of_large(size));
}

}  // namespace unguarded
}  // namespace samesum::detail

namespace samesum::math {

template <class V>
SAMESUM_INLINE V erf(V x) {
  return detail::guarded<detail::unguarded::erf<V>>(x);
}

}  // namespace samesum::math
