// The paths of the GPU's engine that only particular sizes, layouts or calls reach.

#include "support/device.hpp"

#include "support/products.hpp"

namespace test::library {
namespace {

template <class T>
class Device : public testing::Test {
 protected:
  void SetUp() override {
    if (target.space != Target::Space::teams && target.space != Target::Space::device)
      GTEST_SKIP() << "the GPU's engine is tested with the default CPU target";
  }

  /// The CPU's engine is the oracle for products too large for MPFR. Other tests hold it to MPFR.
  void expect_same_as_cpu(const Product<T>& p, const Way<T>& way, std::vector<Mode> modes = {}) {
    if (modes.empty())
      modes = {Mode::naive, Mode::pairwise, Mode::kahan, Mode::doubled, Mode::exact};
    for (const Mode mode : modes) {
      EXPECT_TRUE(same_bits(run_product(target, mode, p, way).values,
                            run_product(all_targets().front(), mode, p).values))
          << describe(target, mode) << ", " << p.shape();
    }
  }

  Product<T> normal(Kernel kernel, Index batch, Index m, Index n, Index k) {
    return Product<T>::normal(random, kernel, batch, m, n, k, 6);
  }

  Target target = all_targets().back();
  Random random{1};
};
TYPED_TEST_SUITE(Device, Precisions, );

TYPED_TEST(Device, WholeAlignedTilesAreReadInPlace) {
  this->expect_same_as_cpu(this->normal(Kernel::gemm, 2, 128, 128, 80),
                           {{Layout::left, Layout::right, Layout::right}});
}

// Teams take several tiles each, in a whole band and a ragged one.
TYPED_TEST(Device, ManyTiles) {
  this->expect_same_as_cpu(this->normal(Kernel::gemm, 1, 1160, 131, 70), {},
                           {Mode::pairwise, Mode::exact});
}

// So many tiles are not split, so their trees reach from registers through scratch to memory.
TYPED_TEST(Device, DeepTreesInOneTeam) {
  this->expect_same_as_cpu(this->normal(Kernel::gemm, 5, 3, 2, 64 * 37 + 5), {});
}

TYPED_TEST(Device, FewOutputsSplitTheirTermsOverManyRuns) {
  const auto p = this->normal(Kernel::gemm, 1, 2, 3, 5001);
  this->expect_same_as_cpu(p, {}, {Mode::pairwise, Mode::doubled});
  samesum::Workspace workspace;
  workspace.blocking = {64, 4, 512, 13, 13};
  this->expect_same_as_cpu(this->normal(Kernel::gemm, 1, 2, 3, 11'001), {.workspace = &workspace});
}

TYPED_TEST(Device, MatvecTakesWideLoadsInBothLayouts) {
  for (const Layout layout : {Layout::right, Layout::left}) {
    for (const Index rows : {132, 70}) {
      this->expect_same_as_cpu(this->normal(Kernel::matvec, 2, rows, 1, 2500), {{layout}},
                               {Mode::pairwise, Mode::kahan, Mode::doubled, Mode::exact});
    }
    this->expect_same_as_cpu(this->normal(Kernel::matvec, 1, 36, 1, 17'500), {{layout}},
                             {Mode::kahan});
  }
}

// Small integers make every order exact.
TYPED_TEST(Device, NaiveSharesFewLongRows) {
  for (const Index rows : {3, 40}) {
    auto p = this->normal(Kernel::matvec, 1, rows, 1, 20'001);
    for (auto* values : {&p.a, &p.b}) {
      for (TypeParam& x : *values) x = static_cast<TypeParam>(between(this->random, -9, 9));
    }
    for (const Layout layout : {Layout::right, Layout::left})
      this->expect_same_as_cpu(p, {{layout}}, {Mode::naive});
  }
}

// So many like terms with every bit set would overflow the halves of limbs that a team adds to.
TYPED_TEST(Device, TheFallbackTakesLongRunsOfFullDigits) {
  using T = TypeParam;
  auto p = this->normal(Kernel::matvec, 1, 1, 1, 64);
  make_cancelling(p);
  p.k = 1'200'000;
  p.a.resize(static_cast<std::size_t>(p.k), std::nextafter(T{1}, T{0}));
  p.b.resize(p.a.size(), T{1});
  const Outputs<T> outputs = run_product(this->target, Mode::exact, p);
  EXPECT_EQ(outputs.fallbacks, 1);
  EXPECT_TRUE(same_bits(outputs.values, p.expected(Mode::exact)));
}

// Past the terms that are computed first, and the nodes that the host merges.
TYPED_TEST(Device, IntegrandsThatTakeSeveralPoints) {
  using T = TypeParam;
  for (const Index n : {1001, 4'200'001}) {
    const T expected =
        Library<T>::integrate(all_targets().front(), Mode::pairwise, Integrand::pi, n);
    EXPECT_TRUE(same_bits(OnDevice<T>::integrate_at_once(Mode::pairwise, n), expected));
    if (sizeof(T) == 8) {
      EXPECT_NEAR(OnDevice<T>::integrate_at_once(Mode::naive, n), expected, 1e-10);
    }
  }
}

template <class T>
void expect_exact(Policy policy, const Terms<T>& terms) {
  const auto [sum, was_called_once] = OnDevice<T>::reduce(policy, terms);
  EXPECT_TRUE(same_bits(sum, oracle::exact_sum(terms)));
  EXPECT_TRUE(was_called_once);
}

TYPED_TEST(Device, TheReducerIsExactUnderEveryPolicy) {
  using T = TypeParam;
  using Format = std::numeric_limits<T>;
  for (const Policy policy :
       {Policy::range, Policy::tagged_range, Policy::two_ranges, Policy::teams}) {
    expect_exact<T>(policy, {});
    for (const int spread : {0, 100, Format::max_exponent - 4}) {
      // All but the smallest terms cancel, so every limb must be right.
      Terms<T> terms{random_values<T>(this->random, 500, -spread, spread)};
      for (std::size_t i = 0; i < 500; ++i) terms.a.push_back(-terms.a[i]);
      terms.a.push_back(std::ldexp(T{1}, -spread));
      expect_exact(policy, terms);
      terms.a[7] = -Format::infinity();
      expect_exact(policy, terms);
    }
  }
  for (const Policy policy : {Policy::range, Policy::teams}) {
    for (const int spread : {0, Format::max_exponent / 2}) {
      Terms<T> terms{random_values<T>(this->random, 500, -spread, spread),
                     random_values<T>(this->random, 500)};
      expect_exact(policy, terms);
      terms.b[9] = Format::quiet_NaN();
      expect_exact(policy, terms);
    }
  }
}

TYPED_TEST(Device, TheReducerCarriesInsideAndOutsideItsWindow) {
  using T = TypeParam;
  const T full = std::nextafter(T{1}, T{0});
  for (const int exponent : {0, 123, std::numeric_limits<T>::min_exponent + 60}) {
    for (const T sign : {T{1}, T{-1}}) {
      Terms<T> terms{std::vector<T>(200'000, sign * std::ldexp(full, exponent))};
      terms.a.resize(399'999, -terms.a[0]);
      expect_exact(Policy::range, terms);
    }
  }
}

}  // namespace
}  // namespace test::library
