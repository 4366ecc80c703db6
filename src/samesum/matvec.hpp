#pragma once

#include "samesum/detail/host/matvec.hpp"
#include "samesum/detail/matrix_product.hpp"
#include "samesum/detail/team/matvec.hpp"

namespace samesum {

/// y = alpha A x + beta y, for views of rank 2, 1 and 1, or a batch of them on a leading axis.
///
/// Each sum is rounded in the mode, and then scaled as fma(alpha, sum, beta * y). With beta = 0
/// the output is not read, and with alpha = 0 the operands are not. It must not overlap them.
/// Waits for the result, and returns how many outputs needed the exact fallback.
template <class Space, class A, class X, class Y, SumMode Mode = Exact>
Index matvec(const Space& space, detail::ElementOf<Y> alpha, const A& a, const X& x,
             detail::ElementOf<Y> beta, const Y& y, Mode /*mode*/ = {},
             Workspace* workspace = nullptr) {
  const auto product = detail::as_product<Mode, Space, 1>(alpha, a, x, beta, y);
  detail::require_shapes("samesum::matvec", product);
  return detail::run_product(space, workspace, product,
                             [](const auto& engine, Workspace& room, const auto& checked) {
                               return detail::matvec(engine, room, checked);
                             });
}

/// y = A x.
template <class Space, class A, class X, class Y, SumMode Mode = Exact>
requires Kokkos::is_view<A>::value Index matvec(const Space& space, const A& a, const X& x,
                                                const Y& y, Mode mode = {},
                                                Workspace* workspace = nullptr) {
  return samesum::matvec(space, 1, a, x, 0, y, mode, workspace);
}

}  // namespace samesum
