#pragma once
// Reductions in one process. Each waits for its result and returns it on the host.

#include <stdexcept>
#include <string>

#include "samesum/detail/midpoint.hpp"
#include "samesum/detail/reduce.hpp"

namespace samesum {

/// The sum of term(0), ..., term(n - 1). `term` returns float, double or a Product of them. It
/// may be called more than once for an index, and in any order.
template <class Space, class Term, SumMode Mode = Exact>
auto reduce(const Space& space, Index n, const Term& term, Mode /*mode*/ = {}) {
  if (n < 0) throw std::invalid_argument("samesum::reduce: n is negative");
  return detail::in_default_environment([&] {
    return detail::reduce_terms<Mode>(detail::Alone{}, detail::engine_for(space), term, {0, n});
  });
}

template <class Space, class X, SumMode Mode = Exact>
auto sum(const Space& space, const X& x, Mode mode = {}) {
  return detail::with_terms<Space>(
      [&](const auto& terms) { return samesum::reduce(space, detail::extent_of(x), terms, mode); },
      x);
}

template <class Space, class X, class Y, SumMode Mode = Exact>
auto dot(const Space& space, const X& x, const Y& y, Mode mode = {}) {
  if (x.extent(0) != y.extent(0)) throw std::invalid_argument(detail::length_mismatch(x, y));
  return detail::with_terms<Space>(
      [&](const auto& terms) { return samesum::reduce(space, detail::extent_of(x), terms, mode); },
      x, y);
}

/// The integral of f over [a, b] by the midpoint rule on n points, in the precision of a and b.
template <class Space, class F, Real T, SumMode Mode = Exact>
T integrate(const Space& space, const F& f, T a, T b, Index n, Mode mode = {}) {
  detail::require_points(n);
  return detail::in_default_environment([&] {
    const detail::Midpoints<T, F> points(f, a, b, n);
    return detail::canonical<Mode>(points.integral(samesum::reduce(space, n, points, mode)));
  });
}

}  // namespace samesum
