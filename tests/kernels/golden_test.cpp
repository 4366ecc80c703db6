#include "miniapp/check/golden.hpp"

#include "kernels/generated.hpp"

namespace test {
namespace {

template <class T>
std::vector<T> by_oracle(const Problem& problem, Mode mode) {
  if (!problem.integral) return generated<T>(problem).expected(library_mode(mode));
  const T a = problem.integral->from.as<T>();
  const T length = problem.integral->to.as<T>() - a;
  const auto n = static_cast<T>(problem.n);
  Terms<T> terms;
  for (Index i = 0; i < problem.n; ++i) {
    const T x = std::fma(static_cast<T>(static_cast<double>(i) + 0.5), length / n, a);
    terms.a.push_back(
        evaluate(problem.integral->integrand, {x, static_cast<float>(x)}).template as<T>());
  }
  return {oracle::expected_sum(library_mode(mode), terms, oracle::Kernel::sum) * length / n};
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
        if (!has_matrices(golden.problem.kernel)) return;
        // The program has no way to run the GPU's engine on a CPU.
        EXPECT_TRUE(
            same_bits(library::run_product(library::all_targets().back(), library_mode(entry.first),
                                           generated<T>(golden.problem))
                          .values,
                      values));
      });
    }
  }
}

}  // namespace
}  // namespace test
