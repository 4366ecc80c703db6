#pragma once
// Reductions across ranks. All ranks of `comm` call, and all get the result. The ranks' pieces,
// in rank order, make up the whole; the bits are those of one process given that whole, wherever
// the cuts are. A piece may be empty.

#include <string>

#include "samesum/mpi/split_sum.hpp"
#include "samesum/reduce.hpp"

namespace samesum::mpi {

/// A rank's part of n terms, cut so that no terms need to be sent.
template <Real T>
Range share_of_terms(MPI_Comm comm, Index n) {
  return Range{0, n}.share(detail::rank_in(comm), detail::size_of(comm), order::reduce_chunk<T>);
}

/// This rank's piece is term(0), ..., term(n - 1).
template <class Space, class Term, SumMode Mode = Exact>
auto reduce(MPI_Comm comm, const Space& space, Index n, const Term& term, Mode /*mode*/ = {}) {
  return detail::reduce_piece<Mode>(comm, space, n, term,
                                    n < 0 ? "samesum::mpi::reduce: n is negative" : "");
}

template <class Space, class X, SumMode Mode = Exact>
auto sum(MPI_Comm comm, const Space& space, const X& x, Mode mode = {}) {
  return detail::with_terms<Space>(
      [&](const auto& terms) {
        return mpi::reduce(comm, space, detail::extent_of(x), terms, mode);
      },
      x);
}

template <class Space, class X, class Y, SumMode Mode = Exact>
auto dot(MPI_Comm comm, const Space& space, const X& x, const Y& y, Mode /*mode*/ = {}) {
  return detail::with_terms<Space>(
      [&](const auto& terms) {
        return detail::reduce_piece<Mode>(comm, space, detail::extent_of(x), terms,
                                          detail::length_mismatch(x, y));
      },
      x, y);
}

/// All ranks pass the same arguments, and share the n points.
template <class Space, class F, Real T, SumMode Mode = Exact>
T integrate(MPI_Comm comm, const Space& space, const F& f, T a, T b, Index n, Mode /*mode*/ = {}) {
  detail::require_points(n);
  const Range mine = share_of_terms<T>(comm, n);
  const detail::SplitSum peers(detail::private_copy(comm), {mine.first, n}, true);
  return detail::in_default_environment([&] {
    const detail::Midpoints<T, F> points(f, a, b, n);
    return detail::canonical<Mode>(points.integral(
        detail::reduce_terms<Mode>(peers, detail::engine_for(space), points, mine)));
  });
}

}  // namespace samesum::mpi
