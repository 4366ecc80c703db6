#include <numbers>

#include "miniapp/formula/parser.hpp"
#include "support/harness.hpp"

namespace test {
namespace {

template <class T>
class Elementary : public testing::Test {};
TYPED_TEST_SUITE(Elementary, Precisions, );

struct Function {
  const char* text;
  int (*truth)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
};

constexpr Function functions[] = {
    {"exp(x)", mpfr_exp},   {"log(x)", mpfr_log},     {"sin(x)", mpfr_sin},
    {"cos(x)", mpfr_cos},   {"tan(x)", mpfr_tan},     {"atan(x)", mpfr_atan},
    {"tanh(x)", mpfr_tanh}, {"log10(x)", mpfr_log10}, {"log2(x)", mpfr_log2},
    {"asin(x)", mpfr_asin}, {"acos(x)", mpfr_acos},   {"sinh(x)", mpfr_sinh},
    {"cosh(x)", mpfr_cosh}, {"erf(x)", mpfr_erf}};

/// Every binade, the usual range densely, the neighbours of multiples of pi/2, and special values.
template <class T>
std::vector<T> arguments(Random& random) {
  using Format = std::numeric_limits<T>;
  std::vector<T> xs = random_values<T>(random, 6000, Format::min_exponent - Format::digits,
                                       Format::max_exponent - 4);
  for (const T x : random_values<T>(random, 20'000, -4, 9)) xs.push_back(x);
  for (const T x : random_values<T>(random, 2000, -50, -1)) xs.push_back(1 + x);
  for (const T x : random_values<T>(random, 4000, -40, 0)) xs.push_back(x);
  for (const T x : random_values<T>(random, 1000, -50, -1)) xs.push_back(x - 1);
  for (int i = 0; i < 3000; ++i)
    xs.push_back(static_cast<T>(static_cast<double>(between(random, 1, Index{2} << (i % 40))) *
                                std::numbers::pi / 2));
  xs.insert(xs.end(), {0, -T{0}, 1, -1, Format::infinity(), -Format::infinity(),
                       Format::quiet_NaN(), Format::max(), Format::denorm_min(), T{709.78},
                       T{-745.1}, T{88.72}, T{710.47}, T{-710.48}, T{89.41}, T{1.25}, T{5.9}, 6});
  // Of all doubles, this is the closest to a multiple of pi/2.
  if constexpr (sizeof(T) == 8) xs.push_back(std::ldexp(6381956970095103.0, 797));
  return xs;
}

template <class T>
testing::AssertionResult within_one_ulp(T value, const oracle::Real& truth) {
  const T nearest = truth.rounded<T>();
  if (std::isnan(nearest) && std::isnan(value)) return testing::AssertionSuccess();
  if (!std::isfinite(nearest) || (nearest == 0 && value == 0)) return same_bits(value, nearest);
  const double ulps = truth.distance_from(value, samesum::ulp<T>(nearest));
  return ulps < 1
             ? testing::AssertionSuccess()
             : testing::AssertionFailure() << value << " is " << ulps << " ulps from " << nearest;
}

TYPED_TEST(Elementary, FunctionsAreWithinOneUlp) {
  using T = TypeParam;
  Random random(1);
  for (const Function& function : functions) {
    const Formula formula = formula::parse(function.text);
    for (const T x : arguments<T>(random)) {
      oracle::Real truth(x, 128);
      function.truth(truth.get(), truth.get(), MPFR_RNDN);
      ASSERT_TRUE(
          within_one_ulp(evaluate(formula, {x, static_cast<float>(x)}).template as<T>(), truth))
          << function.text << " at " << std::hexfloat << x;
    }
  }
}

TYPED_TEST(Elementary, LogarithmsAreExactAtPowersOfTheirBase) {
  using T = TypeParam;
  using Format = std::numeric_limits<T>;
  const auto expect_exponent = [](const std::string& text, int k) {
    EXPECT_TRUE(same_bits(formula::parse_constant(text).as<T>(), static_cast<T>(k))) << text;
  };
  for (int k = Format::min_exponent - Format::digits; k < Format::max_exponent; ++k)
    expect_exponent("log2(0x1p" + std::to_string(k) + ")", k);
  // Most of these are rounded, by too little to move the logarithm.
  for (int k = Format::min_exponent10; k <= Format::max_exponent10; ++k)
    expect_exponent("log10(1e" + std::to_string(k) + ")", k);
}

TYPED_TEST(Elementary, PowersAreWithinOneUlp) {
  using T = TypeParam;
  using Format = std::numeric_limits<T>;
  Random random(2);
  const auto expect_power = [](T x, T y) {
    const Formula power{
        "",
        {{Operation::load, Instruction::no_slot, Instruction::no_slot, {y, static_cast<float>(y)}},
         {Operation::pow, 0}}};
    oracle::Real truth(x, 128);
    mpfr_pow(truth.get(), truth.get(), oracle::Real(y, 64).get(), MPFR_RNDN);
    return within_one_ulp(evaluate(power, {x, static_cast<float>(x)}).template as<T>(), truth)
           << " for " << x << " ^ " << y;
  };
  std::uniform_real_distribution<double> result_exponent(Format::min_exponent - Format::digits - 2,
                                                         Format::max_exponent + 2);
  for (const T x : arguments<T>(random)) {
    const auto y =
        static_cast<T>(result_exponent(random) / std::log2(std::abs(static_cast<double>(x))));
    ASSERT_TRUE(expect_power(x, x < 0 ? std::round(y) : y));
  }
  const T specials[] = {0,
                        -T{0},
                        1,
                        -1,
                        2,
                        -2,
                        3,
                        -3,
                        0.5,
                        -0.5,
                        Format::max(),
                        -Format::max(),
                        Format::denorm_min(),
                        Format::infinity(),
                        -Format::infinity(),
                        Format::quiet_NaN()};
  for (const T x : specials) {
    for (const T y : specials) EXPECT_TRUE(expect_power(x, y));
  }
}

// An exact sum shows a difference in any bit of any term. The ends make the last steps exact too.
TYPED_TEST(Elementary, PacksAndDevicesGiveTheScalarBits) {
  using T = TypeParam;
  constexpr Index n = 512;
  for (const char* text :
       {"exp(-x)", "log(x)", "sin(x)", "cos(1e9 * x)", "tan(x)", "atan(x)", "tanh(x)", "log10(x)",
        "log2(x)", "asin(x/2 - 1)", "acos(x/2 - 1)", "sinh(x - 2)", "cosh(x - 2)", "erf(2*x - 4)",
        "x^0.7", "(x - 2)^(0*x + 3)"}) {
    const Formula f = formula::parse(text);
    Terms<T> terms;
    for (Index i = 0; i < n; ++i) {
      const double x = (static_cast<double>(i) + 0.5) / 128;
      terms.a.push_back(evaluate(f, {x, static_cast<float>(x)}).template as<T>());
    }
    // Taking the mean away leaves the sum at the size of the terms' last bits.
    const T mean = oracle::exact_sum(terms) / n;
    for (T& term : terms.a) term -= mean;
    Integral integral{f, {0, 0}, {4, 4}, "", {}};
    integral.integrand.program.push_back({Operation::subtract,
                                          Instruction::no_slot,
                                          Instruction::no_slot,
                                          {mean, static_cast<float>(mean)}});
    for (const Backend backend : built_backends())
      EXPECT_TRUE(same_bits(run_integral<T>(backend, Mode::exact, integral, n),
                            oracle::exact_sum(terms) * 4 / n))
          << text;
  }
}

}  // namespace
}  // namespace test
