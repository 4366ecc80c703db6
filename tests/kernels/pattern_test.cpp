#include <set>

#include "kernels/generated.hpp"
#include "miniapp/patterns/info.hpp"

namespace test {
namespace {

template <class T>
class Patterns : public testing::Test {};
TYPED_TEST_SUITE(Patterns, Precisions, );

template <class T>
Problem problem_of(const std::string& pattern, Kernel kernel, Index m, Index n, Index k) {
  Problem problem{kernel,
                  precision_of<T>,
                  std::nullopt,
                  m,
                  n,
                  k,
                  7,
                  pattern_operand(pattern),
                  pattern_operand(pattern),
                  nullptr};
  return problem;
}

TYPED_TEST(Patterns, DependOnlyOnTheGlobalIndex) {
  using T = TypeParam;
  for (const patterns::Info& pattern : patterns::all()) {
    Problem problem = problem_of<T>(pattern.name, Kernel::gemm, 13, 13, 13);
    problem.batch = 3;
    for (const int operand : {0, 1}) {
      const std::vector<T> whole = generated<T>(problem, operand, Block::all_of({3, 13, 13}),
                                                Layout::right, built_backends()[0]);
      for (const Block& block :
           {Block{{3, 13, 13}, {1, 2, 5}, {2, 9, 7}}, Block{{3, 13, 13}, {0, 4, 3}, {3, 1, 9}},
            Block{{3, 13, 13}, {2, 0, 12}, {1, 13, 1}}}) {
        std::vector<T> part;
        for (Index i = 0; i < block.size(); ++i) {
          part.push_back(whole[static_cast<std::size_t>(
              block.index_of(i / block.count[2] / block.count[1],
                             i / block.count[2] % block.count[1], i % block.count[2]))]);
        }
        for (const Layout layout : {Layout::right, Layout::left})
          EXPECT_TRUE(same_bits(generated<T>(problem, operand, block, layout), part))
              << pattern.name;
      }
    }
  }
}

TYPED_TEST(Patterns, AreWhatTheyAreCalled) {
  using T = TypeParam;
  constexpr double n = 200 * 200;
  const auto values = [](const char* pattern) {
    return generated<T>(problem_of<T>(pattern, Kernel::gemm, 200, 200, 200)).a;
  };
  const auto mean = [&](const char* pattern, const auto& f) {
    double sum = 0;
    for (const T x : values(pattern)) sum += static_cast<double>(f(x));
    return sum / n;
  };
  const auto distinct = [&](const char* pattern) {
    const std::vector<T> all = values(pattern);
    return std::set<T>(all.begin(), all.end());
  };
  const auto has_bits = [](int bits) {
    return [=](T x) { return std::fmod(std::ldexp(x, bits - 1 - std::ilogb(x)), 1) == 0; };
  };
  EXPECT_NEAR(mean("normal", [](T x) { return x; }), 0, 0.02);
  EXPECT_NEAR(mean("normal", [](T x) { return x * x; }), 1, 0.03);
  EXPECT_NEAR(mean("normal", [](T x) { return std::abs(x) > 2; }), 0.0455, 0.005);
  EXPECT_NEAR(mean("uniform", [](T x) { return x; }), 0.5, 0.01);
  EXPECT_EQ(mean("uniform", [](T x) { return x >= 0 && x < 1; }), 1);
  EXPECT_NEAR(mean("sparse", [](T x) { return x == 0; }), 0.75, 0.01);
  EXPECT_EQ(distinct("zeros"), std::set<T>{0});
  EXPECT_EQ(distinct("ones"), std::set<T>{1});
  EXPECT_EQ(distinct("constant"), std::set<T>{T{3.14159265358979323846L}});
  EXPECT_EQ(distinct("ternary"), (std::set<T>{-1, 0, 1}));
  EXPECT_EQ(distinct("integers").size(), 19U);
  EXPECT_EQ(mean("one_bit", has_bits(1)), 1);
  EXPECT_EQ(mean("truncated", has_bits(8)), 1);
  EXPECT_LT(mean("truncated", has_bits(7)), 0.6);
  EXPECT_EQ(mean("subnormal", [](T x) { return std::fpclassify(x) == FP_SUBNORMAL; }), 1);
  EXPECT_NEAR(mean("wide", [](T x) { return std::ilogb(x) == -50 || std::ilogb(x) == 49; }), 0.02,
              0.004);
  const std::vector<T> sorted = values("sorted");
  EXPECT_TRUE(std::is_sorted(sorted.begin(), sorted.end()) && sorted.front() < T{-0.99} &&
              sorted.back() > T{0.99});
  const std::vector<T> board = values("checkerboard");
  EXPECT_TRUE(board[0] != 0 && board[1] == 0 && board[200] == 0 && board[201] != 0);
  EXPECT_EQ(values("index")[17 * 200 + 5], 17'005);
}

TYPED_TEST(Patterns, SeedsAndOperandsDiffer) {
  Problem problem = problem_of<TypeParam>("normal", Kernel::dot, 1, 10, 1);
  const auto first = generated<TypeParam>(problem);
  ++problem.seed;
  EXPECT_NE(first.a, first.b);
  EXPECT_NE(first.a, generated<TypeParam>(problem).a);
}

TYPED_TEST(Patterns, IllConditionedReachesItsCondition) {
  using T = TypeParam;
  for (const Kernel kernel : {Kernel::sum, Kernel::dot, Kernel::matvec, Kernel::gemm}) {
    for (const double condition : {1.0, 1e3, 1e16, 1e40, sizeof(T) == 4 ? 1e60 : 1e300}) {
      for (const Index terms : {3, 10, 1001}) {
        Problem problem =
            problem_of<T>("ill_conditioned", kernel, 3, kernel == Kernel::gemm ? 2 : terms, terms);
        problem.a.pattern.parameter = problem.b.pattern.parameter = condition;
        const library::Product<T> product = generated<T>(problem);
        for (Index output = 0; output < product.m * product.n; ++output) {
          Terms<T> t = product.terms_of(output);
          const double sum = oracle::exact_sum(t);
          for (T& x : t.a) x = std::abs(x);
          for (T& x : t.b) x = std::abs(x);
          EXPECT_NEAR(std::log2(oracle::exact_sum(t) / std::abs(sum) / condition), 0, 2)
              << product.shape() << " at " << condition;
        }
      }
    }
  }
}

}  // namespace
}  // namespace test
