// The names that the preloaded library exports. Fortran also passes the lengths of its strings,
// after all else, and those can be ignored.

#include <cctype>

#include "bindings/preload/routines.hpp"

using namespace samesum::bindings;
using namespace samesum::bindings::preload;

namespace {

/// The CBLAS constant for one of Fortran's letters, or zero.
int constant_for(const char* letter) {
  switch (std::toupper(static_cast<unsigned char>(*letter))) {
    case 'N':
      return as_it_is;
    case 'T':
      return transposed;
    case 'C':
      return conjugate_transposed;
    case 'U':
      return upper;
    case 'L':
      return lower;
    default:
      return 0;
  }
}

template <class Function, class... Arguments>
auto run(const char* name, Function function, Arguments... arguments) {
  return or_exit([&] { return function({name}, arguments...); });
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
#define SAMESUM_DEFINE(T, p)                                                                       \
  T p##dot_(const int* n, const T* x, const int* incx, const T* y, const int* incy) {              \
    return run(__func__, Blas<T>::dot, *n, x, *incx, y, *incy);                                    \
  }                                                                                                \
  T cblas_##p##dot(int n, const T* x, int incx, const T* y, int incy) {                            \
    return run(__func__, Blas<T>::dot, n, x, incx, y, incy);                                       \
  }                                                                                                \
  T p##nrm2_(const int* n, const T* x, const int* incx) {                                          \
    return run(__func__, Blas<T>::nrm2, *n, x, *incx);                                             \
  }                                                                                                \
  T cblas_##p##nrm2(int n, const T* x, int incx) {                                                 \
    return run(__func__, Blas<T>::nrm2, n, x, incx);                                               \
  }                                                                                                \
  T p##asum_(const int* n, const T* x, const int* incx) {                                          \
    return run(__func__, Blas<T>::asum, *n, x, *incx);                                             \
  }                                                                                                \
  T cblas_##p##asum(int n, const T* x, int incx) {                                                 \
    return run(__func__, Blas<T>::asum, n, x, incx);                                               \
  }                                                                                                \
  void p##gemv_(const char* trans, const int* m, const int* n, const T* alpha, const T* a,         \
                const int* lda, const T* x, const int* incx, const T* beta, T* y,                  \
                const int* incy) {                                                                 \
    run(__func__, Blas<T>::gemv, column_major, constant_for(trans), *m, *n, *alpha, a, *lda, x,    \
        *incx, *beta, y, *incy);                                                                   \
  }                                                                                                \
  void cblas_##p##gemv(int layout, int trans, int m, int n, T alpha, const T* a, int lda,          \
                       const T* x, int incx, T beta, T* y, int incy) {                             \
    run(__func__, Blas<T>::gemv, layout, trans, m, n, alpha, a, lda, x, incx, beta, y, incy);      \
  }                                                                                                \
  void p##gemm_(const char* trans_a, const char* trans_b, const int* m, const int* n,              \
                const int* k, const T* alpha, const T* a, const int* lda, const T* b,              \
                const int* ldb, const T* beta, T* c, const int* ldc) {                             \
    run(__func__, Blas<T>::gemm, column_major, constant_for(trans_a), constant_for(trans_b), *m,   \
        *n, *k, *alpha, a, *lda, b, *ldb, *beta, c, *ldc);                                         \
  }                                                                                                \
  void cblas_##p##gemm(int layout, int trans_a, int trans_b, int m, int n, int k, T alpha,         \
                       const T* a, int lda, const T* b, int ldb, T beta, T* c, int ldc) {          \
    run(__func__, Blas<T>::gemm, layout, trans_a, trans_b, m, n, k, alpha, a, lda, b, ldb, beta,   \
        c, ldc);                                                                                   \
  }                                                                                                \
  void p##syrk_(const char* triangle, const char* trans, const int* n, const int* k,               \
                const T* alpha, const T* a, const int* lda, const T* beta, T* c, const int* ldc) { \
    run(__func__, Blas<T>::syrk, column_major, constant_for(triangle), constant_for(trans), *n,    \
        *k, *alpha, a, *lda, *beta, c, *ldc);                                                      \
  }                                                                                                \
  void cblas_##p##syrk(int layout, int triangle, int trans, int n, int k, T alpha, const T* a,     \
                       int lda, T beta, T* c, int ldc) {                                           \
    run(__func__, Blas<T>::syrk, layout, triangle, trans, n, k, alpha, a, lda, beta, c, ldc);      \
  }

#pragma GCC visibility push(default)
extern "C" {
SAMESUM_DEFINE(float, s)
SAMESUM_DEFINE(double, d)
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)
