#pragma once
// The baseline: dot, matvec and GEMM through Kokkos Kernels, and so through the vendor's BLAS where
// Kokkos Kernels has one. The bits are not reproducible. These take the same views as the rest of
// the library. They wait for `space`, run on its default instance, and wait for the result.

#include "samesum/kokkos/views.hpp"

namespace samesum::detail {

/// blas.cpp compiles it for each execution space that Kokkos has.
template <class Space, Real T>
struct Blas {
  static T dot(const Space& space, const Peers& peers, const Matrices<const T>& x,
               const Matrices<const T>& y);
  static void matvec(const Space& space, const Peers& peers, MatrixProduct<T> product);
  static void gemm(const Space& space, const PeerGrid& grid, MatrixProduct<T> product);
};

}  // namespace samesum::detail

namespace samesum::blas::inline SAMESUM_TARGET {

template <class Space, detail::IsView X, detail::IsView Y, class T = detail::ElementOf<X>>
T dot(const Space& space, const X& x, const Y& y) {
  return detail::Blas<Space, T>::dot(space, detail::alone, detail::as_vector<T, Space>(x),
                                     detail::as_vector<T, Space>(y));
}

template <class Space, detail::IsView A, detail::IsView X, detail::IsView Y>
void matvec(const Space& space, detail::ElementOf<Y> alpha, const A& a, const X& x,
            detail::ElementOf<Y> beta, const Y& y) {
  detail::Blas<Space, detail::ElementOf<Y>>::matvec(
      space, detail::alone, detail::as_product<1, Space>(alpha, a, x, beta, y));
}

template <class Space, detail::IsView A, detail::IsView B, detail::IsView C>
void gemm(const Space& space, detail::ElementOf<C> alpha, const A& a, const B& b,
          detail::ElementOf<C> beta, const C& c) {
  detail::Blas<Space, detail::ElementOf<C>>::gemm(
      space, {}, detail::as_product<2, Space>(alpha, a, b, beta, c));
}

}  // namespace samesum::blas::inline SAMESUM_TARGET
