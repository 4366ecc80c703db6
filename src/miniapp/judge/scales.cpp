#include "miniapp/judge/scales.hpp"

#include <algorithm>

namespace miniapp::judge {
namespace {

/// Any order of additions, with or without fused multiply-adds.
samesum::ErrorBound any_order(const Evidence& evidence, Format format) {
  const Problem& problem = evidence.problem;
  const auto n = static_cast<double>(problem.terms());
  const bool products = has_products(problem.kernel);
  samesum::ErrorBound bound{n * format.unit, 0, products ? n * format.smallest : 0};
  if (format.unit > Format::of(problem.precision).unit && problem.operands() > 0) {
    // The other program also had to round the operands, and some may have underflowed or
    // overflowed.
    const double growth = 1 + 3 * format.unit;
    const double a = evidence.of_a.largest;
    const double b = evidence.of_b.largest;
    bound = {bound.of_magnitude * growth + 3 * format.unit, 0,
             bound.absolute + (1 + bound.of_magnitude) * n * format.smallest *
                                  (products ? growth * (a + b) + 1 : 1)};
    if (std::max(a, b) > format.largest)
      bound.of_magnitude = std::numeric_limits<double>::infinity();
  }
  return bound;
}

/// Multiples of the grain are values of the format up to this size, if the operands are in range.
double exact_up_to(const Evidence& evidence, Format format) {
  const bool in_range =
      std::min({evidence.of_a.grain, evidence.of_b.grain, evidence.grain()}) >= format.smallest &&
      std::max(evidence.of_a.largest, evidence.of_b.largest) <= format.largest;
  return in_range ? std::min(evidence.grain() / format.unit, format.largest) : -1;
}

/// So many standard deviations leave about one honest result in 100,000 outside, at any size.
double deviations_for(Index elements) {
  return std::sqrt(2 * std::log(1e5 * static_cast<double>(std::max<Index>(elements, 1))));
}

}  // namespace

Scales::Scales(const Evidence& evidence, const Claim& claim, double integrand_allowance)
    : evidence_(evidence),
      claim_(claim),
      format_(Format::with_digits(claim.digits)),
      deviations_(deviations_for(claim.size())),
      any_order_(any_order(evidence, format_)),
      tolerance_(evidence.problem, format_, any_order_,
                 {evidence.of_a.largest, evidence.of_b.largest}, true),
      integrand_allowance_(integrand_allowance),
      exact_up_to_(exact_up_to(
          evidence, claim.may_have_f32_products ? Format::of(Precision::f32) : format_)) {}

double Scales::printing_slack(Index i) const {
  const double half_unit = claim_.half_unit(i);
  // Reading the decimal rounded it once more.
  return half_unit > 0 ? half_unit + samesum::ulp<double>(claim_.value(i)) / 2 : 0;
}

double Scales::term_slack(Index i) const {
  if (!claim_.may_have_f32_products) return integrand_allowance_;
  const Format single = Format::of(Precision::f32);
  return 2 * (single.unit * std::abs(evidence_.magnitude.value(i)) + terms(i) * single.smallest);
}

/// The bound for terms that mostly have one sign, where no partial sum is much larger than the
/// result. `most` is at least the sum of the terms' magnitudes.
double Scales::limit_from_value(Index i, double most) const {
  const double exact = evidence_.exact.value(i);
  const double exact_ulp = Format::of(evidence_.problem.precision).ulp(exact);
  const double u = format_.unit;
  const double n = terms(i);
  const double in_terms = any_order_.absolute + term_slack(i);
  const bool has_both_signs = evidence_.of_a.has_both_signs || evidence_.of_b.has_both_signs;
  const double opposed = has_both_signs ? (most - std::abs(exact) + exact_ulp) / 2 + in_terms : 0;
  const double largest_partial = (exact < 0 ? -claim_.value(i) : claim_.value(i)) +
                                 printing_slack(i) + 2 * (1 + n * u) * opposed * (1 + 16 * u);
  return n * u * std::max(largest_partial, 0.0) * (1 + 16 * u) + 16 * u * most + in_terms +
         exact_ulp + printing_slack(i);
}

Assessment Scales::assess(Index i) const {
  const double magnitude = evidence_.magnitude.value(i);
  Assessment found = tolerance_.assess(claim_.value(i), evidence_.exact.value(i), magnitude,
                                       printing_slack(i) + term_slack(i));
  if (!std::isfinite(found.error) || !std::isfinite(found.limit)) return found;
  const double most = tolerance_.at_most(magnitude);
  found.limit =
      most <= exact_up_to_ ? printing_slack(i) : std::min(found.limit, limit_from_value(i, most));
  if (found.error > found.limit) found.outcome = Assessment::Outcome::beyond;
  return found;
}

bool Scales::is_same(Index i, double expected) const {
  const double claimed = claim_.value(i);
  if (!std::isfinite(expected) || !std::isfinite(claimed))
    return claimed == expected || (std::isnan(claimed) && std::isnan(expected));
  const double distance = std::abs(claimed - expected);
  return distance == 0 || distance <= printing_slack(i) ||
         distance < format_.ulp(std::min(std::abs(expected), std::abs(claimed))) / 2;
}

double Scales::resolution(Index i) const {
  return std::max({printing_slack(i), format_.ulp(claim_.value(i)) / 2, evidence_.grain() / 2,
                   format_.smallest});
}

double Scales::slack(Index i) const {
  // An integrand's allowance takes every rounding at its worst, four times over.
  const double in_terms = term_slack(i) / (evidence_.problem.integral ? 8 : 2);
  return any_order_.absolute + format_.smallest + printing_slack(i) + in_terms;
}

double Scales::random_error(Index i, double sum, double magnitude, double spread) const {
  const double u = format_.unit;
  // What overflowed in its own computation is at least the largest number.
  const double largest = Format::of(evidence_.problem.precision).largest;
  for (double* x : {&sum, &magnitude, &spread}) *x = std::fmin(std::abs(*x), largest);
  // Partial sums that grow steadily give a normal error. Those that wander give a longer tail.
  const double steady = u * 0.25 * deviations_ * std::sqrt(terms(i)) * sum;
  const double wandering = u * 0.07 * deviations_ * deviations_ * spread;
  // Long before errors reach a share of the magnitude, they stop being random.
  return std::min(steady + wandering, magnitude * (0x1p-7 + 4 * u));
}

double Scales::usual_error(Index i, double sum, double magnitude) const {
  return random_error(i, sum, magnitude, magnitude) + slack(i);
}

double Scales::usual_error(Index i, const Tally& tally) const {
  return std::max(random_error(i, tally.sum, tally.magnitude, std::sqrt(terms(i)) * tally.norm),
                  deviations_ * tally.loop_noise) +
         slack(i);
}

Verdict Scales::first_verdict(Index i) const {
  const double exact = evidence_.exact.value(i);
  if (is_same(i, exact)) return Verdict::correctly_rounded;
  const Assessment found = assess(i);
  if (found.outcome == Assessment::Outcome::beyond) return Verdict::wrong;
  const bool is_usual = std::isfinite(found.error) &&
                        found.error <= usual_error(i, exact, evidence_.magnitude.value(i));
  return is_usual ? Verdict::within_rounding : Verdict::suspicious;
}

}  // namespace miniapp::judge
