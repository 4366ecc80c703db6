#pragma once
// Exponentials, logarithms and hyperbolic functions of a double or a pack of doubles: within 1 ulp,
// and the same bits on every machine, since they use only operations that IEEE 754 rounds
// correctly.

#include "samesum/math/guard.hpp"
#include "samesum/math/pair.hpp"

namespace samesum::detail {

template <class V>
SAMESUM_INLINE Pair<V> ln2() {
  return constant<V>(0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56);
}

/// exp(x) = 2^k (1 + excess).
template <class V>
struct ReducedExp {
  V k;
  Pair<V> excess;
};

template <class V>
SAMESUM_INLINE ReducedExp<V> reduced_exp(Pair<V> x) {
  const V k = nearest_integer(x.hi, 0x1.71547652b82fep+0);
  const Pair<V> r = exact_sum(detail::fma(-k, ln2<V>().hi, x.hi),  // Exact: the terms cancel.
                              detail::fma(-k, ln2<V>().lo, x.lo));
  return {k, r * series<InverseFactorials<14, 1, 1>, 2>(r)};
}

template <class V>
SAMESUM_INLINE V exp_of_pair(Pair<V> x) {
  constexpr double limit = 750;  // Past it the result is 0 or Inf.
  x = select(detail::abs(x.hi) > limit, {with_sign_of(x.hi, broadcast<V>(limit)), V{}}, x);
  const ReducedExp<V> reduced = reduced_exp(x);
  const V half = nearest_integer(reduced.k, 0.5);  // Two factors, since 2^k may be out of range.
  const V scaled = (constant<V>(1) + reduced.excess).hi * power_of_two(half);
  return multiply(scaled, power_of_two(reduced.k - half));
}

/// The logarithm of a positive, finite x.
template <int Precise, class V>
SAMESUM_INLINE Pair<V> log_as_pair(V x) {
  const auto is_subnormal = x < 0x1p-1022;
  const auto word = bit_cast<Unsigned<V>>(is_subnormal ? x * 0x1p54 : x);
  // x = 2^e m, with m between the square roots of 1/2 and 2.
  const auto offset = bit_cast<std::uint64_t>(1.0) - bit_cast<std::uint64_t>(0x1.6a09e667f3bcdp-1);
  const Unsigned<V> biased = (word + offset) >> 52;
  const V m = bit_cast<V>(word - ((biased - 1023) << 52));
  const V e = bit_cast<V>(biased | bit_cast<std::uint64_t>(0x1p52)) -
              (is_subnormal ? broadcast<V>(0x1p52 + 1023 + 54) : broadcast<V>(0x1p52 + 1023));
  const Pair<V> s = Pair<V>{m - 1.0, V{}} / exact_sum(m, broadcast<V>(1));
  const Pair<V> half_log = s * series<OddReciprocals<10 + Precise>, Precise>(s * s);
  return Pair<V>{e, V{}} * ln2<V>() + Pair<V>{half_log.hi + half_log.hi, half_log.lo + half_log.lo};
}

/// `usual` where x is positive and finite, and the logarithm's special value elsewhere.
template <class V>
SAMESUM_INLINE V with_log_limits(V x, V usual) {
  const V at_limits = x == 0 ? broadcast<V>(-infinity<double>) : x < infinity<double> ? usual : x;
  return x < 0 ? broadcast<V>(not_a_number<double>) : at_limits;
}

/// Zero where y is an integer or infinite.
template <class V>
SAMESUM_INLINE V distance_to_integer(V y) {
  const V size = detail::abs(y);
  return size >= 0x1p52 ? V{} : (size + 0x1p52) - 0x1p52 - size;
}

/// log(x) times `factor`. The product is good to a small part of an ulp, so a true value that is a
/// double comes out exactly.
template <class V>
SAMESUM_INLINE V scaled_log(V x, Pair<V> factor) {
  return with_log_limits(x, value_of(log_as_pair<1>(x) * factor));
}

/// (exp(|x|) + sign * exp(-|x|)) / 2, which is finite a little further than exp(|x|) is.
template <class V>
SAMESUM_INLINE V mean_of_exps(V x, double sign) {
  const V size = smaller(broadcast<V>(711), detail::abs(x));  // Past it the result is Inf.
  const ReducedExp<V> reduced = reduced_exp<V>({size, V{}});
  // Both terms are over 2^k. Past k = 100 the second is lost, whatever its size.
  const Pair<V> growing = constant<V>(1) + reduced.excess;
  const V ratio = power_of_two(smaller(reduced.k, broadcast<V>(100)) * -2.0);
  const Pair<V> decaying = Pair<V>{ratio * sign, V{}} / growing;
  // k may be 1026, so 2^(k - 1) takes two factors.
  return multiply((growing + decaying).hi * power_of_two(reduced.k - 3.0), broadcast<V>(4));
}

namespace unguarded {

template <class V>
SAMESUM_INLINE V exp(V x) {
  return exp_of_pair<V>({opaque(x), V{}});
}

template <class V>
SAMESUM_INLINE V log(V x) {
  return with_log_limits(x, log_as_pair<1>(x).hi);
}

template <class V>
SAMESUM_INLINE V log2(V x) {
  return scaled_log(x, constant<V>(0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56));  // 1 / log(2)
}

template <class V>
SAMESUM_INLINE V log10(V x) {
  return scaled_log(x, constant<V>(0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57));  // 1 / log(10)
}

template <class V>
SAMESUM_INLINE V pow(V x, V y) {
  const V base = detail::abs(x);
  Pair<V> logarithm = log_as_pair<3>(base);
  logarithm.hi = with_log_limits(base, logarithm.hi);
  const V one = broadcast<V>(1);
  const V size = base == 1 ? (y == y ? one : y) : exp_of_pair(Pair<V>{y, V{}} * logarithm);
  const V for_integer =
      distance_to_integer(multiply(y, broadcast<V>(0.5))) == 0 ? size : with_sign_of(x, size);
  const V for_fraction =
      x < 0 ? (base < infinity<double> ? broadcast<V>(not_a_number<double>) : size) : size;
  const V result = distance_to_integer(y) == 0 ? for_integer : for_fraction;
  return y == 0 ? one : x == 1 ? one : result;
}

template <class V>
SAMESUM_INLINE V sinh(V x) {
  return detail::abs(x) < 0x1p-28 ? x : with_sign_of(x, mean_of_exps(x, -1));
}

template <class V>
SAMESUM_INLINE V cosh(V x) {
  return mean_of_exps(x, 1);
}

template <class V>
SAMESUM_INLINE V tanh(V x) {
  const V size = smaller(broadcast<V>(22), detail::abs(x));  // Past it the result is 1.
  const ReducedExp<V> reduced = reduced_exp<V>({size + size, V{}});
  const V scale = power_of_two(reduced.k);
  const Pair<V> expm1 = exact_sum(scale, broadcast<V>(-1)) + Pair<V>{scale, V{}} * reduced.excess;
  return size < 0x1p-28 ? x : with_sign_of(x, value_of(expm1 / (expm1 + constant<V>(2))));
}

}  // namespace unguarded
}  // namespace samesum::detail

namespace samesum::math {

template <class V>
SAMESUM_INLINE V exp(V x) {
  return detail::guarded<detail::unguarded::exp<V>>(x);
}

template <class V>
SAMESUM_INLINE V log(V x) {
  return detail::guarded<detail::unguarded::log<V>>(x);
}

/// Exact at powers of two.
template <class V>
SAMESUM_INLINE V log2(V x) {
  return detail::guarded<detail::unguarded::log2<V>>(x);
}

/// Exact at powers of ten.
template <class V>
SAMESUM_INLINE V log10(V x) {
  return detail::guarded<detail::unguarded::log10<V>>(x);
}

/// Special values are as in C's pow.
template <class V>
SAMESUM_INLINE V pow(V x, V y) {
  return detail::guarded<detail::unguarded::pow<V>>(x, y);
}

template <class V>
SAMESUM_INLINE V sinh(V x) {
  return detail::guarded<detail::unguarded::sinh<V>>(x);
}

template <class V>
SAMESUM_INLINE V cosh(V x) {
  return detail::guarded<detail::unguarded::cosh<V>>(x);
}

template <class V>
SAMESUM_INLINE V tanh(V x) {
  return detail::guarded<detail::unguarded::tanh<V>>(x);
}

}  // namespace samesum::math
