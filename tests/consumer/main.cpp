// The expected values come from the plain-loop order and MPFR, applied to the same terms.

#include <bit>
#include <cstdint>
#include <cstdio>

#include "samesum/samesum.hpp"

namespace {

using Host = Kokkos::DefaultHostExecutionSpace;

int wrong = 0;

void expect(const char* what, double actual, double expected) {
  if (std::bit_cast<std::int64_t>(actual) == std::bit_cast<std::int64_t>(expected)) return;
  std::printf("%s is %a, not %a\n", what, actual, expected);
  ++wrong;
}

void check() {
  constexpr int n = 10'007;
  const Kokkos::View<double*, Host> x("x", n);
  const Kokkos::View<double*, Host> tiny("tiny", n);
  for (int i = 0; i < n; ++i) {
    x(i) = (i % 2 == 0 ? 1e9 : -1e9) / (i - i % 2 + 3) + 1.0 / (i + 7);
    tiny(i) = 5e-324;
  }
  const double* const values = x.data();
  const auto tenth = [=](samesum::Index i) { return 0.1 * values[i]; };
  expect("pairwise", samesum::reduce(Host(), n - 1, tenth, samesum::pairwise), 0x1.77bf2edp-1);
  expect("kahan", samesum::dot(Host(), x, x, samesum::kahan), 0x1.9f0bfd3972b41p+58);
  expect("doubled", samesum::reduce(Host(), n - 1, tenth, samesum::doubled), 0x1.77bf2fe57cp-1);
  expect("subnormals", samesum::sum(Host(), tiny), 0x2717p-1074);
  const auto elementary = [=](samesum::Index i) {
    return samesum::math::sin(values[i]) * samesum::math::exp(1.0 / static_cast<double>(i + 1));
  };
  expect("functions", samesum::reduce(Host(), n, elementary), -0x1.a0945ff9416f9p-1);
  double dropped_in = 0;
  Kokkos::parallel_reduce(
      Kokkos::RangePolicy<Host>(0, n),
      [=](int i, samesum::ExactAccumulator<double>& sum) { sum += tiny(i); },
      samesum::ExactSum(dropped_in));
  expect("reducer", dropped_in, 0x2717p-1074);
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const Kokkos::ScopeGuard kokkos(argc, argv);
  check();
  if (wrong == 0) std::puts("golden");
  return wrong;
}
