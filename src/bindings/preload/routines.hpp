#pragma once
// The BLAS routines that the preloaded library takes, behind both of their interfaces. Arguments
// are checked, and trivial calls return, as in the reference BLAS.

#include "bindings/common/arrays.hpp"

namespace samesum::bindings::preload {

// CBLAS's constants.
enum : int { row_major = 101, column_major };
enum : int { as_it_is = 111, transposed, conjugate_transposed };
enum : int { upper = 121, lower };

/// The name that a program called: such as dgemm_ or cblas_dgemm.
struct Routine {
  const char* name;

  /// Counts a call, and gives it the mode that SAMESUM_MODE names.
  [[nodiscard]] Call call() const;

  /// Each check has an argument's place in CBLAS's list, and whether it is legal. The first that is
  /// not goes to the program's error handler.
  [[nodiscard]] bool accepts(std::initializer_list<std::pair<int, bool>> checks) const;
};

template <Real T>
struct Blas {
  static T dot(Routine routine, int n, const T* x, int incx, const T* y, int incy);
  static T nrm2(Routine routine, int n, const T* x, int incx);
  static T asum(Routine routine, int n, const T* x, int incx);
  static void gemv(Routine routine, int layout, int trans, int m, int n, T alpha, const T* a,
                   int lda, const T* x, int incx, T beta, T* y, int incy);
  static void gemm(Routine routine, int layout, int trans_a, int trans_b, int m, int n, int k,
                   T alpha, const T* a, int lda, const T* b, int ldb, T beta, T* c, int ldc);
  static void syrk(Routine routine, int layout, int triangle, int trans, int n, int k, T alpha,
                   const T* a, int lda, T beta, T* c, int ldc);
};

}  // namespace samesum::bindings::preload
