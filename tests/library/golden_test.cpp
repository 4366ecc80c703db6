#include "miniapp/check/golden.hpp"

#include "support/generated.hpp"

namespace test {
namespace {

template <class T>
std::vector<T> by_oracle(const Problem& problem, Mode mode) {
  if (!problem.integral) return generated<T>(problem).expected(mode);
  const T a = problem.integral->from.as<T>();
  const T length = problem.integral->to.as<T>() - a;
  const auto n = static_cast<T>(problem.n);
  Terms<T> terms;
  for (Index i = 0; i < problem.n; ++i) {
    const T x = std::fma(static_cast<T>(static_cast<double>(i) + 0.5), length / n, a);
    terms.a.push_back(
        evaluate(problem.integral->integrand, {x, static_cast<float>(x)}).template as<T>());
  }
  return {oracle::expected_sum(mode, terms, Kernel::sum) * length / n};
}

TEST(Golden, DigestsAreThoseOfThePlainLoopsAndMpfr) {
  for (const check::Golden& golden : check::goldens()) {
    for (const auto& entry : golden.digests) {
      with_precision(golden.problem.precision, [&]<class T>(T) {
        const Tensor result =
            allocate("result", Block::all_of(golden.problem.result_extents()), precision_of<T>);
        const std::vector<T> values = by_oracle<T>(golden.problem, entry.first);
        std::copy(values.begin(), values.end(), result.data<T>());
        EXPECT_EQ(to_hex(digest_of(result)), to_hex(entry.second))
            << golden.problem.description() << ", " << name_of(entry.first);
      });
    }
  }
}

}  // namespace
}  // namespace test
