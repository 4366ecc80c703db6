// Faults that users of other libraries have met, each with its known answer.

#include <cstdio>

#include "support/products.hpp"

namespace test::library {
namespace {

constexpr double largest = std::numeric_limits<double>::max();
constexpr double infinity = std::numeric_limits<double>::infinity();
const std::vector<Mode> all(std::begin(reproducible_modes), std::end(reproducible_modes));
const std::vector<Mode> exact{Mode::exact};
const std::vector<Mode> double_and_exact{Mode::doubled, Mode::exact};

template <class T>
void expect_answer(const Terms<T>& terms, const std::vector<Mode>& modes, T answer) {
  for (const Target target : all_targets()) {
    for (const Mode mode : modes)
      EXPECT_TRUE(same_bits(run_terms(target, mode, terms, !terms.b.empty()), answer))
          << describe(target, mode);
  }
}

TEST(KnownAnswers, OrderDoesNotMatter) {
  expect_answer<double>({{1e16, 1, -1e16, 1}}, double_and_exact, 2);
}
TEST(KnownAnswers, StickyBit) {
  expect_answer<double>({{1, 0x1p-53, 0x1p-200}}, exact, 1 + 0x1p-52);
}
TEST(KnownAnswers, TiesToEven) { expect_answer<double>({{1, 0x1p-53}}, exact, 1); }
TEST(KnownAnswers, FloatsRoundOnce) {
  expect_answer<float>({{1, 0x1p-24F, 0x1p-60F}}, exact, 1 + 0x1p-23F);
}
TEST(KnownAnswers, NegativeTotal) {
  expect_answer<double>({{-2, 0x1p-52}}, exact, -1.9999999999999998);
}
TEST(KnownAnswers, Carries) {
  expect_answer<double>({std::vector(4096, 2 - 0x1p-52)}, exact, 8192 - 0x1p-40);
}
TEST(KnownAnswers, NoFixedRange) {
  expect_answer<double>({{1e300, 1e-300, -1e300}}, exact, 1e-300);
}
TEST(KnownAnswers, OverflowOnTheWay) {
  expect_answer<double>({{largest, largest, -largest}}, exact, largest);
}
TEST(KnownAnswers, TrueOverflow) { expect_answer<double>({{1e308, 1e308}}, all, infinity); }
TEST(KnownAnswers, Infinity) { expect_answer<double>({{infinity, 0}}, all, infinity); }
TEST(KnownAnswers, OppositeInfinities) {
  expect_answer<double>({{infinity, -infinity}}, all, std::numeric_limits<double>::quiet_NaN());
}
TEST(KnownAnswers, Subnormals) { expect_answer<double>({{5e-324, 5e-324}}, all, 1e-323); }
TEST(KnownAnswers, FloatOnesDoNotStick) {
  expect_answer<float>({std::vector(40'000'000, 1.0F)}, all, 4e7F);
}
TEST(KnownAnswers, OverflowingProducts) {
  expect_answer<double>({{1e200, 1e200, 1}, {1e200, -1e200, 3}}, exact, 3);
}

TEST(KnownAnswers, ProductsAreNotRoundedFirst) {
  const double a = 1 + 0x1p-27;
  expect_answer<double>({{-(1 + 0x1p-26), a}, {1, a}}, double_and_exact, 0x1p-54);
}

TEST(KnownAnswers, ZerosArePositive) {
  expect_answer<double>({{-0.0, -0.0}}, all, 0);
  expect_answer<double>({{-1e-200}, {1e-200}}, all, 0);
  expect_answer<float>({{-1e-30F}, {1e-30F}}, all, 0);
}

TEST(KnownAnswers, UnderflowedProductsAddUp) {
  expect_answer<double>({std::vector(1000, 0x1p-540), std::vector(1000, 0x1p-540)}, exact,
                        16 * 5e-324);
}

TEST(KnownAnswers, HalfwayToOverflow) {
  expect_answer<double>({{largest, 0x1p970}}, exact, infinity);
  expect_answer<double>({{largest, 0x1p970, -5e-324}}, exact, largest);
}

// Huge terms are deposited one by one, so this makes several carry intervals of them.
TEST(KnownAnswers, CarriesPastTheAccumulatorsInterval) {
  Terms<double> terms{std::vector(1 << 19, largest)};
  terms.a.resize((1 << 20) - 1, -largest);
  expect_answer(terms, exact, largest);
}

TEST(KnownAnswers, StaleOutputIsNotRead) {
  for (const Kernel kernel : {Kernel::matvec, Kernel::gemm}) {
    const Product<double> p{kernel, 1, 1, 1, 1, {2}, {3}};
    for (const Mode mode : {Mode::naive, Mode::pairwise, Mode::kahan, Mode::doubled, Mode::exact}) {
      for (const Target target : all_targets())
        EXPECT_EQ(run_product(target, mode, p).values[0], 6);
    }
    for (const Target target : blas_targets())
      EXPECT_EQ(run_product(target, Mode::naive, p).values[0], 6);
  }
}

TEST(KnownAnswersSlow, IndicesHave64Bits) {
  std::vector<Target> targets = all_targets();
  if (targets.back().space == Target::Space::teams) targets.pop_back();
  for (const Mode mode : all)
    EXPECT_EQ(Library<double>::integrate(targets.back(), mode, Integrand::one, 9'999'999'999), 1);
}

TEST(KnownAnswers, NaivePiInFloats) {
  if (all_targets()[0].space != Target::Space::serial)
    GTEST_SKIP() << "Kokkos has no Serial back end";
  const auto printed = [](Integrand integrand, Index n) {
    char text[32];
    std::snprintf(text, sizeof(text), "%.7f",
                  Library<float>::integrate(all_targets()[0], Mode::naive, integrand, n));
    return std::string(text);
  };
  EXPECT_EQ(printed(Integrand::pi, 10'000), "3.1415906");
  EXPECT_EQ(printed(Integrand::pi_fused, 10'000), "3.1415908");
  EXPECT_EQ(printed(Integrand::pi, 1'000'000), "3.1413484");
  EXPECT_EQ(printed(Integrand::pi, 25'000'000), "2.6843545");
}

}  // namespace
}  // namespace test::library
