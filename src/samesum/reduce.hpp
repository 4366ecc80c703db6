#pragma once
// Reductions in one process. Each waits for its result and returns it on the host. field.hpp has
// `sum` and `norm`.

#include "samesum/field.hpp"
#include "samesum/kokkos/functors.hpp"

namespace samesum::inline SAMESUM_TARGET {

/// The sum of term(0), ..., term(n - 1). `term` returns float, double or a Product of them. It
/// may be called more than once for an index, and in any order.
template <class Space, class Term, SumMode M = Exact>
auto reduce(const Space& space, Index n, const Term& term, M mode = {}) {
  return detail::reduce_functor("samesum::reduce", {}, space, n, term, mode);
}

template <class Space, detail::IsView X, detail::IsView Y, class T = detail::ElementOf<X>>
T dot(const Space& space, const X& x, const Y& y, Mode mode = exact) {
  return detail::Driver<T>{"samesum::dot", *detail::engine_for<T>(space), mode}.dot(
      {}, detail::as_vector<T, Space>(x), detail::as_vector<T, Space>(y));
}

/// The integral of f over [a, b] by the midpoint rule on n points, in the precision of a and b.
/// If f also has `evaluate(std::span<T>) const`, which replaces points by its values there, a CPU
/// calls that instead.
template <class Space, class F, Real T, SumMode M = Exact>
T integrate(const Space& space, const F& f, T a, T b, Index n, M mode = {}) {
  return detail::integrate_functor("samesum::integrate", detail::alone, space, f, a, b, n, mode);
}

}  // namespace samesum::inline SAMESUM_TARGET
