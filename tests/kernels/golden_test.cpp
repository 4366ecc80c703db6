#include "miniapp/check/golden.hpp"

#include "kernels/generated.hpp"

namespace test {
namespace {

/// Tries every pair of the cube's points. A sparse row has the order of GEMM.
template <class T>
std::vector<T> stencil_by_oracle(const Problem& problem, Mode mode) {
  const Index side = std::llround(std::cbrt(problem.n));
  const int points = problem.a.stencil_points;
  const std::vector<T> x = generated<T>(problem, 1, Block::all_of(problem.b_extents()));
  std::vector<T> y;
  for (Index row = 0; row < problem.m; ++row) {
    Terms<T> terms;
    for (Index column = 0; column < problem.n; ++column) {
      Index squared = 0;
      for (const Index step : {Index{1}, side, side * side}) {
        const Index apart = row / step % side - column / step % side;
        squared += apart * apart;
      }
      if (squared > (points == 7 ? 1 : 3)) continue;
      terms.a.push_back(static_cast<T>(squared == 0 ? points - 1 : -1));
      terms.b.push_back(x[static_cast<std::size_t>(column)]);
    }
    y.push_back(oracle::expected_sum(library_mode(mode), terms, oracle::Kernel::gemm));
  }
  return y;
}

/// Of a matrix. Each line has the order of a row of matvec.
template <class T>
std::vector<T> axis_sums_by_oracle(const Problem& problem, Mode mode) {
  const std::vector<T> a = generated<T>(problem, 0, Block::all_of(problem.a_extents()));
  std::vector<Terms<T>> lines(static_cast<std::size_t>(problem.axis == 0 ? problem.n : problem.m));
  const auto n = static_cast<std::size_t>(problem.n);
  for (std::size_t i = 0; i < a.size(); ++i)
    lines[problem.axis == 0 ? i % n : i / n].a.push_back(a[i]);
  std::vector<T> sums;
  sums.reserve(lines.size());
  for (const Terms<T>& line : lines)
    sums.push_back(oracle::expected_sum(library_mode(mode), line, oracle::Kernel::matvec));
  return sums;
}

template <class T>
std::vector<T> by_oracle(const Problem& problem, Mode mode) {
  if (has_sparse_matrix(problem.kernel)) return stencil_by_oracle<T>(problem, mode);
  if (has_axis(problem.kernel)) return axis_sums_by_oracle<T>(problem, mode);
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
