// `exact` GEMM by residues, against MPFR. The driver takes that method for products that are not
// small beside their Blocking, so a small Blocking brings it down to the sizes of a test.

#include "samesum/core/residues.hpp"
#include "support/products.hpp"

namespace test::library {
namespace {

namespace residues = samesum::detail::residues;

template <class T>
using Format = std::numeric_limits<T>;

template <class T>
class Residues : public testing::Test {
 protected:
  void SetUp() override {
    if (target_.space != Target::Space::teams && target_.space != Target::Space::device)
      GTEST_SKIP() << "the GPU's engine is tested with the default CPU target";
    workspace.blocking = {64, 4, 64, 4, 4};
  }

  /// Returns how many outputs needed the long accumulator.
  Index expect_exact(const Product<T>& p) {
    Way<T> way = random_way<T>(random);
    way.workspace = &workspace;
    const Outputs<T> outputs = run_product(target_, Mode::exact, p, way);
    EXPECT_TRUE(same_bits(outputs.values, p.expected(Mode::exact))) << p.shape();
    return outputs.fallbacks;
  }

  Product<T> normal(Index m, Index n, Index k, int spread = 0) {
    return Product<T>::normal(random, Kernel::gemm, 1, m, n, k, spread);
  }

  /// Terms 0 to 9 of each output become five pairs that cancel, over about so many bits. That is
  /// too many for any sum but the long accumulator, and residues.
  void add_cancelling_pairs(Product<T>& p, int bits) {
    for (int t = 0; t < 5; ++t) {
      for (Index i = 0; i < p.m; ++i)
        p.a_at(i, 5 + t) = -(p.a_at(i, t) = std::ldexp(p.a_at(i, t), bits * (t + 1) / 5));
      for (Index j = 0; j < p.n; ++j) p.b_at(5 + t, j) = p.b_at(t, j);
    }
  }

  /// A device may have no matrix units for bytes. Its results must be right all the same.
  void expect_no_fallback(const Product<T>& p) {
    const Index fallbacks = expect_exact(p);
    if (target_.space == Target::Space::teams) {
      EXPECT_EQ(fallbacks, 0) << p.shape();
    }
  }

  [[nodiscard]] Target target() const { return target_; }

  Random random{1};
  samesum::Workspace workspace;

 private:
  Target target_ = all_targets().back();
};
TYPED_TEST_SUITE(Residues, Precisions, );

TYPED_TEST(Residues, EveryShapeAndLayout) {
  for (const auto& [m, n, k] : {Triple{4, 4, 64}, Triple{1, 17, 65}, Triple{17, 1, 300},
                                Triple{33, 18, 129}, Triple{5, 6, 2500}}) {
    for (const int spread : {0, 20}) this->expect_no_fallback(this->normal(m, n, k, spread));
  }
  this->workspace.blocking.panel_rows = this->workspace.blocking.panel_columns = 32;
  this->expect_no_fallback(this->normal(67, 35, 64));
  this->expect_no_fallback(Product<TypeParam>::normal(this->random, Kernel::gemm, 3, 32, 33, 64));
}

TYPED_TEST(Residues, MoreModuliAnswerSumsThatCancel) {
  for (const int bits : {20, 60, 100, sizeof(TypeParam) == 4 ? 120 : 180}) {
    auto p = this->normal(9, 19, 64);
    this->add_cancelling_pairs(p, bits);
    this->expect_no_fallback(p);
  }
}

TYPED_TEST(Residues, DataBeyondAllTheModuli) {
  for (const int spread : {60, sizeof(TypeParam) == 4 ? 120 : 1000}) {
    auto p = this->normal(9, 10, 64, spread);
    this->expect_exact(p);
    p = this->normal(9, 10, 65, spread / 40);
    make_cancelling(p);
    this->expect_exact(p);
  }
}

// Output (i, j) is 1 + i ulps, half an ulp, and a last term that depends on j. The lines lose that
// term, or keep it, as it shrinks.
TYPED_TEST(Residues, OnAndBesideTies) {
  using T = TypeParam;
  constexpr int digits = Format<T>::digits;
  for (int below = 1; below < (sizeof(T) == 4 ? 120 : 400); below += 7) {
    Product<T> p{Kernel::gemm, 1, 4, 6, 64, std::vector<T>(4 * 64), std::vector<T>(64 * 6)};
    for (Index i = 0; i < p.m; ++i) {
      p.a_at(i, 0) = 1 + std::ldexp(static_cast<T>(i), 1 - digits);
      p.a_at(i, 1) = std::ldexp(T{1}, -digits);
      p.a_at(i, 2) = std::ldexp(T{1}, -digits - below);
    }
    for (Index j = 0; j < p.n; ++j) {
      p.b_at(0, j) = p.b_at(1, j) = j < 3 ? 1 : -1;
      p.b_at(2, j) = static_cast<T>(j % 3 - 1);
    }
    const Index fallbacks = this->expect_exact(p);
    if (below < 20) {
      EXPECT_EQ(fallbacks, 0);
    }
  }
}

// Parallel lines with norms just below a power of two make the largest products that their scale
// allows. One small element sets how many bits they need, and so meets every number of moduli.
TYPED_TEST(Residues, AtTheEdgeOfTheModulisRange) {
  using T = TypeParam;
  const T large = std::ldexp(T{1} - T{0x1p-10}, 60);
  for (int needed = 12; needed <= (sizeof(T) == 4 ? 200 : 345); ++needed) {
    Product<T> p{Kernel::gemm, 1, 4, 4, 64, std::vector<T>(4 * 64), std::vector<T>(64 * 4)};
    for (Index i = 0; i < 4; ++i) {
      // The second pair cancels, so that nothing less than every bit will do.
      for (Index t = 0; t < 4; ++t) {
        p.a_at(i, t) = i == 0 || (i == 2 && t < 2) ? large : -large;
        p.b_at(t, i) = std::ldexp(i == 1 ? -large : large, -60);
      }
      p.a_at(i, 4) = std::ldexp(T{1}, 61 - needed);
      p.b_at(4, i) = T{0x1p-10};
    }
    this->expect_exact(p);
  }
}

TYPED_TEST(Residues, OverTheWholeRangeOfExponents) {
  using T = TypeParam;
  const int least = Format<T>::min_exponent - Format<T>::digits;
  const int most = Format<T>::max_exponent - 4;
  const std::vector<int> special{
      least + 2, least + 30, least / 2,    least / 2 + 9, Format<T>::min_exponent / 2,
      0,         most / 2,   most / 2 + 2, most};
  for (int trial = 0; trial < 12; ++trial) {
    auto p = this->normal(9, 9, 64);
    const auto exponent_of = [&](Index line) {
      return trial < 4 ? special[static_cast<std::size_t>(line)]
                       : static_cast<int>(between(this->random, least, most));
    };
    for (Index line = 0; line < 9; ++line) {
      const int of_row = exponent_of(line);
      const int of_column = exponent_of(line);
      for (Index t = 0; t < p.k; ++t) {
        const auto shaped = [&](T x) { return trial % 2 == 0 ? x : std::round(x); };
        p.a_at(line, t) = std::ldexp(shaped(p.a_at(line, t)), of_row);
        p.b_at(t, line) = std::ldexp(shaped(p.b_at(t, line)), of_column);
      }
    }
    this->expect_exact(p);
  }
}

// The sum is a little over half of the least subnormal, by less than 53 bits can show. A block has
// enough other outputs that it stays with its residues.
TYPED_TEST(Residues, ASubnormalResultRoundsOnce) {
  using T = TypeParam;
  const int half = Format<T>::min_exponent - Format<T>::digits - 1;
  this->workspace.blocking.panel_rows = this->workspace.blocking.panel_columns = 16;
  auto p = this->normal(32, 32, 64);
  for (Index t = 0; t < p.k; ++t) p.a_at(0, t) = p.b_at(t, 0) = 0;
  p.a_at(0, 0) = std::ldexp(T{1}, half / 2);
  p.b_at(0, 0) = std::ldexp(T{1}, half - half / 2);
  p.a_at(0, 1) = std::ldexp(p.a_at(0, 0), -30);
  p.b_at(1, 0) = std::ldexp(p.b_at(0, 0), -30);
  ASSERT_EQ(oracle::exact_sum(p.terms_of(0)), Format<T>::denorm_min());
  this->expect_exact(p);
}

TYPED_TEST(Residues, ZerosAndValuesThatAreNotFinite) {
  using T = TypeParam;
  auto p = this->normal(8, 9, 70);
  for (Index t = 0; t < p.k; ++t) p.a_at(2, t) = p.b_at(t, 3) = -T{0};
  this->expect_no_fallback(p);
  p.a_at(1, 5) = Format<T>::infinity();
  p.a_at(4, 69) = Format<T>::quiet_NaN();
  p.b_at(7, 0) = -Format<T>::infinity();
  EXPECT_EQ(this->expect_exact(p), 9 + 9 + 6);
  std::fill(p.a.begin(), p.a.end(), 0);
  this->expect_exact(p);
}

// Every residue is 127 or near it, so the planes would overflow if they were not reduced.
TYPED_TEST(Residues, MoreTermsThanAPlaneHolds) {
  constexpr Index k = 150'000;
  this->workspace.blocking = {64, 4, 1 << 15, 1, 1};
  const std::vector<TypeParam> line(k, 127);
  this->expect_no_fallback({Kernel::gemm, 1, 1, 1, k, line, line});
}

TYPED_TEST(Residues, EachOutputIsUpdatedOnce) {
  using T = TypeParam;
  for (const int bits : {0, 100}) {
    auto p = this->normal(9, 11, 64);
    this->add_cancelling_pairs(p, bits);
    p.a_at(3, 20) = Format<T>::infinity();
    Way<T> way{.scaling = {T{1.5}, T{-0.25}}, .workspace = &this->workspace};
    way.before = random_values<T>(this->random, p.m * p.n);
    std::vector<T> expected = p.expected(Mode::exact);
    for (std::size_t i = 0; i < expected.size(); ++i)
      expected[i] = std::fma(T{1.5}, expected[i], T{-0.25} * way.before[i]);
    EXPECT_TRUE(same_bits(run_product(this->target(), Mode::exact, p, way).values, expected));
  }
}

TYPED_TEST(Residues, StayWithinTheMeasuredWorkspace) {
  for (const auto& [m, n, k] : {Triple{5, 7, 65}, Triple{21, 19, 300}, Triple{16, 33, 70}}) {
    auto p = this->normal(m, n, k);
    samesum::Workspace measuring = samesum::Workspace::measuring();
    measuring.blocking = this->workspace.blocking;
    this->workspace = samesum::Workspace();
    this->workspace.blocking = measuring.blocking;
    // The calls below take either layout, and a column-major output swaps the operands.
    for (const Layout layout : {Layout::right, Layout::left})
      run_product(this->target(), Mode::exact, p,
                  {.layouts = {layout, layout, layout}, .workspace = &measuring});
    this->expect_exact(p);
    this->add_cancelling_pairs(p, 100);
    this->expect_exact(p);
    // These lines span more bits than all the moduli have, so the tile kernel takes its buffers
    // too.
    p = this->normal(m, n, k);
    this->add_cancelling_pairs(p, 0);
    for (Index t = 0; t < k; ++t) {
      for (Index i = 0; i < m; ++i) p.a_at(i, t) = std::ldexp(p.a_at(i, t), t < 10 ? 120 : -110);
      for (Index j = 0; j < n; ++j) p.b_at(t, j) = std::ldexp(p.b_at(t, j), t < 10 ? 120 : 0);
    }
    this->expect_exact(p);
    for (Index i = 0; i < m; ++i) p.a_at(i, 0) = Format<TypeParam>::infinity();
    this->expect_exact(p);
    EXPECT_LE(this->workspace.bytes().device, measuring.bytes().device);
    EXPECT_GE(2 * this->workspace.bytes().device, measuring.bytes().device);
  }
}

TEST(ResiduesTables, AreThoseOfTheChineseRemainderTheorem) {
  const auto set = [](oracle::Real& sum, const auto& limbs) {
    for (int l = residues::most_limbs - 1; l >= 0; --l) {
      EXPECT_LE(std::abs(limbs[l]), 0x1p39);
      mpfr_mul_2si(sum.get(), sum.get(), residues::limb_bits, MPFR_RNDN);
      mpfr_add_d(sum.get(), sum.get(), limbs[l], MPFR_RNDN);
    }
  };
  for (int count = 1; count <= residues::most_moduli; ++count) {
    const residues::Tables& tables = residues::tables_for(count);
    oracle::Real product;
    set(product, tables.product);
    EXPECT_LE(std::ldexp(1, tables.bits), 0.48 * product.rounded<double>());
    for (int j = 0; j < count; ++j) {
      oracle::Real weight;
      set(weight, tables.moduli[j].weight);
      EXPECT_LT(mpfr_cmp(weight.get(), product.get()), 0);
      for (int i = 0; i < count; ++i) {
        oracle::Real rest;
        mpfr_fmod(rest.get(), weight.get(), oracle::Real(tables.moduli[i].value).get(), MPFR_RNDN);
        ASSERT_EQ(rest.rounded<double>(), i == j ? 1 : 0);
      }
    }
    for (int j = 0; j < count; ++j)
      mpfr_div_d(product.get(), product.get(), tables.moduli[j].value, MPFR_RNDN);
    EXPECT_EQ(product.distance_from(1), 0);
  }
  // The usual moduli's product fits the usual limbs, with its sign.
  EXPECT_LE(residues::tables_for(residues::usual_moduli<float>).bits + 4,
            residues::usual_limbs<float> * 40);
  EXPECT_LE(residues::tables_for(residues::usual_moduli<double>).bits + 4,
            residues::usual_limbs<double> * 40);
}

// On normal data at this depth, 20 and 12 moduli were the quickest on an H100.
TEST(ResiduesPlan, TakesTheModuliThatTheDataNeeds) {
  const auto moduli_for = [](int typical_need, int digits) {
    residues::Needs needs{};
    for (auto& lines : needs.lines) {
      for (int more = 0; more < 12; ++more) lines[typical_need + more] = 2048 >> more;
    }
    return residues::plan_for(needs, 8192, digits, residues::most_moduli).moduli;
  };
  EXPECT_EQ(moduli_for(72, 53), 20);
  EXPECT_EQ(moduli_for(43, 24), 12);
  EXPECT_EQ(moduli_for(4, 53), 4);
}

}  // namespace
}  // namespace test::library
