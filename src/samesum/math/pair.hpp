#pragma once
// Double-double arithmetic and power series, for the elementary functions. V is double or a pack.

#include <cstdint>

#include "samesum/core/arithmetic.hpp"

namespace samesum::detail {

/// The number hi + lo.
template <class V>
struct Pair {
  V hi;
  V lo;
};

template <class V>
SAMESUM_INLINE Pair<V> constant(double hi, double lo = 0) {
  return {broadcast<V>(hi), broadcast<V>(lo)};
}

template <class Mask, class V>
SAMESUM_INLINE Pair<V> select(Mask mask, Pair<V> yes, Pair<V> no) {
  return {mask ? yes.hi : no.hi, mask ? yes.lo : no.lo};
}

template <class V>
SAMESUM_INLINE Pair<V> exact_sum(V a, V b) {
  const V sum = a + b;
  const V absorbed = sum - a;
  return {sum, (a - (sum - absorbed)) + (b - absorbed)};
}

template <class V>
SAMESUM_INLINE Pair<V> exact_product(V a, V b) {
  const V product = multiply(a, b);
  return {product, detail::fma(a, b, -product)};
}

/// Makes hi the rounded value, given that lo is the smaller.
template <class V>
SAMESUM_INLINE Pair<V> normalised(Pair<V> x) {
  const V sum = x.hi + x.lo;
  return {sum, (x.hi - sum) + x.lo};
}

template <class V>
SAMESUM_INLINE Pair<V> operator-(Pair<V> x) {
  return {-x.hi, -x.lo};
}

template <class V>
SAMESUM_INLINE Pair<V> operator+(Pair<V> a, Pair<V> b) {
  const Pair<V> sum = exact_sum(a.hi, b.hi);
  return normalised<V>({sum.hi, sum.lo + (a.lo + b.lo)});
}

template <class V>
SAMESUM_INLINE Pair<V> operator*(Pair<V> a, Pair<V> b) {
  const Pair<V> product = exact_product(a.hi, b.hi);
  return {product.hi, detail::fma(a.hi, b.lo, detail::fma(a.lo, b.hi, product.lo))};
}

template <class V>
SAMESUM_INLINE Pair<V> operator/(Pair<V> a, Pair<V> b) {
  const V quotient = a.hi / b.hi;
  const V remainder = detail::fma(-quotient, b.lo, detail::fma(-quotient, b.hi, a.hi) + a.lo);
  return {quotient, remainder / b.hi};
}

template <class V>
SAMESUM_INLINE V value_of(Pair<V> x) {
  return x.hi + x.lo;
}

/// What rounding 1 / d loses, for an integer d below 2^26.
SAMESUM_INLINE constexpr double reciprocal_error(double d) {
  const double reciprocal = 1 / d;
  const double scaled = reciprocal * 0x1.0000002p27;
  const double upper = scaled - (scaled - reciprocal);
  return ((1 - upper * d) - (reciprocal - upper) * d) / d;
}

template <class Series, int I, class V>
SAMESUM_INLINE V series_tail(V z) {
  constexpr double coefficient = 1 / Series::denominator(I);
  if constexpr (I + 1 == Series::terms) {
    return broadcast<V>(coefficient);
  } else {
    return detail::fma(series_tail<Series, I + 1>(z), z, broadcast<V>(coefficient));
  }
}

/// The sum of z^i / Series::denominator(i) by Horner's rule. The first `Precise` terms are added
/// as pairs; the others are too small to need it.
template <class Series, int Precise, int I = 0, class V>
SAMESUM_INLINE Pair<V> series(Pair<V> z) {
  if constexpr (I == Precise) {
    return {series_tail<Series, I>(z.hi), V{}};
  } else {
    constexpr double leading = 1 / Series::denominator(I);
    constexpr double error = reciprocal_error(Series::denominator(I));
    const Pair<V> rest = z * series<Series, Precise, I + 1>(z);
    const Pair<V> sum = normalised<V>({broadcast<V>(leading), rest.hi});
    return {sum.hi, sum.lo + (rest.lo + error)};
  }
}

SAMESUM_INLINE constexpr double factorial(int n) {
  double product = 1;
  for (int i = 2; i <= n; ++i) product *= i;
  return product;
}

/// 1, 1/3, 1/5, ...: the series of atanh(s) / s in s^2, and of atan(s) / s in -s^2.
template <int Terms>
struct OddReciprocals {
  static constexpr int terms = Terms;
  SAMESUM_INLINE static constexpr double denominator(int i) { return 2 * i + 1; }
};

/// 1 / First!, 1 / (First + Step)!, ...
template <int Terms, int First, int Step>
struct InverseFactorials {
  static constexpr int terms = Terms;
  SAMESUM_INLINE static constexpr double denominator(int i) { return factorial(First + Step * i); }
};

/// The integer nearest to a * b, which must be below 2^51.
template <class V>
SAMESUM_INLINE V nearest_integer(V a, double b) {
  return detail::fma(a, broadcast<V>(b), broadcast<V>(integer_shift)) - integer_shift;
}

/// `size` with the sign of `x` multiplied in.
template <class V>
SAMESUM_INLINE V with_sign_of(V x, V size) {
  return bit_cast<V>(bit_cast<Unsigned<V>>(size) ^ (bit_cast<Unsigned<V>>(x) >> 63 << 63));
}

}  // namespace samesum::detail
