// A wrong certificate is a wrong answer with no warning. These aim at its edges.

#include "support/products.hpp"

namespace test::library {
namespace {

template <class T>
class Certificate : public testing::Test {};
TYPED_TEST_SUITE(Certificate, Precisions, );

constexpr Kernel kernels[] = {Kernel::matvec, Kernel::gemm};

/// The fewest and the most outputs that fell back on any target.
struct Fallbacks {
  Index fewest = std::numeric_limits<Index>::max();
  Index most = 0;
};

template <class T>
Fallbacks expect_right(Random& random, const Product<T>& product, Mode mode = Mode::exact) {
  const std::vector<T> expected = product.expected(mode);
  Fallbacks all;
  for (const Target target : all_targets()) {
    const Outputs<T> outputs = run_product(target, mode, product, random_way<T>(random));
    EXPECT_TRUE(same_bits(outputs.values, expected))
        << describe(target, mode) << ", " << product.shape();
    all = {std::min(all.fewest, outputs.fallbacks), std::max(all.most, outputs.fallbacks)};
  }
  return all;
}

// Row i is steered by its last terms to 2^-i of an ulp from a tie, so the rows cross the
// certificate's edge from one side to the other.
TYPED_TEST(Certificate, HoldsAtEveryDistanceFromATie) {
  using T = TypeParam;
  constexpr Index steering = 6;
  Random random(1);
  for (const Kernel kernel : kernels) {
    for (const Index k : {9, 20, 70, 300, 1100}) {
      for (const bool positive : {false, true}) {
        auto p = Product<T>::normal(random, kernel, 1, 180, 2, k);
        for (auto* values : {&p.a, &p.b}) {
          for (T& x : *values) x = positive ? std::abs(x) : x;
        }
        for (Index t = k - steering; t < k; ++t) p.b_at(t, 0) = 1;
        for (Index i = 0; i < p.m; ++i) {
          std::fill_n(&p.a_at(i, k - steering), steering, T{0});
          const T near = oracle::exact_sum(p.terms_of(i * p.n));
          const T half_ulp = (std::nextafter(near, T{1e9}) - near) / 2;
          for (Index t = k - steering; t < k; ++t) {
            Terms<T> miss = p.terms_of(i * p.n);
            miss.a.insert(miss.a.end(),
                          {near, half_ulp, std::ldexp(half_ulp, -static_cast<int>(i / 3))});
            miss.b.insert(miss.b.end(), {-1, -1, static_cast<T>(i % 3 - 1)});
            p.a_at(i, t) = -oracle::exact_sum(miss);
          }
        }
        const Fallbacks fallbacks = expect_right(random, p);
        EXPECT_GT(fallbacks.fewest, 0) << "no quick stage can see to the last rows' last bits";
        EXPECT_LT(fallbacks.most, p.m) << "the first rows are far from ties";
      }
    }
  }
}

// After a large first term, every addition in doubles loses nearly half an ulp, all the same way.
// Row i starts i such losses below a tie, so a bound that is too small rounds some row down.
TEST(CertificateOfFloats, CoversTheWorstRoundingErrors) {
  Random random(11);
  for (const Kernel kernel : kernels) {
    for (const Index k : {12, 60, 128, 500}) {
      auto p = Product<float>::normal(random, kernel, 1, k + 8, 1, k);
      std::fill(p.b.begin(), p.b.end(), 0x1p-27F);
      p.b[0] = 1;
      p.b[1] = 0x1p-12F;
      for (Index i = 0; i < p.m; ++i) {
        std::fill_n(&p.a_at(i, 0), k, 0x1.fcp-27F);
        p.a_at(i, 0) = 1;
        p.a_at(i, 1) = 0x1p-12F;
        p.a_at(i, 2) = -static_cast<float>(i) * 0x1p-26F;
      }
      const std::vector<float> expected = p.expected(Mode::exact);
      ASSERT_NE(expected.front(), expected.back());
      expect_right(random, p);
    }
  }
}

TYPED_TEST(Certificate, DecidesNearlyAllOrdinaryOutputs) {
  Random random(2);
  for (const Kernel kernel : kernels) {
    const auto p =
        Product<TypeParam>::normal(random, kernel, 1, kernel == Kernel::gemm ? 40 : 1600, 40, 600);
    EXPECT_LE(expect_right(random, p).most, 16);
  }
}

TYPED_TEST(Certificate, DecidesOrdinarySumsAndNotThoseThatCancel) {
  using T = TypeParam;
  Random random(10);
  for (const Index n : {100, 700, 70'001}) {
    for (const bool is_dot : {false, true}) {
      Terms<T> terms{random_values<T>(random, n, -30, 0), random_values<T>(random, is_dot ? n : 0)};
      for (const Target target : all_targets())
        EXPECT_TRUE(Library<T>::certifies(target, terms, is_dot)) << n;
      terms.a.back() = -(terms.a.front() = T{0x1p100});
      if (is_dot) terms.b.back() = terms.b.front();
      for (const Target target : all_targets())
        EXPECT_FALSE(Library<T>::certifies(target, terms, is_dot)) << n;
    }
  }
}

TYPED_TEST(Certificate, FailsForEveryOutputThatCancels) {
  Random random(3);
  for (const Kernel kernel : kernels) {
    // More cells and more lines than one round of the fallback takes, then more terms than one
    // line.
    for (const auto& [m, n, k] :
         {Triple{1201, 3, 11}, Triple{140, 130, 11}, Triple{5, 4, 2501}, Triple{2, 1, 70'001}}) {
      auto p = Product<TypeParam>::normal(random, kernel, 1, m, n, k);
      make_cancelling(p);
      EXPECT_EQ(expect_right(random, p).fewest, p.m * p.n);
    }
  }
}

// Such a block goes straight to the fallback, which must still see its old values. Row 1 is not in
// the sample, and a certificate would decide it.
TYPED_TEST(Certificate, IsSkippedForALargeBlockThatCancels) {
  Random random(9);
  auto p = Product<TypeParam>::normal(random, Kernel::gemm, 1, 261, 300, 11);
  make_cancelling(p);
  std::fill_n(&p.a_at(1, 0), p.k - 1, 0);
  std::vector<TypeParam> expected = p.expected(Mode::exact);
  Way<TypeParam> way;
  way.scaling.beta = 1;
  way.before.assign(expected.size(), 3);
  const Outputs<TypeParam> outputs = run_product(all_targets()[0], Mode::exact, p, way);
  for (TypeParam& sum : expected) sum += 3;
  EXPECT_TRUE(same_bits(outputs.values, expected));
  EXPECT_EQ(outputs.fallbacks, p.m * p.n);
}

TYPED_TEST(Certificate, ExactZerosAndSparseRows) {
  Random random(4);
  for (const Kernel kernel : kernels) {
    for (const Index one_in : {1, 3, 30, 1'000'000}) {
      for (const bool integers : {false, true}) {
        auto p = Product<TypeParam>::normal(random, kernel, 1, 23, 17, 400);
        for (auto* values : {&p.a, &p.b}) {
          for (TypeParam& x : *values)
            x = between(random, 1, one_in) > 1 ? -TypeParam{0} : integers ? std::round(x) : x;
        }
        expect_right(random, p);
      }
    }
  }
}

TYPED_TEST(Certificate, DecidesRowsAndColumnsThatNeverMeet) {
  Random random(7);
  for (const Kernel kernel : kernels) {
    auto p = Product<TypeParam>::normal(random, kernel, 1, 23, 17, 300);
    for (Index t = 0; t < p.k; t += 2) {
      for (Index i = 0; i < p.m; ++i) p.a_at(i, t) = 0;
      for (Index j = 0; j < p.n; ++j) p.b_at(t + 1, j) = 0;
    }
    expect_right(random, p);
    EXPECT_EQ(run_product(all_targets()[0], Mode::exact, p, Way<TypeParam>{}).fallbacks, 0);
  }
}

// Each product rounds to zero. Their sum does so only in the later rows.
TYPED_TEST(Certificate, TellsUnderflowFromZero) {
  using Format = std::numeric_limits<TypeParam>;
  Random random(8);
  const int lowest = Format::min_exponent - Format::digits;
  for (const Kernel kernel : kernels) {
    auto p = Product<TypeParam>::normal(random, kernel, 1, 70, 3, 1000);
    std::fill(p.b.begin(), p.b.end(), std::ldexp(TypeParam{1}, lowest - lowest / 2));
    for (int i = 0; i < p.m; ++i)
      std::fill_n(&p.a_at(i, 0), p.k, std::ldexp(TypeParam{1}, lowest / 2 - 1 - i));
    ASSERT_GT(p.expected(Mode::exact).front(), 0);
    expect_right(random, p);
  }
}

TYPED_TEST(Certificate, BadlyScaledRowsUnderflowAndOverflow) {
  using Format = std::numeric_limits<TypeParam>;
  Random random(5);
  for (int trial = 0; trial < 120; ++trial) {
    auto p =
        Product<TypeParam>::normal(random, kernels[trial % 2], 1, 9, 9, between(random, 1, 300));
    const int lowest = Format::min_exponent - Format::digits;
    const int highest = Format::max_exponent - 4;
    const auto any_scale = [&] { return static_cast<int>(between(random, lowest, highest)); };
    const int b_scale = any_scale();
    for (TypeParam& x : p.b) x = std::ldexp(x, b_scale);
    for (Index i = 0; i < p.m; ++i) {
      // Most rows put their sums near an end of the range.
      const int aim = static_cast<int>(i < 5 ? between(random, lowest - 10, lowest + 200)
                                             : between(random, highest - 6, highest + 4));
      const int scale = i == 0 ? any_scale() : std::clamp(aim - b_scale, lowest, highest);
      for (Index t = 0; t < p.k; ++t)
        p.a_at(i, t) = std::ldexp(p.a_at(i, t), trial % 6 >= 4 ? any_scale() : scale);
    }
    for (const Mode mode : reproducible_modes) expect_right(random, p, mode);
  }
}

TYPED_TEST(Certificate, InfAndNanReachOnlyTheirOutputs) {
  using Format = std::numeric_limits<TypeParam>;
  Random random(6);
  for (const Kernel kernel : kernels) {
    for (const bool sparse : {false, true}) {
      auto p = Product<TypeParam>::normal(random, kernel, 1, 13, 11, 333);
      if (sparse) std::fill(p.b.begin(), p.b.end(), 0);  // Inf times zero must not be skipped.
      p.a_at(1, 5) = p.a_at(2, 7) = Format::infinity();
      p.a_at(2, 300) = -Format::infinity();
      p.a_at(12, 332) = -Format::quiet_NaN();
      std::fill_n(&p.a_at(4, 0), p.k, 0);
      if (kernel == Kernel::gemm) p.b_at(70, 3) = Format::quiet_NaN();
      if (kernel == Kernel::gemm) p.b_at(9, 10) = Format::infinity();
      for (const Mode mode : reproducible_modes) expect_right(random, p, mode);
    }
  }
}

}  // namespace
}  // namespace test::library
