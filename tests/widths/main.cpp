// Built for pack widths other than the native one, with contraction on. It uses the headers
// directly, since the compiled kernels have the native width.

#include <cstdio>
#include <random>

#include "samesum/samesum.hpp"
#include "support/exact.hpp"

namespace {

using miniapp::Kernel;
using miniapp::Mode;
using Host = Kokkos::DefaultHostExecutionSpace;
using oracle::Terms;

template <class Data, class Layout = Kokkos::LayoutRight>
using View = Kokkos::View<Data, Layout, Kokkos::HostSpace>;

int passed = 0;
int failed = 0;

template <class T>
void expect(const char* what, Mode mode, T actual, const Terms<T>& terms, Kernel kernel) {
  const bool is_same = actual == oracle::expected_sum(mode, terms, kernel);
  ++(is_same ? passed : failed);
  if (!is_same)
    std::printf("%s of %zu terms differs in mode %d\n", what, terms.a.size(),
                static_cast<int>(mode));
}

/// A term that ends in a multiplication, which a compiler would like to fuse into the sum.
template <class T>
struct Multiplied {
  const T* a;
  const T* b;
  KOKKOS_FUNCTION T operator()(samesum::Index i) const { return a[i] * b[i]; }
};

template <class T, class Tag>
void check_mode(Mode mode, Tag tag, std::size_t m, std::size_t k, bool cancels) {
  std::mt19937_64 random(k);
  std::normal_distribution<T> normal;
  const View<T**> a("a", m, k);
  const View<T**, Kokkos::LayoutLeft> a_left("a", m, k);
  const View<T**, Kokkos::LayoutLeft> b("b", k, m);
  const View<T**> c("c", m, m);
  for (std::size_t i = 0; i < m; ++i) {
    for (std::size_t t = 0; t < k; ++t) {
      const bool is_partner = cancels && t % 2 == 1;
      a_left(i, t) = a(i, t) =
          is_partner ? -a(i, t - 1) : normal(random) * (cancels && t + 1 < k ? T{0x1p70} : 1);
      b(t, i) = is_partner ? b(t - 1, i) : normal(random);
    }
  }
  const auto terms = [&](std::size_t i, std::size_t j) {
    return Terms<T>{{&a(i, 0), &a(i, 0) + k}, {&b(0, j), &b(0, j) + k}};
  };
  const View<const T*> row(&a(0, 0), k);
  const View<const T*> x(&b(0, 0), k);
  Terms<T> rounded;
  for (std::size_t t = 0; t < k; ++t) rounded.a.push_back(oracle::rounded_product(row(t), x(t)));
  expect("reduce", mode,
         samesum::reduce(Host(), std::ssize(rounded.a), Multiplied<T>{row.data(), x.data()}, tag),
         rounded, Kernel::sum);
  expect("dot", mode, samesum::dot(Host(), row, x, tag), terms(0, 0), Kernel::sum);

  const View<T*> y(c.data(), m);
  for (const bool by_rows : {true, false}) {
    by_rows ? samesum::matvec(Host(), a, x, y, tag) : samesum::matvec(Host(), a_left, x, y, tag);
    for (std::size_t i = 0; i < m; ++i) expect("matvec", mode, y(i), terms(i, 0), Kernel::matvec);
  }
  samesum::gemm(Host(), a, b, c, tag);
  for (std::size_t i = 0; i < m * m; ++i)
    expect("gemm", mode, c(i / m, i % m), terms(i / m, i % m), Kernel::gemm);
}

template <class T, class Tag>
void check_sizes(Mode mode, Tag tag) {
  for (const bool cancels : {false, true}) {
    check_mode<T>(mode, tag, 37, 5, cancels);
    check_mode<T>(mode, tag, 19, 53, cancels);
    check_mode<T>(mode, tag, 19, 1301, cancels);
    check_mode<T>(mode, tag, 2, 20'011, cancels);
  }
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const Kokkos::ScopeGuard kokkos(argc, argv);
  // Between them these use every accumulator, and widen floats.
  check_sizes<float>(Mode::pairwise, samesum::pairwise);
  check_sizes<float>(Mode::exact, samesum::exact);
  check_sizes<double>(Mode::kahan, samesum::kahan);
  check_sizes<double>(Mode::doubled, samesum::doubled);
  check_sizes<double>(Mode::exact, samesum::exact);
  std::printf("packs of %zu bytes\n%d passed, %d failed\n", sizeof(samesum::detail::Pack<double>),
              passed, failed);
  return failed == 0 ? 0 : 1;
}
