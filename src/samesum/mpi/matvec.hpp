#pragma once
// Matvec with a matrix's columns split among ranks. Ranks that hold different rows have nothing
// to exchange, and call samesum::matvec.

#include "samesum/matvec.hpp"
#include "samesum/mpi/ranks.hpp"
#include "samesum/order.hpp"

namespace samesum::mpi::inline SAMESUM_TARGET {

/// Part `part` of `parts` of n columns, cut where matvec allows.
template <Real T>
Range share_of_columns(Index n, int part, int parts) {
  return Range{0, n}.share(part, parts, order::matvec_chunk<T>);
}

/// y = alpha A x + beta y, with the bits of samesum::matvec on the whole. Each rank passes its
/// share_of_columns of A and of x, and the whole of y. Returns how many rows needed the exact
/// fallback.
template <class Space, detail::IsView A, detail::IsView X, detail::IsView Y,
          class T = detail::ElementOf<Y>>
Index matvec(MPI_Comm comm, const Space& space, detail::ElementOf<Y> alpha, const A& a, const X& x,
             detail::ElementOf<Y> beta, const Y& y, Mode mode = exact,
             Workspace* workspace = nullptr) {
  static_assert(detail::rank_of<A> == 2 && detail::rank_of<X> == 1 && detail::rank_of<Y> == 1,
                "a has rank 2, and x and y rank 1");
  return detail::Driver<T>{"samesum::mpi::matvec", *detail::engine_for<T>(space, workspace), mode}
      .matvec(detail::Ranks(comm), detail::as_product<1, Space>(alpha, a, x, beta, y));
}

/// y = A x.
template <class Space, detail::IsView A, detail::IsView X, detail::IsView Y>
Index matvec(MPI_Comm comm, const Space& space, const A& a, const X& x, const Y& y,
             Mode mode = exact, Workspace* workspace = nullptr) {
  return mpi::matvec(comm, space, 1, a, x, 0, y, mode, workspace);
}

}  // namespace samesum::mpi::inline SAMESUM_TARGET
