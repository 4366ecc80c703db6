#pragma once
// Reductions across ranks. All ranks call, and all get the result. The ranks' pieces,
// in rank order, make up the whole; the bits are those of one process given that whole, wherever
// the cuts are. A piece may be empty. In `exact` their order does not matter, so any decomposition
// will do.
//
// `exact` takes one collective. So do the other modes if `ranks` is a Partition and not a bare
// communicator.

#include <array>
#include <tuple>

#include "samesum/mpi/partition.hpp"
#include "samesum/order.hpp"
#include "samesum/reduce.hpp"

namespace samesum::mpi::inline SAMESUM_TARGET {

/// A rank's part of n terms, cut so that no chunk straddles two ranks.
template <Real T>
Range share_of_terms(MPI_Comm comm, Index n) {
  const detail::Ranks ranks(comm);
  return Range{0, n}.share(ranks.rank(), ranks.size(), order::reduce_chunk<T>);
}

/// This rank's piece is term(0), ..., term(n - 1): the index is local.
template <class Space, class Term, SumMode M = Exact>
auto reduce(const detail::RankGroup& ranks, const Space& space, Index n, const Term& term,
            M mode = {}) {
  return detail::reduce_functor("samesum::mpi::reduce", ranks, space, n, term, mode);
}

/// Of a View or a Field.
template <class Space, class X, class T = detail::FieldValue<X>>
T sum(const detail::RankGroup& ranks, const Space& space, const X& x, Mode mode = exact) {
  return detail::sum_field("samesum::mpi::sum", ranks, space, x, mode, false);
}

template <class Space, class X, class T = detail::FieldValue<X>>
T norm(const detail::RankGroup& ranks, const Space& space, const X& x, Mode mode = exact) {
  return detail::sum_field("samesum::mpi::norm", ranks, space, x, mode, true);
}

template <class Space, detail::IsView X, detail::IsView Y, class T = detail::ElementOf<X>>
T dot(const detail::RankGroup& ranks, const Space& space, const X& x, const Y& y,
      Mode mode = exact) {
  return detail::Driver<T>{"samesum::mpi::dot", *detail::engine_for<T>(space), mode}.dot(
      ranks, detail::as_vector<T, Space>(x), detail::as_vector<T, Space>(y));
}

/// Several sums in the same collective. A dot product is a weighted field.
template <class Space, Real T, class Memory, std::size_t N>
std::array<T, N> sums(const detail::RankGroup& ranks, const Space& space,
                      const std::array<Field<T, Memory>, N>& fields, Mode mode = exact) {
  auto operands = std::apply(
      [&](const auto&... each) { return std::array{each.operand_on(space)...}; }, fields);
  std::array<T, N> results{};
  detail::Driver<T>{"samesum::mpi::sums", *detail::engine_for<T>(space), mode}.sum_fields(
      ranks, operands, results);
  return results;
}

/// All ranks pass the same arguments, and share the n points.
template <class Space, class F, Real T, SumMode M = Exact>
T integrate(MPI_Comm comm, const Space& space, const F& f, T a, T b, Index n, M mode = {}) {
  return detail::integrate_functor("samesum::mpi::integrate", detail::Ranks(comm), space, f, a, b,
                                   n, mode);
}

}  // namespace samesum::mpi::inline SAMESUM_TARGET
