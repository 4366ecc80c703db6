#pragma once
// The baseline: dot, matvec and GEMM through Kokkos Kernels, and so through the vendor's BLAS where
// Kokkos Kernels has one. The bits are not reproducible. These take the same views as the rest of
// the library, run on the default instance of `space`, and wait for the result.

#include <limits>
#include <stdexcept>

#include <KokkosBlas1_dot.hpp>
#include <KokkosBlas2_gemv.hpp>
#include <KokkosBlas3_gemm.hpp>

#include "samesum/detail/copy.hpp"
#include "samesum/detail/matrix_product.hpp"
#include "samesum/detail/reduce.hpp"

namespace samesum::detail {

/// A matrix as BLAS wants it: dense and column-major, perhaps after transposing. Every version of
/// Kokkos Kernels hands that form to the vendor. Other strides cost a copy.
template <class Space, class T>
class BlasMatrix {
 public:
  using Value = std::remove_const_t<T>;

  BlasMatrix(const Space& space, const Matrices<T>& given, bool is_read)
      : space_(space), given_(given), dense_(given) {
    if (given.rows > std::numeric_limits<int>::max() ||
        given.columns > std::numeric_limits<int>::max()) {
      throw std::invalid_argument("samesum::blas: BLAS cannot take " + shape_of(given));
    }
    if (is_column_major(given) || is_column_major(given.transposed())) return;
    const auto engine = engine_for(space);
    const Matrices<Value> copy =
        dense_like(given, reserve_for<Value>(engine, *room_, Use::staging, given.size()));
    if (is_read) copy_matrix(engine, given.read_only(), copy);
    dense_ = {copy.data, copy.rows, copy.columns, copy.row_stride, copy.column_stride};
    space.fence();
  }

  [[nodiscard]] bool is_transposed() const { return !is_column_major(dense_); }
  [[nodiscard]] const char* operation(bool flip = false) const {
    return is_transposed() != flip ? "T" : "N";
  }

  [[nodiscard]] auto matrix() const {
    const Matrices<T> stored = is_transposed() ? dense_.transposed() : dense_;
    return View<T**>(stored.data, stored.rows, stored.columns);
  }
  [[nodiscard]] auto vector() const { return View<T*>(dense_.data, dense_.rows); }

  void write_back() const {
    if (dense_.data != given_.data) copy_matrix(engine_for(space_), dense_.read_only(), given_);
  }

 private:
  template <class Data>
  using View =
      Kokkos::View<Data, Kokkos::LayoutLeft, Kokkos::Device<Space, typename Space::memory_space>,
                   Kokkos::MemoryUnmanaged>;

  static bool is_column_major(const Matrices<T>& m) {
    return (m.row_stride == 1 || m.rows == 1) && (m.column_stride == m.rows || m.columns == 1);
  }

  static Matrices<Value> dense_like(const Matrices<T>& m, Value* data) {
    if (m.column_stride < m.row_stride) return {data, m.rows, m.columns, m.columns, 1};
    return {data, m.rows, m.columns, 1, m.rows};
  }

  const Space& space_;
  WorkspaceLease room_;
  Matrices<T> given_;
  Matrices<T> dense_;
};

/// `Rank` is 1 for matvec and 2 for GEMM.
template <int Rank, class Space, Real T>
void blas_product(const Space& space, const MatrixProduct<Naive, T>& product) {
  const T alpha = product.out.alpha;
  const T beta = product.out.beta;
  if (product.out.c.size() == 0) return;
  if (product.a.columns == 0 || alpha == 0) return write_empty_sums(engine_for(space), product.out);
  for (Index item = 0; item < product.a.batch; ++item) {
    const BlasMatrix<Space, const T> a(space, product.a[item], true);
    const BlasMatrix<Space, const T> b(space, product.b[item], true);
    const BlasMatrix<Space, T> c(space, product.out.c[item], beta != 0);
    // Kokkos Kernels' own kernels multiply a stale NaN by beta = 0.
    if (beta == 0) Kokkos::deep_copy(space, c.matrix(), T{0});
    if constexpr (Rank == 1) {
      KokkosBlas::gemv(a.operation(), alpha, a.matrix(), b.vector(), beta, c.vector());
    } else if (c.is_transposed()) {
      KokkosBlas::gemm(b.operation(true), a.operation(true), alpha, b.matrix(), a.matrix(), beta,
                       c.matrix());
    } else {
      KokkosBlas::gemm(a.operation(), b.operation(), alpha, a.matrix(), b.matrix(), beta,
                       c.matrix());
    }
    Space().fence();
    c.write_back();
    space.fence();
  }
}

}  // namespace samesum::detail

namespace samesum::blas {

template <class Space, class X, class Y>
auto dot(const Space& space, const X& x, const Y& y) {
  using T = detail::ElementOf<X>;
  detail::require_operands<Space, X, Y>();
  if (x.extent(0) != y.extent(0)) throw std::invalid_argument(detail::length_mismatch(x, y));
  constexpr Index most = Index{1} << 30;  // BLAS counts in ints.
  T sum = 0;
  for (Index done = 0; done < detail::extent_of(x); done += most) {
    using Part = detail::BlasMatrix<Space, const T>;
    const Part left(space, detail::as_matrices<const T, 1>(x).with_rows({done, most}), true);
    const Part right(space, detail::as_matrices<const T, 1>(y).with_rows({done, most}), true);
    sum += KokkosBlas::dot(left.vector(), right.vector());
  }
  return sum;
}

template <class Space, class A, class X, class Y>
void matvec(const Space& space, detail::ElementOf<Y> alpha, const A& a, const X& x,
            detail::ElementOf<Y> beta, const Y& y) {
  const auto product = detail::as_product<Naive, Space, 1>(alpha, a, x, beta, y);
  detail::require_shapes("samesum::blas::matvec", product);
  detail::blas_product<1>(space, product);
}

template <class Space, class A, class B, class C>
void gemm(const Space& space, detail::ElementOf<C> alpha, const A& a, const B& b,
          detail::ElementOf<C> beta, const C& c) {
  const auto product = detail::as_product<Naive, Space, 2>(alpha, a, b, beta, c);
  detail::require_shapes("samesum::blas::gemm", product);
  detail::blas_product<2>(space, product);
}

}  // namespace samesum::blas
