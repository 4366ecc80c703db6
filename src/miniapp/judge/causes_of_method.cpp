#include <algorithm>

#include <fmt/format.h>

#include "miniapp/judge/causes.hpp"

namespace miniapp::judge {
namespace {

/// Whether the worst error is at most that share of its magnitude. A fault that cannot reach as far
/// is not worth a pass over the terms.
bool is_in_reach(const Lineup& lineup, double share) {
  const Inquiry& q = lineup.inquiry();
  const Index i = lineup.worst();
  return std::abs(q.value(i) - q.exact(i)) <=
         share * q.magnitude(i) + q.scales.usual_error(i, q.exact(i), q.magnitude(i));
}

std::string through_a_float(const char* what) {
  return fmt::format("it is f64 with only f32 accuracy: {} passed through a float", what);
}

void consider_narrow_operands(Lineup& lineup, int digits, Rounding rounding) {
  const Inquiry& q = lineup.inquiry();
  const Problem& problem = q.evidence.problem;
  if (digits >= q.claim.digits || problem.integral) return;
  if (!is_in_reach(lineup, std::ldexp(8.0, -digits))) return;
  const auto consider = [&](const char* which, int a_digits, int b_digits) {
    const char* const how = rounding == Rounding::toward_zero ? "cut" : "rounded";
    std::string text;
    if (digits == f32_digits) {
      text = through_a_float(which);
    } else if (digits == f16_digits) {
      text = fmt::format(
          "it has only TF32's accuracy: it is the result with {} {} to 11 bits, as on tensor cores "
          "or in f16",
          which, how);
    } else {
      text = fmt::format(
          "it has only bf16's accuracy: it is the result with {} {} to bf16's 8 bits", which, how);
    }
    Method method = q.plain();
    method.a_digits = a_digits;
    method.b_digits = b_digits;
    method.rounding = rounding;
    lineup.consider({"digits", text, a_digits == b_digits || problem.operands() == 1 ? 8.0 : 32.0},
                    method);
  };
  if (problem.operands() == 1) return consider("the terms", digits, f64_digits);
  consider("the operands", digits, digits);
  consider("`a`", digits, f64_digits);
  consider("`b`", f64_digits, digits);
}

void consider_floats_on_the_way(Lineup& lineup) {
  const Inquiry& q = lineup.inquiry();
  const Problem& problem = q.evidence.problem;
  if (q.claim.digits <= f32_digits || !is_in_reach(lineup, 0x1p-12)) return;
  const auto consider = [&](const char* what, std::initializer_list<int Method::*> narrowed) {
    Method method = q.plain();
    for (const auto member : narrowed) method.*member = f32_digits;
    lineup.consider({"digits", through_a_float(what)}, method);
  };
  if (has_products(problem.kernel)) {
    consider("each product", {&Method::product_digits});
    consider("the operands and each product",
             {&Method::a_digits, &Method::b_digits, &Method::product_digits});
  }
  if (!problem.integral) return;
  consider("the integrand", {&Method::a_digits});
  consider("the step", {&Method::b_digits});
  consider("the integrand and the step", {&Method::a_digits, &Method::b_digits});
}

void consider_flushing(Lineup& lineup) {
  const Inquiry& q = lineup.inquiry();
  const Evidence& evidence = q.evidence;
  const double finest = std::min({evidence.of_a.grain, evidence.of_b.grain, evidence.grain()});
  if (evidence.problem.integral || flushed(finest, q.scales.format()) > 0) return;
  Method method = q.plain();
  method.flushes_subnormals = true;
  const Format& format = q.scales.format();
  lineup.consider({"flushing",
                   "it is the result with subnormals flushed to zero, as with -ffast-math or a "
                   "GPU's FTZ"},
                  [&](Index i) {
                    // Which partial sums are flushed depends on the order, and each is that small.
                    Tally tally = q.replays.tally(i, method);
                    tally.loop_noise += std::sqrt(static_cast<double>(evidence.problem.terms())) *
                                        format.smallest / format.unit / 8;
                    tally.sum = flushed(tally.sum, format);
                    return tally;
                  });
}

}  // namespace

void consider_layouts(Lineup& lineup) {
  const Inquiry& q = lineup.inquiry();
  const Problem& problem = q.evidence.problem;
  if (!has_matrices(problem.kernel)) return;
  for (const Misreading how :
       {Misreading::row_major_as_columns, Misreading::column_major_as_rows}) {
    const auto misreading = [&](bool a, bool b) {
      Method method = q.plain();
      if (a) method.a_misread = how;
      if (b) method.b_misread = how;
      return method;
    };
    const auto fault = [&](const char* which) {
      return Fault{"layout",
                   fmt::format("it is the product with {} transposed in memory: stored {}", which,
                               how == Misreading::row_major_as_columns
                                   ? "row-major and read as column-major"
                                   : "column-major and read as row-major")};
    };
    lineup.consider(fault("`a`"), misreading(true, false));
    if (problem.info().b[2] == Extent::one) continue;
    lineup.consider(fault("`b`"), misreading(false, true));
    lineup.consider(fault("both operands"), misreading(true, true));
    lineup.consider({"layout",
                     "row-major and column-major are confused in all three matrices; for square "
                     "ones that gives b times a"},
                    [&](Index i) {
                      const Index at = i % (problem.m * problem.n);
                      const Index moved = how == Misreading::row_major_as_columns
                                              ? at % problem.m * problem.n + at / problem.m
                                              : at % problem.n * problem.m + at / problem.n;
                      return q.replays.tally(i - at + moved, misreading(true, true));
                    });
  }
}

void consider_rounded_operands(Lineup& lineup) {
  for (const int digits : {f32_digits, f16_digits, bf16_digits})
    consider_narrow_operands(lineup, digits, Rounding::ties_to_even);
  consider_narrow_operands(lineup, f16_digits, Rounding::ties_away);
}

void consider_other_lost_digits(Lineup& lineup) {
  consider_narrow_operands(lineup, bf16_digits, Rounding::ties_away);
  for (const int digits : {f16_digits, bf16_digits})
    consider_narrow_operands(lineup, digits, Rounding::toward_zero);
  consider_floats_on_the_way(lineup);
  consider_flushing(lineup);
}

void consider_rules(Lineup& lineup) {
  const Inquiry& q = lineup.inquiry();
  const Index n = q.evidence.problem.n;
  if (!q.evidence.problem.integral || !is_in_reach(lineup, 1e4 / static_cast<double>(n))) return;
  const auto consider = [&](const char* kind, const char* text, Rule rule, int extra_intervals,
                            int extra_points) {
    Method method = q.plain();
    method.rule = rule;
    method.extra_intervals = extra_intervals;
    method.extra_points = extra_points;
    lineup.consider({kind, fmt::format("it is {}", text)}, method);
  };
  if (const auto truth = q.evidence.problem.integral->true_value) {
    lineup.consider({"truth", "it is the true integral, not the midpoint rule's sum"},
                    [&](Index i) {
                      Tally tally = q.replays.tally(i, q.plain());
                      tally.sum = *truth;
                      return tally;
                    });
  }
  consider("trapezoid", "the trapezoid rule, not the midpoint rule", Rule::trapezoid, 0, 0);
  if (n > 1) {
    consider("trapezoid", "the trapezoid rule on n points, so on n - 1 intervals", Rule::trapezoid,
             -1, 0);
  }
  consider("left", "the left rule, with each point at the start of its interval", Rule::left, 0, 0);
  consider("right", "the right rule, with each point at the end of its interval", Rule::right, 0,
           0);
  consider("left", "the left rule with one point too many, as from i <= n", Rule::left, 0, 1);
  consider("extra", "the midpoint rule with one point too many, as from i <= n", Rule::midpoint, 0,
           1);
}

void consider_factors(Lineup& lineup) {
  const Inquiry& q = lineup.inquiry();
  const Problem& problem = q.evidence.problem;
  const double ratio = q.value(lineup.worst()) / q.exact(lineup.worst());
  if (!std::isnormal(ratio)) return;
  const auto consider = [&](double factor, const std::string& how, double rivals) {
    if (factor == 1 || !(std::abs(ratio / factor - 1) < 0.1)) return;
    lineup.consider({"factor", "it is the right result " + how, rivals}, [&](Index i) {
      Tally tally = q.replays.tally(i, q.plain());
      for (double* x : {&tally.magnitude, &tally.norm, &tally.loop_noise}) *x *= std::abs(factor);
      for (double& loop : tally.loops) loop *= factor;
      tally.sum *= factor;
      return tally;
    });
  };
  consider(-1, "with the wrong sign", 10);
  if (problem.integral)
    consider(1 / Grid(problem, q.plain()).step, "before it is multiplied by the step", 10);
  consider(1 / static_cast<double>(problem.terms()), "divided by the number of terms", 10);
  constexpr double most_ranks = 1024;
  const double whole = std::round(std::max(ratio, 1 / ratio));
  if (ratio < 0 || whole > most_ranks) return;
  consider(whole, fmt::format("times {}", whole), 40 * whole);
  consider(1 / whole, fmt::format("divided by {}", whole), 40 * whole * whole);
}

}  // namespace miniapp::judge
