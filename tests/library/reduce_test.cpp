#include <algorithm>

#include "samesum/bounds.hpp"
#include "support/library.hpp"

namespace test::library {
namespace {

template <class T>
class Reduce : public testing::Test {};
TYPED_TEST_SUITE(Reduce, Precisions, );

template <class T>
Terms<T> random_terms(Random& random, Index n, bool is_dot, int spread = 0) {
  return {random_values<T>(random, n, -spread, spread),
          random_values<T>(random, is_dot ? n : 0, -spread, spread)};
}

template <class T>
void expect_all_modes(const Terms<T>& terms, bool is_dot, Index gap = 1) {
  for (const Mode mode : reproducible_modes) {
    const T expected = oracle::expected_sum(mode, terms, Kernel::sum);
    for (const Target target : all_targets()) {
      EXPECT_TRUE(same_bits(run_terms(target, mode, terms, is_dot, gap), expected))
          << describe(target, mode) << ", n = " << terms.a.size() << ", dot " << is_dot;
      EXPECT_TRUE(same_bits(Library<T>::reduce_functor(target, mode, terms, is_dot), expected))
          << "a functor, " << describe(target, mode) << ", n = " << terms.a.size();
    }
  }
}

TYPED_TEST(Reduce, FollowsTheOrderAroundEveryBlockSize) {
  Random random(1);
  for (Index block = 1; block <= 1 << 17; block *= 2) {
    for (const Index n : {block - 1, block, block + 1}) {
      for (const bool is_dot : {false, true})
        expect_all_modes(random_terms<TypeParam>(random, n, is_dot, 8), is_dot);
    }
  }
}

TYPED_TEST(Reduce, FollowsTheOrderAtRandomSizesAndStrides) {
  Random random(2);
  for (int trial = 0; trial < 12; ++trial) {
    const bool is_dot = trial % 2 == 0;
    expect_all_modes(random_terms<TypeParam>(random, between(random, 2, 120'000), is_dot, 20),
                     is_dot, between(random, 1, 3));
  }
}

TYPED_TEST(Reduce, FollowsTheOrderWhenStreamingFromMemory) {
  Random random(3);
  const Index n = host_threads() <= 2 ? 17'000'011 / Index{sizeof(TypeParam)}
                                      : 9'000'011 / Index{sizeof(TypeParam)};
  for (const bool is_dot : {false, true}) {
    const auto terms = random_terms<TypeParam>(random, is_dot ? n / 2 : n, is_dot);
    for (const Mode mode : {Mode::pairwise, Mode::exact}) {
      const TypeParam expected = oracle::expected_sum(mode, terms, Kernel::sum);
      for (const Target target : all_targets())
        EXPECT_TRUE(same_bits(run_terms(target, mode, terms, is_dot), expected));
    }
  }
}

TYPED_TEST(Reduce, NaiveOnSerialIsThePlainLoop) {
  if (all_targets()[0].space != Target::Space::serial)
    GTEST_SKIP() << "Kokkos has no Serial back end";
  Random random(4);
  for (const Index n : {0, 1, 7, 129, 50'001}) {
    for (const bool is_dot : {false, true}) {
      const auto terms = random_terms<TypeParam>(random, n, is_dot, 8);
      EXPECT_TRUE(same_bits(run_terms(all_targets()[0], Mode::naive, terms, is_dot),
                            oracle::left_to_right(terms)))
          << n;
    }
  }
}

/// Each kind is hard on some mode.
template <class T>
Terms<T> adversarial_terms(Random& random, int kind, bool is_dot) {
  const Index n = between(random, 1, kind % 2 == 0 ? 300 : 40'000);
  const int tiny = std::numeric_limits<T>::min_exponent / (is_dot ? 2 : 1);
  Terms<T> terms = random_terms<T>(random, n, is_dot, kind < 2 ? 25 : 0);
  for (std::size_t i = 0; i < terms.a.size(); ++i) {
    if (kind == 2 || kind == 3)
      terms.a[i] = i < 128 ? 1 : std::numeric_limits<T>::epsilon() * T{0.499};
    if (kind == 4 || kind == 5) terms.a[i] = std::ldexp(terms.a[i], tiny - 5);
    if (kind == 6) terms.a[i] = std::ldexp(terms.a[i], static_cast<int>(i % 40));
    if (kind == 7) terms.a[i] = T{0.1};
    if (is_dot && kind >= 2)
      terms.b[i] = kind == 4 || kind == 5 ? std::ldexp(terms.b[i], tiny) : T{1.0000001F};
  }
  return terms;
}

// The bounds are written out again here, so that a slip in samesum/bounds.hpp cannot hide one in a
// mode.
TYPED_TEST(Reduce, EveryModeKeepsItsBound) {
  using T = TypeParam;
  const double u = std::numeric_limits<T>::epsilon() / 2;
  Random random(5);
  for (int trial = 0; trial < 96; ++trial) {
    const bool is_dot = trial / 8 % 2 == 0;
    const Terms<T> terms = adversarial_terms<T>(random, trial % 8, is_dot);
    Terms<T> sizes = terms;
    for (auto* values : {&sizes.a, &sizes.b})
      std::transform(values->begin(), values->end(), values->begin(),
                     [](T x) { return std::abs(x); });
    oracle::Real sum;
    oracle::Real magnitude;
    sum.add(terms);
    magnitude.add(sizes);
    const auto n = static_cast<double>(terms.a.size());
    const double t = magnitude.rounded<double>();
    const double s = std::abs(sum.rounded<double>());
    const std::pair<Mode, double> bounds[] = {{Mode::naive, n * u * t},
                                              {Mode::pairwise, (66 + std::log2(n)) * u * t},
                                              {Mode::kahan, 4 * u * t},
                                              {Mode::doubled, u * s + 0x1p14 * u * u * t}};
    for (const auto& [mode, rounding] : bounds) {
      const double bound = rounding + (is_dot ? n * std::numeric_limits<T>::denorm_min() : 0);
      EXPECT_NEAR(samesum::error_bound<T>(std::ssize(terms.a), is_dot, mode)(t, s), bound,
                  1e-12 * bound + 1e-322);
      std::vector<Target> targets = all_targets();
      for (const Target blas : blas_targets()) {
        if (mode == Mode::naive && is_dot) targets.push_back(blas);
      }
      for (const Target target : targets) {
        EXPECT_LE(sum.distance_from(run_terms(target, mode, terms, is_dot)), bound)
            << describe(target, mode) << ", trial " << trial;
      }
    }
  }
}

TYPED_TEST(Reduce, ExactEqualsMpfrOverTheWholeRange) {
  using Format = std::numeric_limits<TypeParam>;
  Random random(6);
  for (int trial = 0; trial < 300; ++trial) {
    const bool is_dot = trial % 2 == 0;
    const auto lowest = static_cast<int>(
        between(random, Format::min_exponent - Format::digits, Format::max_exponent - 4));
    const auto highest = static_cast<int>(
        between(random, lowest,
                std::min(lowest + (trial % 3 == 0 ? 2100 : 120), Format::max_exponent - 4)));
    const Index n = between(random, 1, 1500);
    Terms<TypeParam> terms{random_values<TypeParam>(random, n, lowest, highest),
                           random_values<TypeParam>(random, is_dot ? n : 0, lowest, highest)};
    // Cancel all but a few terms, which may be the smallest, and scatter zeros.
    for (std::size_t i = 3; i < static_cast<std::size_t>(n); ++i) {
      if (trial % 5 == 0 && i % 3 == 0) terms.a[i] = 0;
      terms.a.push_back(-terms.a[i]);
      if (is_dot) terms.b.push_back(terms.b[i]);
    }
    const TypeParam expected = oracle::exact_sum(terms);
    for (const Target target : all_targets())
      ASSERT_TRUE(same_bits(run_terms(target, Mode::exact, terms, is_dot), expected))
          << "trial " << trial;
  }
}

TYPED_TEST(Reduce, ExactIsRightNextToTies) {
  using T = TypeParam;
  Random random(7);
  for (int distance = 1; distance < 110; ++distance) {
    for (const T side : {T{-1}, T{0}, T{1}}) {
      Terms<T> terms{random_values<T>(random, 200, 0, distance % 30)};
      for (std::size_t i = 0; i < 200; ++i) terms.a.push_back(-terms.a[i]);
      const T base = random_values<T>(random, 1)[0];
      const T half_ulp = (std::nextafter(base, T{10}) - base) / 2;
      terms.a.insert(terms.a.end(), {base, half_ulp, side * std::ldexp(half_ulp, -distance)});
      std::shuffle(terms.a.begin(), terms.a.end(), random);
      const T expected = oracle::exact_sum(terms);
      for (const Target target : all_targets())
        ASSERT_TRUE(same_bits(run_terms(target, Mode::exact, terms, false), expected)) << distance;
    }
  }
}

// exact guesses the size of terms from those before. An anchor that is too small, if it went
// unnoticed, would lose the last bits of the terms that outgrew it, and certify what is left.
TYPED_TEST(Reduce, ExactIsRightWhenTermsChangeScale) {
  using T = TypeParam;
  constexpr int reach = std::numeric_limits<T>::max_exponent * 9 / 20;
  Random random(9);
  for (int trial = 0; trial < 80; ++trial) {
    const bool is_dot = trial % 2 == 0;
    const auto base = static_cast<int>(trial % 8 < 2 ? between(random, -reach, reach - 40) : 0);
    Terms<T> terms;
    for (int run = 0; run < 5; ++run) {
      const auto scale = static_cast<int>(base + between(random, 0, trial % 4 < 2 ? 8 : 40));
      const Index count = between(random, 1, run % 2 == 0 ? 9000 : 3);
      const bool is_zero = between(random, 0, 7) == 0;
      for (const T x : random_values<T>(random, count, scale, scale))
        terms.a.push_back(is_zero ? 0 : x);
      for (const T x : random_values<T>(random, is_dot ? count : 0, base, base))
        terms.b.push_back(x);
    }
    // Cancel the leading bits, so that the last ones count.
    const T sum = oracle::exact_sum(terms);
    terms.a.push_back(std::ldexp(-sum * (1 - T{0x1p-12}), is_dot ? -base : 0));
    if (is_dot) terms.b.push_back(std::ldexp(T{1}, base));
    const T expected = oracle::exact_sum(terms);
    for (const Target target : all_targets())
      ASSERT_TRUE(same_bits(run_terms(target, Mode::exact, terms, is_dot), expected)) << trial;
  }
}

// Equal terms that each leave about half a unit of one level fill the next to its brim.
TYPED_TEST(Reduce, FallbackHoldsWhenItsLevelsAreFull) {
  using T = TypeParam;
  using Format = std::numeric_limits<T>;
  constexpr std::size_t block = 1024;
  const T top = std::ldexp(T{1}, Format::max_exponent / 2);
  const T tail = std::ldexp(top, -200);
  for (int drop = 0; drop < 150; ++drop) {
    for (int half_unit = 0; half_unit < 9; ++half_unit) {
      const T significand =
          half_unit == 0 ? 1 : 1 + std::ldexp(T{1}, -half_unit) - Format::epsilon();
      for (const T sign : {top, -top}) {
        const T term = std::ldexp(sign * significand, -drop);
        Terms<T> terms{std::vector<T>(block, term)};
        terms.a[0] = top;
        terms.a.insert(terms.a.end(), {-top, term, -term * block, tail});
        ASSERT_EQ(run_terms(all_targets()[0], Mode::exact, terms, false), tail)
            << drop << ", " << half_unit;
      }
    }
  }
}

// In f64, no order of additions would lose the ones.
TEST(ReduceBlas, AddsFloatsInTheirOwnPrecision) {
  if (blas_targets().empty()) GTEST_SKIP() << "Kokkos Kernels is not built in";
  constexpr std::size_t n = 4096;
  Terms<float> terms{std::vector<float>(n, 1), std::vector<float>(n, 1)};
  std::fill_n(terms.a.begin(), n / 4, 0x1p30F);
  std::fill_n(terms.a.rbegin(), n / 4, -0x1p30F);
  for (const Target target : blas_targets())
    EXPECT_NE(run_terms(target, Mode::naive, terms, true), n / 2) << describe(target, Mode::naive);
}

TYPED_TEST(Reduce, MergesKeepTheirSides) {
  for (const bool swapped : {false, true}) {
    expect_all_modes(Terms<TypeParam>{overflowing_one_way<TypeParam>(Kernel::sum, swapped)}, false);
  }
}

TYPED_TEST(Reduce, NonFiniteTermsAnywhereGiveExactsAnswer) {
  using T = TypeParam;
  using Format = std::numeric_limits<T>;
  const T specials[] = {Format::infinity(),
                        -Format::infinity(),
                        -Format::quiet_NaN(),
                        Format::max(),
                        -Format::max(),
                        0,
                        -T{0}};
  Random random(8);
  for (int trial = 0; trial < 60; ++trial) {
    const bool is_dot = trial % 2 == 0;
    Terms<T> terms =
        random_terms<T>(random, between(random, 1, trial % 10 == 0 ? 40'000 : 20), is_dot);
    for (int planted = 0; planted < 3; ++planted) {
      const auto at = static_cast<std::size_t>(between(random, 0, std::ssize(terms.a) - 1));
      terms.a[at] = specials[between(random, planted == 0 ? 0 : 1, 6)];
      if (is_dot && planted == 1) terms.b[at] = specials[between(random, 0, 6)];
    }
    expect_all_modes(terms, is_dot);
  }
}

}  // namespace
}  // namespace test::library
