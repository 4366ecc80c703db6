#pragma once
// Reductions across ranks. All ranks of `comm` call, and all get the result. The ranks' pieces,
// in rank order, make up the whole; the bits are those of one process given that whole, wherever
// the cuts are. A piece may be empty.

#include "samesum/mpi/ranks.hpp"
#include "samesum/order.hpp"
#include "samesum/reduce.hpp"

namespace samesum::mpi::inline SAMESUM_TARGET {

/// A rank's part of n terms, cut so that no terms need to be sent.
template <Real T>
Range share_of_terms(MPI_Comm comm, Index n) {
  const detail::Ranks ranks(comm);
  return Range{0, n}.share(ranks.rank(), ranks.size(), order::reduce_chunk<T>);
}

/// This rank's piece is term(0), ..., term(n - 1): the index is local.
template <class Space, class Term, SumMode M = Exact>
auto reduce(MPI_Comm comm, const Space& space, Index n, const Term& term, M mode = {}) {
  return detail::reduce_functor("samesum::mpi::reduce", detail::Ranks(comm), space, n, term, mode);
}

template <class Space, detail::IsView X, class T = detail::ElementOf<X>>
T sum(MPI_Comm comm, const Space& space, const X& x, Mode mode = exact) {
  return detail::Driver<T>{"samesum::mpi::sum", *detail::engine_for<T>(space), mode}.sum(
      detail::Ranks(comm), detail::as_vector<T, Space>(x));
}

template <class Space, detail::IsView X, detail::IsView Y, class T = detail::ElementOf<X>>
T dot(MPI_Comm comm, const Space& space, const X& x, const Y& y, Mode mode = exact) {
  return detail::Driver<T>{"samesum::mpi::dot", *detail::engine_for<T>(space), mode}.dot(
      detail::Ranks(comm), detail::as_vector<T, Space>(x), detail::as_vector<T, Space>(y));
}

/// All ranks pass the same arguments, and share the n points.
template <class Space, class F, Real T, SumMode M = Exact>
T integrate(MPI_Comm comm, const Space& space, const F& f, T a, T b, Index n, M mode = {}) {
  return detail::integrate_functor("samesum::mpi::integrate", detail::Ranks(comm), space, f, a, b,
                                   n, mode);
}

}  // namespace samesum::mpi::inline SAMESUM_TARGET
