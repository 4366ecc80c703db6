// The self-checking stage: it must decide ties and exact zeros, and never decide wrongly.

#include "support/products.hpp"

namespace test::library {
namespace {

template <class T>
class Ties : public testing::Test {};
TYPED_TEST_SUITE(Ties, Precisions, );

/// Multiples of 2^-digits below 1, as random generators give. A fifth of their short sums are ties.
template <class T>
std::vector<T> uniform_values(Random& random, Index count) {
  constexpr int digits = std::numeric_limits<T>::digits;
  std::vector<T> values(static_cast<std::size_t>(count));
  for (T& x : values) x = std::ldexp(static_cast<T>(random() >> (64 - digits)), -digits);
  return values;
}

TYPED_TEST(Ties, AndExactZerosNeedNoLongAccumulator) {
  using T = TypeParam;
  Random random(1);
  for (const Kernel kernel : {Kernel::matvec, Kernel::gemm}) {
    for (const Index k : {2, 4, 8, 21, 50, 64, 65, 700}) {
      for (const bool integers : {false, true}) {
        const Index m = kernel == Kernel::matvec && k < 100 ? 1300 : 60;
        auto p = Product<T>::normal(random, kernel, 1 + k % 2, m, 9, k);
        if (!integers) p.a = uniform_values<T>(random, std::ssize(p.a));
        for (T& x : p.a) x = integers ? std::round(x) : x;
        for (T& x : p.b) x = integers ? std::round(x) : 1;
        const std::vector<T> expected = p.expected(Mode::exact);
        for (const Target target : all_targets()) {
          const Outputs<T> outputs = run_product(target, Mode::exact, p, random_way<T>(random));
          EXPECT_TRUE(same_bits(outputs.values, expected))
              << describe(target, Mode::exact) << p.shape();
          EXPECT_EQ(outputs.fallbacks, 0) << describe(target, Mode::exact) << p.shape();
        }
      }
    }
  }
}

// Where 5 rows meet 7 columns, the terms cancel. In two of those rows they also spread too widely
// for a self-checking sum, so a short list holds cells for both later stages.
TYPED_TEST(Ties, RareCellsAmongLongSums) {
  using T = TypeParam;
  constexpr Index pairs = 40;
  Random random(3);
  auto p = Product<T>::normal(random, Kernel::gemm, 1, 150, 100, 2 * pairs + 1);
  for (Index t = 0; t < pairs; ++t) {
    for (const Index j : {0, 3, 4, 30, 31, 77, 99})
      p.b_at(t, j) = p.b_at(pairs + t, j) = static_cast<T>(between(random, 1, 9));
    for (const Index i : {1, 2, 60, 61, 148}) {
      const int scale =
          50 + (i % 2 == 0 ? 0 : static_cast<int>(t % 5 * (sizeof(T) == 4 ? 16 : 90)));
      p.a_at(i, t) = std::ldexp(static_cast<T>(between(random, 1, 9)), scale);
      p.a_at(i, pairs + t) = -p.a_at(i, t);
    }
  }
  const std::vector<T> expected = p.expected(Mode::exact);
  for (const Target target : all_targets()) {
    for (int trial = 0; trial < 6; ++trial) {
      const Outputs<T> outputs = run_product(target, Mode::exact, p, random_way<T>(random));
      EXPECT_TRUE(same_bits(outputs.values, expected)) << describe(target, Mode::exact);
      EXPECT_GT(outputs.fallbacks, 0) << describe(target, Mode::exact);
    }
  }
}

// Terms of few bits at scattered scales make ties, and ties that one distant bit breaks. Their
// products reach both ends of the range.
TYPED_TEST(Ties, SparseBitsAtEveryScale) {
  using T = TypeParam;
  using Format = std::numeric_limits<T>;
  Random random(2);
  for (int trial = 0; trial < 60; ++trial) {
    auto p = Product<T>::normal(random, Kernel::matvec, 1, 600, 1, between(random, 2, 9));
    const int lowest = Format::min_exponent - Format::digits;
    const Index aims[] = {0, lowest + between(random, 0, 4 * Format::digits),
                          Format::max_exponent - 3};
    const auto top = static_cast<int>(aims[trial % 3]);
    const auto few_bits = [&] {
      return static_cast<T>(between(random, -3, 3)) *
             (between(random, 0, 3) == 0 ? 1 + Format::epsilon() : 1);
    };
    for (T& x : p.b) x = std::ldexp(few_bits(), top / 2);
    for (T& x : p.a) {
      const Index below = between(random, 0, 3) * Format::digits + between(random, -2, 2);
      x = std::ldexp(few_bits(), top - top / 2 - static_cast<int>(below));
    }
    const std::vector<T> expected = p.expected(Mode::exact);
    for (const Target target : all_targets()) {
      ASSERT_TRUE(
          same_bits(run_product(target, Mode::exact, p, random_way<T>(random)).values, expected))
          << describe(target, Mode::exact) << ", trial " << trial;
    }
    for (Index row = 0; row < p.m; ++row) {
      ASSERT_TRUE(same_bits(run_terms(all_targets()[0], Mode::exact, p.terms_of(row), true),
                            expected.data()[row]))
          << "trial " << trial << ", row " << row;
    }
  }
}

// The product is below the smallest subnormal, and still breaks the tie.
TEST(TiesOfDoubles, AProductThatUnderflowsIsNotForgotten) {
  for (const double sign : {1.0, -1.0}) {
    const Terms<double> terms{{1, sign > 0 ? 0x1p-53 : 0x3p-53, 0x1p-600}, {1, 1, sign * 0x1p-600}};
    for (const Target target : all_targets())
      EXPECT_EQ(run_terms(target, Mode::exact, terms, true), 1 + 0x1p-52);
  }
}

}  // namespace
}  // namespace test::library
