#include "bindings/preload/routines.hpp"

#include <cmath>

#include "samesum/core/environment.hpp"

namespace samesum::bindings::preload {
namespace {

using detail::Matrices;
using detail::MatrixProduct;

bool is_layout(int layout) { return layout == row_major || layout == column_major; }
bool is_trans(int trans) { return trans >= as_it_is && trans <= conjugate_transposed; }

/// A matrix that has so many rows and columns once it is transposed as asked.
template <class T>
struct Operand {
  Operand(int layout, int trans, T* data, int rows, int columns, int leading) {
    const bool has_dense_rows = (layout == row_major) == (trans == as_it_is);
    matrix = {data, rows, columns, has_dense_rows ? leading : 1, has_dense_rows ? 1 : leading};
    fits = leading >= std::max(has_dense_rows ? columns : rows, 1);
  }

  Matrices<T> matrix;
  bool fits;
};

/// Says whether the output changes at all. With no terms, alpha plays no part, even if it is NaN.
template <Real T>
bool prepare(MatrixProduct<T>& product) {
  if (product.a.columns == 0) product.out.alpha = 0;
  return detail::in_default_environment(
      [&] { return product.out.alpha != 0 || product.out.beta != 1; });
}

template <Real T>
class Magnitudes final : public detail::ComputedTerms<T> {
 public:
  Magnitudes(const T* x, Index stride) : x_(x), stride_(stride) {}

  void evaluate(Range range, T* a, T* /*b*/) const override {
    const T* const x = x_ + range.first * stride_;
    for (Index i = 0; i < range.count; ++i) a[i] = std::abs(x[i * stride_]);
  }

 private:
  const T* x_;
  Index stride_;
};

template <Real T>
void copy_lower_triangle(const Matrices<T>& from, const Matrices<T>& to) {
  for (Index i = 0; i < to.rows; ++i) {
    for (Index j = 0; j <= i; ++j) to(i, j) = from(i, j);
  }
}

/// Two smaller triangles, and the block between them. A small one is computed whole, in a copy.
template <Real T>
void multiply_lower_triangle(const OwnDriver<T>& driver, const MatrixProduct<T>& product) {
  constexpr Index largest_copied = 128;
  const Index n = product.out.c.rows;
  if (n > largest_copied) {
    const Range first = Range{0, n}.share(0, 2, largest_copied / 2);
    const Range second{first.count, n - first.count};
    multiply_lower_triangle(driver, product.block(first, first));
    driver->gemm({}, product.block(second, first));
    return multiply_lower_triangle(driver, product.block(second, second));
  }
  std::vector<T> room(static_cast<std::size_t>(n * n));
  const Matrices<T> square{room.data(), n, n, n, 1};
  copy_lower_triangle(product.out.c, square);
  driver->gemm({}, {product.a, product.b, product.out.into(square)});
  copy_lower_triangle(square, product.out.c);
}

}  // namespace

template <Real T>
T Blas<T>::dot(Routine routine, int n, const T* x, int incx, const T* y, int incy) {
  n = std::max(n, 0);
  return routine.call().driver<T>()->dot({}, blas_vector(n, x, incx), blas_vector(n, y, incy));
}

template <Real T>
T Blas<T>::nrm2(Routine routine, int n, const T* x, int incx) {
  return routine.call().driver<T>()->reduce({}, norm_of(blas_vector(std::max(n, 0), x, incx)));
}

template <Real T>
T Blas<T>::asum(Routine routine, int n, const T* x, int incx) {
  const Magnitudes<T> magnitudes(x, incx);
  return routine.call().driver<T>()->reduce(
      {}, {{.computed = &magnitudes}, {0, incx > 0 ? std::max(n, 0) : 0}});
}

template <Real T>
void Blas<T>::gemv(Routine routine, int layout, int trans, int m, int n, T alpha, const T* a,
                   int lda, const T* x, int incx, T beta, T* y, int incy) {
  const Call call = routine.call();
  const Operand stored(layout, as_it_is, a, m, n, lda);
  if (!routine.accepts({{1, is_layout(layout)},
                        {2, is_trans(trans)},
                        {3, m >= 0},
                        {4, n >= 0},
                        {7, stored.fits},
                        {9, incx != 0},
                        {12, incy != 0}}))
    return;
  const Matrices<const T> left = trans == as_it_is ? stored.matrix : stored.matrix.transposed();
  MatrixProduct<T> product{
      left, blas_vector(left.columns, x, incx), {blas_vector(left.rows, y, incy), alpha, beta}};
  if (m > 0 && n > 0 && prepare(product)) call.driver<T>()->matvec(detail::alone, product);
}

template <Real T>
void Blas<T>::gemm(Routine routine, int layout, int trans_a, int trans_b, int m, int n, int k,
                   T alpha, const T* a, int lda, const T* b, int ldb, T beta, T* c, int ldc) {
  const Call call = routine.call();
  const Operand left(layout, trans_a, a, m, k, lda);
  const Operand right(layout, trans_b, b, k, n, ldb);
  const Operand out(layout, as_it_is, c, m, n, ldc);
  if (!routine.accepts({{1, is_layout(layout)},
                        {2, is_trans(trans_a)},
                        {3, is_trans(trans_b)},
                        {4, m >= 0},
                        {5, n >= 0},
                        {6, k >= 0},
                        {9, left.fits},
                        {11, right.fits},
                        {14, out.fits}}))
    return;
  MatrixProduct<T> product{left.matrix, right.matrix, {out.matrix, alpha, beta}};
  if (prepare(product)) call.driver<T>()->gemm({}, product);
}

template <Real T>
void Blas<T>::syrk(Routine routine, int layout, int triangle, int trans, int n, int k, T alpha,
                   const T* a, int lda, T beta, T* c, int ldc) {
  const Call call = routine.call();
  const Operand left(layout, trans, a, n, k, lda);
  const Operand out(layout, as_it_is, c, n, n, ldc);
  if (!routine.accepts({{1, is_layout(layout)},
                        {2, triangle == upper || triangle == lower},
                        {3, is_trans(trans)},
                        {4, n >= 0},
                        {5, k >= 0},
                        {8, left.fits},
                        {11, out.fits}}))
    return;
  MatrixProduct<T> product{left.matrix,
                           left.matrix.transposed(),
                           {triangle == lower ? out.matrix : out.matrix.transposed(), alpha, beta}};
  if (prepare(product)) multiply_lower_triangle(call.driver<T>(), product);
}

template struct Blas<float>;
template struct Blas<double>;

}  // namespace samesum::bindings::preload
