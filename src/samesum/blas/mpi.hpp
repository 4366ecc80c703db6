#pragma once
// The BLAS baseline across ranks. Needs both samesum::blas and samesum::mpi.

#include "samesum/blas/blas.hpp"
#include "samesum/mpi/grid.hpp"

namespace samesum::blas::inline SAMESUM_TARGET {

/// As samesum::mpi::dot, but MPI_Allreduce adds the ranks' results.
template <class Space, detail::IsView X, detail::IsView Y, class T = detail::ElementOf<X>>
T dot(MPI_Comm comm, const Space& space, const X& x, const Y& y) {
  return detail::Blas<Space, T>::dot(space, detail::Ranks(comm), detail::as_vector<T, Space>(x),
                                     detail::as_vector<T, Space>(y));
}

/// As samesum::mpi::matvec, in the same way.
template <class Space, detail::IsView A, detail::IsView X, detail::IsView Y>
void matvec(MPI_Comm comm, const Space& space, detail::ElementOf<Y> alpha, const A& a, const X& x,
            detail::ElementOf<Y> beta, const Y& y) {
  static_assert(detail::rank_of<A> == 2, "a has rank 2");
  detail::Blas<Space, detail::ElementOf<Y>>::matvec(
      space, detail::Ranks(comm), detail::as_product<1, Space>(alpha, a, x, beta, y));
}

/// As samesum::mpi::gemm, but BLAS adds each panel's product into C.
template <class Space, detail::IsView A, detail::IsView B, detail::IsView C>
void gemm(const mpi::Grid& grid, const Space& space, detail::ElementOf<C> alpha, const A& a,
          const B& b, detail::ElementOf<C> beta, const C& c) {
  static_assert(detail::rank_of<A> == 2, "blocks are views of rank 2");
  detail::Blas<Space, detail::ElementOf<C>>::gemm(
      space, detail::RankGrid(grid).peers, detail::as_product<2, Space>(alpha, a, b, beta, c));
}

}  // namespace samesum::blas::inline SAMESUM_TARGET
