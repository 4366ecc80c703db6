#pragma once

#include "samesum/gemm.hpp"
#include "samesum/mpi/summa.hpp"

namespace samesum::mpi {

/// C = alpha A B + beta C across a grid, with the bits of samesum::gemm on the whole matrices.
/// Each rank passes its block of each matrix, as Grid::rows_of and Grid::columns_of give it, and
/// the same scalars and Blocking. Returns how many of this rank's outputs needed the exact
/// fallback.
template <class Space, class A, class B, class C, SumMode Mode = Exact>
Index gemm(const Grid& grid, const Space& space, detail::ElementOf<C> alpha, const A& a, const B& b,
           detail::ElementOf<C> beta, const C& c, Mode /*mode*/ = {},
           Workspace* workspace = nullptr) {
  using T = detail::ElementOf<C>;
  static_assert(detail::rank_of<A> == 2 && detail::rank_of<B> == 2 && detail::rank_of<C> == 2,
                "blocks are views of rank 2");
  const auto product = detail::as_product<Mode, Space, 2>(alpha, a, b, beta, c);
  const detail::GlobalSizes sizes = detail::global_sizes(grid, product.a, product.b, product.out.c);
  const detail::WorkspaceLease room(workspace);
  detail::require_valid((*room).blocking);
  return detail::in_default_environment([&] {
    const auto engine = detail::engine_for(space);
    Index fallbacks = 0;
    if (sizes.k == 0 || alpha == 0) {
      detail::write_empty_sums(engine, product.out);
    } else if (sizes.m > 0 && sizes.n > 0) {
      detail::for_each_grid_block(engine, *room, grid, sizes, {product.a, product.b}, product.out.c,
                                  [&](detail::Panels<T>& panels, const detail::Matrices<T>& block) {
                                    fallbacks += detail::multiply_block(engine, *room, panels,
                                                                        product.out.into(block));
                                  });
    }
    return fallbacks;
  });
}

/// C = A B.
template <class Space, class A, class B, class C, SumMode Mode = Exact>
requires Kokkos::is_view<A>::value Index gemm(const Grid& grid, const Space& space, const A& a,
                                              const B& b, const C& c, Mode mode = {},
                                              Workspace* workspace = nullptr) {
  return mpi::gemm(grid, space, 1, a, b, 0, c, mode, workspace);
}

}  // namespace samesum::mpi
