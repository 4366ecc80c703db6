// Calls on Views alone, which must compile no kernel.

#include "samesum/samesum.hpp"

double on_arrays(const Kokkos::View<double**>& a, const Kokkos::View<double**>& c,
                 const Kokkos::View<double*>& x, const Kokkos::View<double*>& y) {
  const Kokkos::DefaultExecutionSpace space;
  samesum::gemm(space, a, a, c);
  samesum::matvec(space, c, x, y, samesum::kahan);
  return samesum::dot(space, x, y);
}
