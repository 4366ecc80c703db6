// Each loop repeats an exact dot product of two vectors.

#include <samesum.h>

#include "samesum/reduce.hpp"

using Dot = double(int n, const double* x, int incx, const double* y, int incy);

extern "C" {

void start_kokkos() { Kokkos::initialize(); }
void stop_kokkos() { Kokkos::finalize(); }

double from_cpp(int repeats, int n, const double* x, const double* y) {
  using Vector = Kokkos::View<const double*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;
  const Kokkos::DefaultHostExecutionSpace space;
  const Vector left(x, n);
  const Vector right(y, n);
  double result = 0;
  for (int i = 0; i < repeats; ++i) result = samesum::dot(space, left, right);
  return result;
}

double from_c(int repeats, int n, const double* x, const double* y) {
  double result = 0;
  for (int i = 0; i < repeats; ++i) samesum_dot_f64(n, x, 1, y, 1, SAMESUM_EXACT, &result);
  return result;
}

double from_blas(int repeats, int n, const double* x, const double* y, Dot* cblas_ddot) {
  double result = 0;
  for (int i = 0; i < repeats; ++i) result = cblas_ddot(n, x, 1, y, 1);
  return result;
}
}
