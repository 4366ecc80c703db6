#pragma once

#include "samesum/kokkos/views.hpp"

namespace samesum::inline SAMESUM_TARGET {

/// y = alpha A x + beta y, for views of rank 2, 1 and 1, or a batch of them on a leading axis.
///
/// Each sum is rounded in the mode, and then scaled as fma(alpha, sum, beta * y). With beta = 0
/// the output is not read, and with alpha = 0 the operands are not. It must not overlap them.
/// Waits for the result, and returns how many outputs needed the exact fallback.
template <class Space, detail::IsView A, detail::IsView X, detail::IsView Y,
          class T = detail::ElementOf<Y>>
Index matvec(const Space& space, detail::ElementOf<Y> alpha, const A& a, const X& x,
             detail::ElementOf<Y> beta, const Y& y, Mode mode = exact,
             Workspace* workspace = nullptr) {
  return detail::Driver<T>{"samesum::matvec", *detail::engine_for<T>(space, workspace), mode}
      .matvec(detail::alone, detail::as_product<1, Space>(alpha, a, x, beta, y));
}

/// y = A x.
template <class Space, detail::IsView A, detail::IsView X, detail::IsView Y>
Index matvec(const Space& space, const A& a, const X& x, const Y& y, Mode mode = exact,
             Workspace* workspace = nullptr) {
  return samesum::matvec(space, 1, a, x, 0, y, mode, workspace);
}

}  // namespace samesum::inline SAMESUM_TARGET
