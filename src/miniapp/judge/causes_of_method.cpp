#include <algorithm>
#include <bit>
#include <cstdint>

#include <fmt/format.h>

#include "miniapp/judge/causes.hpp"
#include "miniapp/kernels/kernels.hpp"

namespace miniapp::judge {
namespace {

/// How a program misreads a square or oblong operand.
enum class Misreading { none, column_major_as_rows, row_major_as_columns };

/// The factors of one output's terms.
class Terms {
 public:
  Terms(const Evidence& evidence, Index output, Misreading of_a = Misreading::none,
        Misreading of_b = Misreading::none)
      : evidence_(evidence), of_a_(of_a), of_b_(of_b) {
    const Triple extents = evidence.problem.result_extents();
    item_ = output / extents[2] / extents[1];
    row_ = output / extents[2] % extents[1];
    column_ = output % extents[2];
  }

  [[nodiscard]] Index count() const { return evidence_.problem.terms(); }

  [[nodiscard]] double a(Index k) const {
    const Problem& problem = evidence_.problem;
    if (!problem.integral)
      return has_matrices(problem.kernel) ? element(evidence_.a, row_, k, of_a_)
                                          : evidence_.a.value(k);
    const double x = problem.integral->from.f64 + (static_cast<double>(k) + 0.5) * step();
    return evaluate(problem.integral->integrand, {x, static_cast<float>(x)}).f64;
  }

  [[nodiscard]] double b(Index k) const {
    if (evidence_.problem.integral) return step();
    return has_products(evidence_.problem.kernel) ? element(evidence_.b, k, column_, of_b_) : 1;
  }

 private:
  [[nodiscard]] double step() const {
    return (evidence_.problem.integral->to.f64 - evidence_.problem.integral->from.f64) /
           static_cast<double>(count());
  }

  [[nodiscard]] double element(const Tensor& matrix, Index i, Index j,
                               Misreading misreading) const {
    const Index rows = matrix.block.count[1];
    const Index columns = matrix.block.count[2];
    const auto at = [&](Index row, Index column) {
      return matrix.value(item_ * matrix.strides[0] + row * matrix.strides[1] +
                          column * matrix.strides[2]);
    };
    if (misreading == Misreading::column_major_as_rows)
      return at((i * columns + j) % rows, (i * columns + j) / rows);
    return misreading == Misreading::row_major_as_columns
               ? at((j * rows + i) / columns, (j * rows + i) % columns)
               : at(i, j);
  }

  const Evidence& evidence_;
  Misreading of_a_;
  Misreading of_b_;
  Index item_;
  Index row_;
  Index column_;
};

/// Outputs to compute again: the first bad one, then others spread over the result, within a budget
/// of terms.
std::vector<Index> sample(const Inquiry& q, Index budget) {
  const Index count =
      std::clamp<Index>(budget / std::max<Index>(q.evidence.problem.terms(), 1), 1, q.size());
  std::vector<Index> outputs;
  for (Index i = 0; i < q.size() && outputs.empty() && count < q.size(); ++i) {
    if (q.is_bad(i)) outputs.push_back(i);
  }
  // The second term keeps the stride from staying in one column.
  for (Index i = 0; i < count; ++i)
    outputs.push_back(i * (q.size() / count) + i % (q.size() / count));
  return outputs;
}

/// Whether every sampled output is near the sum of term(output, k).
template <class Term>
bool fits(const Inquiry& q, const Term& term) {
  constexpr Index budget = 1 << 22;
  const std::vector<Index> outputs = sample(q, budget);
  return std::all_of(outputs.begin(), outputs.end(), [&](Index output) {
    long double sum = 0;
    double magnitude = 0;
    for (Index k = 0; k < q.evidence.problem.terms(); ++k) {
      const double value = term(output, k);
      sum += value;
      magnitude += std::abs(value);
    }
    return q.scales.is_near(output, static_cast<double>(sum), magnitude);
  });
}

template <class T>
double left_to_right(const Terms& terms, bool fused) {
  T sum = 0;
  for (Index k = 0; k < terms.count(); ++k) {
    const auto a = static_cast<T>(terms.a(k));
    const auto b = static_cast<T>(terms.b(k));
    sum = fused ? std::fma(a, b, sum) : sum + a * b;
  }
  return sum;
}

/// With 11 significant bits: rounded half away from zero, or cut off.
double as_tf32(double x, bool rounds) {
  const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(x));
  return std::bit_cast<float>((bits + (rounds ? 0x1000U : 0U)) & ~0x1fffU);
}

}  // namespace

std::string find_naive_loop(const Inquiry& q) {
  const Problem& problem = q.evidence.problem;
  const std::string match = q.claim.half_units.empty() ? "bit for bit" : "to every printed digit";
  const std::string text = "it is " + match + " what the naive left-to-right loop gives";
  if (problem.integral)
    return q.evidence.naive_integral && q.scales.is_same(0, *q.evidence.naive_integral) ? text : "";

  constexpr Index budget = Index{1} << 27;
  const std::vector<Index> outputs = sample(q, budget);
  const bool in_f32 = q.claim.format.unit == Format::of(Precision::f32).unit;
  for (const bool fused : {false, true}) {
    const auto matches = [&](Index output) {
      const Terms terms(q.evidence, output);
      return q.scales.is_same(output, in_f32 ? left_to_right<float>(terms, fused)
                                             : left_to_right<double>(terms, fused));
    };
    if (!std::all_of(outputs.begin(), outputs.end(), matches)) continue;
    return text + (fused ? " with fused multiply-adds" : "") +
           (std::ssize(outputs) < q.size()
                ? fmt::format(", in all {} outputs tried", outputs.size())
                : "");
  }
  return {};
}

std::string find_operand_layout(const Inquiry& q) {
  const Problem& problem = q.evidence.problem;
  if (!has_matrices(problem.kernel)) return {};
  for (const Misreading how :
       {Misreading::row_major_as_columns, Misreading::column_major_as_rows}) {
    const std::string confusion = how == Misreading::row_major_as_columns
                                      ? "row-major and read as column-major"
                                      : "column-major and read as row-major";
    const auto with = [&](Misreading of_a, Misreading of_b, bool of_result) {
      return fits(q, [&](Index output, Index k) {
        const Index item = problem.m * problem.n;
        const Index at = output % item;
        const Index moved = how == Misreading::row_major_as_columns
                                ? at % problem.m * problem.n + at / problem.m
                                : at % problem.n * problem.m + at / problem.n;
        const Terms terms(q.evidence, of_result ? output - at + moved : output, of_a, of_b);
        return terms.a(k) * terms.b(k);
      });
    };
    if (with(how, Misreading::none, false))
      return "it is the product with `a` transposed in memory: stored " + confusion;
    if (problem.kernel != Kernel::gemm) continue;
    if (with(Misreading::none, how, false))
      return "it is the product with `b` transposed in memory: stored " + confusion;
    if (with(how, how, false))
      return "it is the product with both operands transposed in memory: stored " + confusion;
    if (with(how, how, true))
      return "row-major and column-major are confused in all three matrices; for square ones that "
             "gives b times a";
  }
  return {};
}

std::string find_lost_precision(const Inquiry& q) {
  const Format single = Format::of(Precision::f32);
  if (q.claim.format.unit < single.unit) {
    bool all_near = true;
    for (Index i = 0; i < q.size() && all_near; ++i)
      all_near = q.scales.is_near(i, q.evidence.exact.value(i), q.evidence.magnitude.value(i),
                                  single.unit);
    if (!all_near) return {};
    const bool all_f32 = std::all_of(q.claim.values.begin(), q.claim.values.end(),
                                     [](double x) { return static_cast<float>(x) == x; });
    return std::string("it is f64 with only f32 accuracy: ") +
           (all_f32 ? "every value is exactly a float"
                    : "an operand, a temporary or the sum passed through a float");
  }
  if (!has_products(q.evidence.problem.kernel)) return {};
  for (const bool rounds : {true, false}) {
    const auto term = [&](Index output, Index k) {
      const Terms terms(q.evidence, output);
      return as_tf32(terms.a(k), rounds) * as_tf32(terms.b(k), rounds);
    };
    if (fits(q, term))
      return fmt::format(
          "it is f32 with only TF32's accuracy: the operands were {} to 11 bits, as on tensor "
          "cores",
          rounds ? "rounded" : "cut");
  }
  // Ties may have gone another way. Then the size of the errors is the only sign.
  constexpr double tf32_unit = 0x1p-11;
  constexpr Index enough = 16;
  const double root_n = std::sqrt(static_cast<double>(q.evidence.problem.terms()));
  Index typical = 0;
  for (Index i = 0; i < q.size(); ++i) {
    const double scale =
        tf32_unit * (q.evidence.magnitude.value(i) / root_n + std::abs(q.evidence.exact.value(i)));
    const double error = std::abs(q.value(i) - q.evidence.exact.value(i));
    if (!(error <= 8 * scale)) return {};
    typical += error > scale / 32 ? 1 : 0;
  }
  return q.size() >= enough && 2 * typical > q.size()
             ? "it is f32 with only about TF32's accuracy, of 11 bits"
             : "";
}

std::string find_missing_terms(const Inquiry& q) {
  constexpr Index most_terms = Index{1} << 24;
  constexpr std::size_t most_outputs = 8;
  const Index n = q.evidence.problem.terms();
  std::vector<Index> outputs = sample(q, Index{most_outputs} * n);
  outputs.resize(std::min(outputs.size(), most_outputs));
  std::vector<long double> sums(outputs.size());
  std::vector<double> magnitudes(outputs.size());
  Index matches = 0;
  Index roundest = 0;
  double by_chance = 0;
  for (Index k = 0; k < std::min(n - 1, most_terms); ++k) {
    bool all_near = true;
    double chance = 1;
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      const Terms terms(q.evidence, outputs[i]);
      const double term = terms.a(k) * terms.b(k);
      sums[i] += term;
      magnitudes[i] += std::abs(term);
      const auto sum = static_cast<double>(sums[i]);
      all_near = all_near && q.scales.is_near(outputs[i], sum, magnitudes[i]);
      if (all_near)
        chance *= std::fmin(q.scales.usual_error(outputs[i], sum, magnitudes[i]) *
                                std::pow(k + 1, 1.5) / magnitudes[i],
                            1);
    }
    if (!all_near) continue;
    const auto zeros = [](Index x) { return std::countr_zero(static_cast<std::uint64_t>(x)); };
    if (matches++ > 0 && zeros(k + 1) <= zeros(roundest)) continue;
    roundest = k + 1;
    by_chance = chance;
  }
  // Some partial sum is near almost any value. The match must be too close, or too round, for
  // chance.
  if (matches == 0 || (by_chance > 0.01 && (roundest & -roundest) < 64 * matches)) return {};
  return fmt::format(
      "it is the sum of only the first {} of the {} terms, as when a launch or a loop is too small",
      roundest, n);
}

}  // namespace miniapp::judge
