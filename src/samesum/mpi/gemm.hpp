#pragma once

#include "samesum/gemm.hpp"
#include "samesum/mpi/grid.hpp"

namespace samesum::mpi::inline SAMESUM_TARGET {

/// C = alpha A B + beta C across a grid, with the bits of samesum::gemm on the whole matrices.
/// Each rank passes its block of each matrix, as Grid::rows_of and Grid::columns_of give it, and
/// the same scalars and Blocking. Returns how many of this rank's outputs needed the exact
/// fallback.
template <class Space, detail::IsView A, detail::IsView B, detail::IsView C,
          class T = detail::ElementOf<C>>
Index gemm(const Grid& grid, const Space& space, detail::ElementOf<C> alpha, const A& a, const B& b,
           detail::ElementOf<C> beta, const C& c, Mode mode = exact,
           Workspace* workspace = nullptr) {
  static_assert(detail::rank_of<A> == 2 && detail::rank_of<B> == 2 && detail::rank_of<C> == 2,
                "blocks are views of rank 2");
  return detail::Driver<T>{"samesum::mpi::gemm", *detail::engine_for<T>(space, workspace), mode}
      .gemm(detail::RankGrid(grid).peers, detail::as_product<2, Space>(alpha, a, b, beta, c));
}

/// C = A B.
template <class Space, detail::IsView A, detail::IsView B, detail::IsView C>
Index gemm(const Grid& grid, const Space& space, const A& a, const B& b, const C& c,
           Mode mode = exact, Workspace* workspace = nullptr) {
  return mpi::gemm(grid, space, 1, a, b, 0, c, mode, workspace);
}

}  // namespace samesum::mpi::inline SAMESUM_TARGET
