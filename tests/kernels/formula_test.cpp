#include <functional>

#include "miniapp/formula/parser.hpp"
#include "miniapp/model/errors.hpp"
#include "support/harness.hpp"

namespace test {
namespace {

template <class T>
T value_at(const Formula& formula, T x) {
  return evaluate(formula, {x, static_cast<float>(x)}).template as<T>();
}

template <class T>
class Formulas : public testing::Test {};
TYPED_TEST_SUITE(Formulas, Precisions, );

TYPED_TEST(Formulas, AreEvaluatedAsWritten) {
  using T = TypeParam;
  const T x = T{1.2345678};
  const T square = x * x;
  const T shifted = x + 1;
  const std::pair<const char*, T> cases[] = {
      {"-x^2", -square},
      {"2^3^2", 512},
      {"2^-2", 0.25},
      {"1 - x - x", 1 - x - x},
      {"1/x/3", 1 / x / 3},
      {"x**2", square},
      {"x^7", (square * x) * (square * x) * x},
      {"(x+1)^5", (shifted * shifted) * (shifted * shifted) * shifted},
      {"x^-3", 1 / (square * x)},
      {"x^0", 1},
      {"x*x - 1.5", square - T{1.5}},
      {"fma(x, x, -1.5)", std::fma(x, x, T{-1.5})},
      {"(x + 1e20) - 1e20", 0},
      {"MIN(x, 1) + Max(x, 2)", 3},
      {"abs(-X) * sqrt(4)", 2 * x},
      {"PI", T{3.14159265358979323846L}},
      {"e", T{2.71828182845904523536L}},
      {"1 / min(0*x, -0*x)", -std::numeric_limits<T>::infinity()},
      {"10^3", 1000},
      {"+.5e1", 5}};
  for (const auto& [text, expected] : cases)
    EXPECT_TRUE(same_bits(value_at(formula::parse(text), x), expected)) << text;
  EXPECT_TRUE(std::isnan(value_at(formula::parse("max(1, sqrt(-x))"), x)));
}

template <class T>
struct Expression {
  std::string text;
  std::function<T(T)> value;
};

template <class T>
Expression<T> random_expression(Random& random, int depth) {
  if (depth == 0 || between(random, 0, 5) == 0) {
    const Index constant = between(random, 0, 5);
    if (constant < 3) return {"x", [](T x) { return x; }};
    return {std::to_string(constant), [=](T) { return static_cast<T>(constant); }};
  }
  const auto a = random_expression<T>(random, depth - 1);
  const auto b = random_expression<T>(random, depth - 1);
  const auto c = random_expression<T>(random, depth - 1);
  switch (between(random, 0, 5)) {
    case 0:
      return {"(" + a.text + "+" + b.text + ")", [=](T x) { return a.value(x) + b.value(x); }};
    case 1:
      return {"(" + a.text + "-" + b.text + ")", [=](T x) { return a.value(x) - b.value(x); }};
    case 2:
      return {"(" + a.text + "*" + b.text + ")", [=](T x) { return a.value(x) * b.value(x); }};
    case 3:
      return {"(" + a.text + "/(1+abs(" + b.text + ")))",
              [=](T x) { return a.value(x) / (1 + std::abs(b.value(x))); }};
    case 4:
      return {"(-" + a.text + ")", [=](T x) { return -a.value(x); }};
    default:
      return {"fma(" + a.text + "," + b.text + "," + c.text + ")",
              [=](T x) { return std::fma(a.value(x), b.value(x), c.value(x)); }};
  }
}

TYPED_TEST(Formulas, RandomOnesIntegrateByTheStatedRule) {
  using T = TypeParam;
  Random random(1);
  for (int trial = 0; trial < 60; ++trial) {
    const auto f = random_expression<T>(random, 5);
    const Integral integral{formula::parse(f.text), {-0.7, -0.7F}, {1.1, 1.1F}, "", {}};
    const Index n = trial < 8 ? 1 + trial : between(random, 1, trial % 10 == 0 ? 40'000 : 300);
    const T a = integral.from.as<T>();
    const T length = integral.to.as<T>() - a;
    Terms<T> terms;
    for (Index i = 0; i < n; ++i)
      terms.a.push_back(f.value(
          std::fma(static_cast<T>(static_cast<double>(i) + 0.5), length / static_cast<T>(n), a)));
    for (const Mode mode : reproducible_modes) {
      const T expected = oracle::expected_sum(library_mode(mode), terms, oracle::Kernel::sum) *
                             length / static_cast<T>(n) +
                         0;
      for (const Backend backend : built_backends())
        ASSERT_TRUE(same_bits(run_integral<T>(backend, mode, integral, n), expected))
            << f.text << ", " << name_of(mode);
    }
  }
}

TEST(FormulaErrors, NameTheCauseAndThePlace) {
  const std::pair<std::string, const char*> cases[] = {
      {"2x", "character 2: an operator is missing"},
      {"(x + 1", "')' is missing"},
      {"x +", "ends too soon"},
      {"sine(x)", "did you mean 'sin'"},
      {"min(x)", "takes 2 arguments, not 1"},
      {"x)", "unexpected ')'"},
      {"1e999", "too large"},
      {"0,5 * x", "decimal mark"},
      {"sin x", "needs '('"},
      {std::string(101, '(') + "x" + std::string(101, ')'), "at most 100 deep"},
      {std::string(5000, '1'), "at most 4000 characters"}};
  for (const auto& [text, cause] : cases) {
    try {
      formula::parse(text);
      ADD_FAILURE() << text << " was accepted";
    } catch (const InputError& error) {
      EXPECT_NE(std::string(error.what()).find(cause), std::string::npos) << error.what();
    }
  }
  EXPECT_THROW(formula::parse_constant("2 * x"), InputError);
}

TEST(FormulaLimits, NestingCountsParenthesesAndReachesItsLimit) {
  for (const std::string opening : {"(", "-(", "abs(", "1^2*(", "max(0, "}) {
    std::string text = "x";
    for (int i = 0; i < formula::deepest; ++i) text.insert(0, opening).append(")");
    EXPECT_EQ(value_at(formula::parse(text), 3.0), 3) << opening;
    EXPECT_THROW(formula::parse(opening + text + ")"), InputError) << opening;
  }
  EXPECT_EQ(value_at(formula::parse(std::string(formula::longest - 1, '-') + "x"), 3.0), -3);
}

TEST(FormulaLimits, LongHornerFormsNeedFewSlots) {
  std::string text = "x";
  for (int i = 0; i < 90; ++i) text.insert(0, i % 2 == 0 ? "fma(2, 0.5, " : "(x/x + ").append(")");
  EXPECT_EQ(value_at(formula::parse(text), 3.0), 93);
}

}  // namespace
}  // namespace test
