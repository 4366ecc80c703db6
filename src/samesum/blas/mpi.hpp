#pragma once
// The BLAS baseline across ranks. Needs both samesum::blas and samesum::mpi.

#include "samesum/blas/blas.hpp"
#include "samesum/mpi/summa.hpp"

namespace samesum::blas {

/// As samesum::mpi::gemm, but BLAS adds each panel's product into C.
template <class Space, class A, class B, class C>
void gemm(const mpi::Grid& grid, const Space& space, detail::ElementOf<C> alpha, const A& a,
          const B& b, detail::ElementOf<C> beta, const C& c) {
  using T = detail::ElementOf<C>;
  auto product = detail::as_product<Naive, Space, 2>(alpha, a, b, beta, c);
  const Range all{0, detail::global_sizes(grid, product.a, product.b, product.out.c).k};
  const auto engine = detail::engine_for(space);
  if (all.count == 0 || alpha == 0) return detail::write_empty_sums(engine, product.out);
  const detail::WorkspaceLease room;
  detail::BroadcastPanels<decltype(engine), T> panels(engine, *room, grid, {product.a, product.b},
                                                      all.count);
  constexpr Index panel_depth = 256;
  for (Index done = 0; done < all.count; done += panel_depth) {
    const detail::PanelPair<T> panel = panels.fetch(all.slice(done, panel_depth));
    detail::blas_product<2>(space, detail::MatrixProduct<Naive, T>{panel.a, panel.b, product.out});
    product.out.beta = 1;
  }
}

}  // namespace samesum::blas
