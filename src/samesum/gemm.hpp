#pragma once

#include "samesum/detail/host/gemm.hpp"
#include "samesum/detail/matrix_product.hpp"
#include "samesum/detail/team/gemm.hpp"

namespace samesum {

/// C = alpha A B + beta C, for views of rank 2, or a batch of them on a leading axis.
///
/// Each sum is rounded in the mode, and then scaled as fma(alpha, sum, beta * c). With beta = 0
/// the output is not read, and with alpha = 0 the operands are not. It must not overlap them.
/// Waits for the result, and returns how many outputs needed the exact fallback.
template <class Space, class A, class B, class C, SumMode Mode = Exact>
Index gemm(const Space& space, detail::ElementOf<C> alpha, const A& a, const B& b,
           detail::ElementOf<C> beta, const C& c, Mode /*mode*/ = {},
           Workspace* workspace = nullptr) {
  const auto product = detail::as_product<Mode, Space, 2>(alpha, a, b, beta, c);
  detail::require_shapes("samesum::gemm", product);
  if (workspace != nullptr) detail::require_valid(workspace->blocking);
  return detail::run_product(space, workspace, product,
                             [](const auto& engine, Workspace& room, const auto& checked) {
                               return detail::gemm(engine, room, checked);
                             });
}

/// C = A B.
template <class Space, class A, class B, class C, SumMode Mode = Exact>
requires Kokkos::is_view<A>::value Index gemm(const Space& space, const A& a, const B& b,
                                              const C& c, Mode mode = {},
                                              Workspace* workspace = nullptr) {
  return samesum::gemm(space, 1, a, b, 0, c, mode, workspace);
}

}  // namespace samesum
