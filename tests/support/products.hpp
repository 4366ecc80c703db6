#pragma once
// Matvec and GEMM problems, and what each mode must give for them.

#include "support/library.hpp"

namespace test::library {

/// Row-major operands. For matvec, n is 1.
template <class T>
struct Product {
  Kernel kernel;
  Index batch;
  Index m;
  Index n;
  Index k;
  std::vector<T> a{};
  std::vector<T> b{};

  static Product normal(Random& random, Kernel kernel, Index batch, Index m, Index n, Index k,
                        int spread = 0) {
    n = kernel == Kernel::matvec ? 1 : n;
    return {kernel,
            batch,
            m,
            n,
            k,
            random_values<T>(random, batch * m * k, -spread, spread),
            random_values<T>(random, batch * k * n, -spread, spread)};
  }

  T& a_at(Index row, Index term) { return a[static_cast<std::size_t>(row * k + term)]; }
  T& b_at(Index term, Index column) { return b[static_cast<std::size_t>(term * n + column)]; }

  [[nodiscard]] Terms<T> terms_of(Index output) const {
    Terms<T> terms;
    for (Index t = 0; t < k; ++t) {
      terms.a.push_back(a[static_cast<std::size_t>(output / n * k + t)]);
      if (!b.empty())
        terms.b.push_back(b[static_cast<std::size_t>((output / n / m * k + t) * n + output % n)]);
    }
    return terms;
  }

  [[nodiscard]] std::vector<T> expected(Mode mode) const {
    std::vector<T> sums;
    for (Index output = 0; output < batch * m * n; ++output)
      sums.push_back(oracle::expected_sum(mode, terms_of(output), kernel));
    return sums;
  }

  [[nodiscard]] std::string shape() const {
    return (kernel == Kernel::gemm ? "gemm " : "matvec ") +
           testing::PrintToString(std::array{batch, m, n, k});
  }
};

/// How a product is laid out and called.
template <class T>
struct Way {
  std::array<Layout, 3> layouts{};
  Index gap = 1;
  Index padding = 0;
  Scaling<T> scaling{};
  samesum::Workspace* workspace = nullptr;
  std::vector<T> before{};  // the output's values, or none for NaN
};

template <class T>
struct Outputs {
  std::vector<T> values;
  Index fallbacks;
};

template <class T>
Outputs<T> run_product(Target target, Mode mode, const Product<T>& p, const Way<T>& way = {}) {
  Operand<T> a(p.a, {p.batch, p.m, p.k}, way.layouts[0], way.gap, way.padding);
  Operand<T> b(p.b, {p.batch, p.k, p.n}, way.layouts[1], way.gap, way.padding);
  Operand<T> c(way.before, {p.batch, p.m, p.n}, way.layouts[2], way.gap, way.padding);
  const Index fallbacks =
      Library<T>::multiply(target, mode, p.kernel, a, b, c, way.scaling, way.workspace);
  return {c.values(), fallbacks};
}

template <class T>
Way<T> random_way(Random& random) {
  Way<T> way;
  for (Layout& layout : way.layouts)
    layout = between(random, 0, 1) == 0 ? Layout::right : Layout::left;
  way.gap = between(random, 0, 3) == 0 ? 2 : 1;
  way.padding = between(random, 0, 1) * 3;
  return way;
}

/// Makes every output of a product of one item cancel to its last term, so that no certificate
/// holds. With 11 terms or more, they spread too widely for a self-checking sum too.
template <class T>
void make_cancelling(Product<T>& p) {
  const Index pairs = (p.k - 1) / 2;
  for (Index t = 0; t < pairs; ++t) {
    const auto step = static_cast<int>(t % 5);
    const T scale = std::ldexp(T{1}, sizeof(T) == 4 ? 40 + 18 * step : 70 + 90 * step);
    for (Index i = 0; i < p.m; ++i) p.a_at(i, pairs + t) = -(p.a_at(i, t) *= scale);
    for (Index j = 0; j < p.n; ++j) p.b_at(pairs + t, j) = p.b_at(t, j);
  }
}

}  // namespace test::library
