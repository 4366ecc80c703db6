// Each of the library's calls in one process, on the default execution space.

#include <cstdio>

#include <samesum/samesum.hpp>

// nvcc allows a device lambda only in a function that others could name.
bool tour() {
  const Kokkos::DefaultExecutionSpace space;
  constexpr int n = 1000;
  const Kokkos::View<double*> x("x", n);
  const Kokkos::View<double*> y("y", n);
  const Kokkos::View<double**> a("a", n, n);
  const Kokkos::View<double**> c("c", n, n);
  Kokkos::deep_copy(x, 0.1);
  Kokkos::deep_copy(a, 0.5);

  // The mode is exact unless one is given. A plain loop gives 99.9999999999986.
  const double sum = samesum::sum(space, x);
  const double dot = samesum::dot(space, x, x, samesum::kahan);
  const double odd = samesum::reduce(
      space, n, KOKKOS_LAMBDA(samesum::Index i) { return 2.0 * static_cast<double>(i) + 1; });
  const double area = samesum::integrate(
      space, KOKKOS_LAMBDA(double t) { return 4 / (1 + t * t); }, 0.0, 1.0, 1 << 27);

  samesum::matvec(space, a, x, y);
  samesum::Workspace workspace;
  samesum::gemm(space, 2.0, a, a, 0.0, c, samesum::pairwise, &workspace);

  // An existing reduction becomes exact by wrapping its last argument.
  double own = 0;
  Kokkos::parallel_reduce(
      "own", n, KOKKOS_LAMBDA(int i, double& part) { part += x(i); }, samesum::ExactSum(own));

  std::printf("sum %.17g, dot %.17g, odd numbers %.17g, area %.17g, own %.17g\n", sum, dot, odd,
              area, own);
  return sum == 100 && own == 100 && odd == n * n && area == 3.141592653589793 &&
         samesum::sum(space, y) == 50 * n &&
         samesum::sum(space, Kokkos::View<double*>(c.data(), c.size())) == 500.0 * n * n;
}

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return tour() ? 0 : 1;
}
