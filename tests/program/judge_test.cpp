// No honest way to compute a result may be called wrong.

#include "miniapp/judge/judge.hpp"

#include <algorithm>
#include <cstdio>
#include <functional>
#include <numeric>

#include "miniapp/arrays/number.hpp"
#include "miniapp/formula/parser.hpp"
#include "miniapp/judge/scales.hpp"
#include "support/harness.hpp"

namespace test {
namespace {

/// A random order, a random tree, and fused or rounded products at random. Some orders are sorted
/// or left to right, which is where errors are largest.
template <class T>
T honest_sum(Random& random, const Terms<double>& terms) {
  std::vector<std::size_t> order(terms.a.size());
  std::iota(order.begin(), order.end(), 0);
  const Index kind = between(random, 0, 3);
  if (kind == 1)
    std::sort(order.begin(), order.end(), [&](auto i, auto j) { return terms.a[i] > terms.a[j]; });
  if (kind > 1) std::shuffle(order.begin(), order.end(), random);
  std::vector<T> partial(static_cast<std::size_t>(kind == 3 ? between(random, 1, 64) : 1));
  const Index fused = between(random, 0, 2);
  for (const std::size_t i : order) {
    T& sum = partial[static_cast<std::size_t>(between(random, 0, std::ssize(partial) - 1))];
    const auto a = static_cast<T>(terms.a[i]);
    const auto b = static_cast<T>(terms.b.empty() ? 1 : terms.b[i]);
    sum = between(random, 0, 1) < fused ? std::fma(a, b, sum) : sum + a * b;
  }
  return std::accumulate(partial.begin(), partial.end(), T{0});
}

Tensor tensor_of(const std::vector<double>& values, Precision precision) {
  Tensor tensor = allocate("test", Block::all_of({1, std::ssize(values), 1}), precision);
  with_precision(precision, [&]<class T>(T) {
    std::transform(values.begin(), values.end(), tensor.data<T>(),
                   [](double x) { return static_cast<T>(x); });
  });
  return tensor;
}

judge::Evidence evidence_for(const Problem& problem, const Terms<double>& terms) {
  Call call = allocate_call(built_backends()[0], problem, Layout::right, {});
  call.a = tensor_of(terms.a, problem.precision);
  call.b = tensor_of(terms.b, problem.precision);
  execute(call);
  const Tensor exact = std::exchange(call.result, allocate("magnitude", {}, problem.precision));
  Integral of_magnitude = problem.integral ? *problem.integral : Integral{};
  of_magnitude.integrand.program.push_back({Operation::abs});
  call.integral = &of_magnitude;
  call.mode = Mode::pairwise;
  without_signs(call, [&] { execute(call); });
  return {problem, call.a, call.b, exact, call.result};
}

judge::Claim claim_of(double value, int digits) { return {"", {}, {value}, {}, digits, true}; }

Terms<double> hard_terms(Random& random, bool is_dot, bool in_f32_range, bool as_floats) {
  const Index n = between(random, 1, between(random, 0, 1) == 0 ? 4 : 3000);
  const int top = (in_f32_range ? 126 : 1022) / (is_dot ? 2 : 1) - 2;
  const int scales[] = {0, 0, 0, top, -top - 12};
  const int scale = scales[between(random, 0, 4)];
  const int spread = static_cast<int>(between(random, 0, 1)) * 20;
  Terms<double> terms{random_values<double>(random, n, scale - spread, scale),
                      random_values<double>(random, is_dot ? n : 0, scale, scale)};
  // Terms just under half an ulp of the first are all lost, which is the worst case.
  if (between(random, 0, 4) == 0) {
    for (std::size_t i = 0; i < terms.a.size(); ++i)
      terms.a[i] = i == 0 ? 1 : (in_f32_range ? 0x1p-24 : 0x1p-53) * 0.9999;
    std::fill(terms.b.begin(), terms.b.end(), 1);
  }
  for (auto* values : {&terms.a, &terms.b}) {
    for (double& x : *values) x = as_floats ? static_cast<float>(x) : x;
  }
  return terms;
}

TEST(Judge, CallsNoHonestSumWrong) {
  Random random(1);
  double largest_share = 0;
  for (int trial = 0; trial < 1500; ++trial) {
    Problem problem;
    problem.kernel = trial % 2 == 0 ? Kernel::dot : Kernel::sum;
    problem.precision = trial % 3 == 0 ? Precision::f32 : Precision::f64;
    const bool claims_f32 = trial % 3 != 2;
    const Terms<double> terms = hard_terms(random, problem.kernel == Kernel::dot, claims_f32,
                                           problem.precision == Precision::f32);
    problem.n = std::ssize(terms.a);
    const judge::Evidence evidence = evidence_for(problem, terms);
    for (int way = 0; way < 4; ++way) {
      judge::Claim claim = claims_f32 ? claim_of(honest_sum<float>(random, terms), 24)
                                      : claim_of(honest_sum<double>(random, terms), 53);
      if (way == 3 && trial % 3 != 1) {
        char text[64];
        std::snprintf(text, sizeof(text), "%.*g", static_cast<int>(between(random, 2, 17)),
                      claim.values[0]);
        claim.values = {arrays::parse_number(text).value_or(claim.values[0])};
        const arrays::Digits digits = arrays::digits_of(text);
        claim.half_units = {digits.is_decimal ? arrays::half_unit_at(digits.last_place) : 0};
      }
      const JudgedResult ruling = judge::Judge(evidence, true).rule(claim);
      ASSERT_NE(ruling.verdict, Verdict::wrong) << "trial " << trial << "\n"
                                                << judge::to_text(ruling, claim, problem);
      if (way < 3 && !ruling.worst.empty() && problem.n > 100 && ruling.worst[0].share <= 1)
        largest_share = std::max(largest_share, ruling.worst[0].share);
    }
  }
  EXPECT_GT(largest_share, 0.95) << "the bound should be tight, and this test should reach it";
}

double to_8_bits(double x) {
  int exponent = 0;
  const double fraction = std::frexp(x, &exponent);
  return std::ldexp(std::nearbyint(256 * fraction), exponent - 8);
}

// With 8 bits, n u passes 1 at 256 terms, and small whole numbers reach the edge of exactness.
TEST(Judge, KeepsItsSharperBoundsInAnyTree) {
  Random random(3);
  double largest_share = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    Problem problem;
    problem.n = between(random, 2, trial % 2 == 0 ? 100 : 3000);
    const Index kind = between(random, 0, 3);
    const Index negatives = between(random, 0, 1) * between(random, 0, 20);
    const double sign = between(random, 0, 1) == 0 ? 1 : -1;
    Terms<double> terms;
    for (Index i = 0; i < problem.n; ++i) {
      const auto whole = static_cast<double>(between(random, 0, 7));
      const double sizes[] = {1, whole, whole / 3, i == 0 ? 1 : 0x1p-8};
      terms.a.push_back(sizes[kind] * (between(random, 1, 100) <= negatives ? -sign : sign));
    }
    std::vector<double> sums(terms.a.size());
    std::transform(terms.a.rbegin(), terms.a.rend(), sums.begin(), to_8_bits);
    const Index reach = between(random, 0, 1) * between(random, 0, problem.n);
    while (sums.size() > 1) {
      const double last = sums.back();
      sums.pop_back();
      double& other = sums.rbegin()[between(random, 0, std::min(reach, std::ssize(sums) - 1))];
      other = to_8_bits(other + last);
    }
    const judge::Evidence evidence = evidence_for(problem, terms);
    const judge::Claim honest = claim_of(sums[0], 8);
    const judge::Assessment found = judge::Scales(evidence, honest, 0).assess(0);
    ASSERT_LE(found.error, found.limit) << "trial " << trial;
    if (problem.n > 256) largest_share = std::max(largest_share, found.error / found.limit);
    if (negatives > 0 || evidence.exact.value() == 0) continue;
    for (const double impossible : {0.0, -sums[0]}) {
      const judge::Claim claim = claim_of(impossible, 8);
      ASSERT_EQ(judge::Scales(evidence, claim, 0).first_verdict(0), Verdict::wrong) << trial;
    }
  }
  EXPECT_GT(largest_share, 0.8) << "a stuck sum should come near the bound";
}

template <class T>
void expect_honest_integrals(Random& random) {
  const std::pair<const char*, std::function<T(T)>> integrands[] = {
      {"4 / (1 + x*x)", [](T x) { return 4 / std::fma(x, x, T{1}); }},
      {"sin(100 * x)", [](T x) { return std::sin(100 * x); }},
      {"(1 - cos(x)) / x^2", [](T x) { return (1 - std::cos(x)) / x / x; }},
      {"exp(-x^2) / sqrt(x)", [](T x) { return std::exp(-x * x) * std::pow(x, T{-0.5}); }},
      {"x^3 - 0.1 * x", [](T x) { return x * (x * x - T{0.1}); }}};
  for (const auto& [text, f] : integrands) {
    for (int trial = 0; trial < 24; ++trial) {
      Problem problem;
      problem.kernel = Kernel::integrate;
      problem.precision = precision_of<T>;
      problem.n = between(random, 1, trial % 2 == 0 ? 5 : 5000);
      const T a = trial % 3 == 0 ? 0 : T{0.3};
      const T b = T{1.7};
      problem.integral = std::make_shared<Integral>(Integral{
          formula::parse(text), {a, static_cast<float>(a)}, {b, static_cast<float>(b)}, "", {}});
      const T h = (b - a) / static_cast<T>(problem.n);
      Terms<double> terms;
      for (Index i = 0; i < problem.n; ++i)
        terms.a.push_back(f(trial % 4 < 2 ? a + (static_cast<T>(i) + T{0.5}) * h
                                          : a + h / 2 + static_cast<T>(i) * h));
      judge::Claim claim =
          claim_of(honest_sum<T>(random, terms) * h, std::numeric_limits<T>::digits);
      const judge::Evidence evidence = evidence_for(problem, {});
      const JudgedResult ruling = judge::Judge(evidence, true).rule(claim);
      ASSERT_FALSE(fails(ruling.verdict)) << text << ", n = " << problem.n << "\n"
                                          << judge::to_text(ruling, claim, problem);
    }
  }
}

TEST(Judge, PassesEveryHonestIntegral) {
  Random random(2);
  expect_honest_integrals<float>(random);
  expect_honest_integrals<double>(random);
}

// `verify` must be able to fail.
TEST(Tolerance, RejectsWhatAModeCannotGive) {
  using Outcome = judge::Assessment::Outcome;
  constexpr double infinity = std::numeric_limits<double>::infinity();
  Problem problem;
  problem.n = 100;
  const auto outcome = [&](Mode mode, double value, double exact, double magnitude) {
    const judge::Tolerance tolerance(problem, judge::Format::of(Precision::f64),
                                     error_bound(mode, problem), {1, 1}, !is_reproducible(mode));
    return tolerance.assess(value, exact, magnitude).outcome;
  };
  EXPECT_EQ(outcome(Mode::kahan, 1 + 0x2p-52, 1, 1), Outcome::within);
  EXPECT_EQ(outcome(Mode::kahan, 1 + 0x3p-52, 1, 1), Outcome::beyond);
  EXPECT_EQ(outcome(Mode::naive, 1 + 50 * 0x1p-52, 1, 1), Outcome::within);
  EXPECT_EQ(outcome(Mode::naive, 1 + 51 * 0x1p-52, 1, 1), Outcome::beyond);
  EXPECT_EQ(outcome(Mode::naive, infinity, 1, 1), Outcome::beyond);
  EXPECT_EQ(outcome(Mode::naive, 1, infinity, infinity), Outcome::beyond);
  EXPECT_EQ(outcome(Mode::naive, 1, std::nan(""), std::nan("")), Outcome::beyond);
  EXPECT_EQ(judge::Tolerance::none(problem).assess(1 + 0x1p-52, 1, 1).outcome, Outcome::beyond);
  EXPECT_EQ(judge::Tolerance::none(problem).assess(5e-324, 0, 0).outcome, Outcome::beyond);
}

}  // namespace
}  // namespace test
