#pragma once
// Sums of products that keep an interval around the true sum, by rounding one end down and the
// other up. The ends meet if nothing rounded, so these decide ties as a sum that checks itself
// does, in less than half the operations. docs/exact.md proves them.

#include "samesum/core/accumulators/self_checking.hpp"

namespace samesum::accumulators {

#ifdef SAMESUM_DIRECTED_ROUNDING
/// The true sum lies from `lower` to `upper`. Products of floats need no more.
template <class V>
struct BracketedFloats {
  static constexpr Traits traits{.is_certified = true};
  V lower;
  V upper;

  SAMESUM_HOST_INLINE void add_product(V a, V b) {
    lower = detail::fma_directed<false>(a, b, lower);
    upper = detail::fma_directed<true>(a, b, upper);
  }
  SAMESUM_HOST_INLINE void add_first_product(V a, V b) { lower = upper = a * b; }
  SAMESUM_HOST_INLINE void merge(const BracketedFloats& other) {
    lower = detail::add_directed<false>(lower, other.lower);
    upper = detail::add_directed<true>(upper, other.upper);
  }
  [[nodiscard]] SAMESUM_HOST_INLINE auto round() const {
    using Floats = detail::Like<float, V>;
    return if_equal(detail::convert<Floats>(lower), detail::convert<Floats>(upper));
  }
  [[nodiscard]] SAMESUM_HOST_INLINE SelfCheckingFloats<V> with_bound() const {
    return {lower, detail::add_directed<true>(upper, -lower)};
  }
};

/// For doubles, the interval holds what `sum` lacks.
template <class V>
struct Bracketed {
  static constexpr Traits traits{.is_certified = true};
  V sum;
  BracketedFloats<V> rest;

  /// As in DoubleWord, one fma gives the product's own rounding and the part that was not absorbed.
  SAMESUM_HOST_INLINE void add_product(V a, V b) {
    const V next = sum + detail::multiply(a, b);
    const V absorbed = next - sum;
    const V lost = sum - detail::subtract_on_multiplier(next, absorbed);
    BracketedFloats<V> step{-absorbed, -absorbed};
    step.add_product(a, b);
    step.add_product(lost, detail::opaque(detail::broadcast<V>(1)));
    rest.merge(step);
    sum = next;
  }
  SAMESUM_HOST_INLINE void add_first_product(V a, V b) {
    sum = detail::multiply(a, b);
    rest = {-sum, -sum};
    rest.add_product(a, b);
  }
  SAMESUM_HOST_INLINE void merge(const Bracketed& other) {
    const V lost = lost_in_adding(sum, other.sum);
    rest.merge(other.rest);
    rest.merge({lost, lost});
  }
  [[nodiscard]] SAMESUM_HOST_INLINE V round() const {
    return if_equal(sum + rest.lower, sum + rest.upper);
  }
  [[nodiscard]] SAMESUM_HOST_INLINE SelfChecking<V> with_bound() const {
    return {sum, rest.lower, rest.with_bound().residue};
  }
};

/// The quickest accumulator of packs that decides ties.
template <Real T>
using TieDecider =
    std::conditional_t<std::is_same_v<T, float>, BracketedFloats<double>, Bracketed<double>>;
#else
template <Real T>
using TieDecider =
    std::conditional_t<std::is_same_v<T, float>, SelfCheckingFloats<double>, SelfChecking<double>>;
#endif

}  // namespace samesum::accumulators
