#pragma once

#include "samesum/kokkos/views.hpp"

namespace samesum::inline SAMESUM_TARGET {

/// C = alpha A B + beta C, for views of rank 2, or a batch of them on a leading axis.
///
/// Each sum is rounded in the mode, and then scaled as fma(alpha, sum, beta * c). With beta = 0
/// the output is not read, and with alpha = 0 the operands are not. It must not overlap them.
/// Waits for the result, and returns how many outputs needed the exact fallback.
template <class Space, detail::IsView A, detail::IsView B, detail::IsView C,
          class T = detail::ElementOf<C>>
Index gemm(const Space& space, detail::ElementOf<C> alpha, const A& a, const B& b,
           detail::ElementOf<C> beta, const C& c, Mode mode = exact,
           Workspace* workspace = nullptr) {
  return detail::Driver<T>{"samesum::gemm", *detail::engine_for<T>(space, workspace), mode}.gemm(
      {}, detail::as_product<2, Space>(alpha, a, b, beta, c));
}

/// C = A B.
template <class Space, detail::IsView A, detail::IsView B, detail::IsView C>
Index gemm(const Space& space, const A& a, const B& b, const C& c, Mode mode = exact,
           Workspace* workspace = nullptr) {
  return samesum::gemm(space, 1, a, b, 0, c, mode, workspace);
}

}  // namespace samesum::inline SAMESUM_TARGET
