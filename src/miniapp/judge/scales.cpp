#include "miniapp/judge/scales.hpp"

#include "miniapp/judge/integrand_allowance.hpp"

namespace miniapp::judge {
namespace {

/// Any order of additions, with or without fused multiply-adds.
Tolerance any_order(const Evidence& evidence, Format format) {
  const Problem& problem = evidence.problem;
  const auto n = static_cast<double>(problem.terms());
  const bool products = has_products(problem.kernel);
  samesum::ErrorBound bound{n * format.unit, 0, products ? n * format.smallest : 0};
  Extremes extremes = evidence.extremes;
  if (format.unit > Format::of(problem.precision).unit && problem.operands() > 0) {
    // The other program also had to round the operands, and some may have underflowed or
    // overflowed.
    const double growth = 1 + 3 * format.unit;
    bound = {bound.of_magnitude * growth + 3 * format.unit, 0,
             bound.absolute + (1 + bound.of_magnitude) * n * format.smallest *
                                  (products ? growth * (extremes[0] + extremes[1]) + 1 : 1)};
    if (std::max(extremes[0], extremes[1]) > format.largest)
      bound.of_magnitude = std::numeric_limits<double>::infinity();
  }
  return {problem, format, bound, extremes, true};
}

}  // namespace

Scales::Scales(const Evidence& evidence, const Claim& claim)
    : evidence_(evidence),
      claim_(claim),
      tolerance_(any_order(evidence, claim.format)),
      integrand_allowance_(evidence.problem.integral
                               ? judge::integrand_allowance(evidence.problem, claim.format)
                               : 0) {}

double Scales::printing_slack(Index place) const {
  const double half_unit =
      claim_.half_units.empty() ? 0 : claim_.half_units[static_cast<std::size_t>(place)];
  // Reading the decimal rounded it once more.
  return half_unit > 0 ? half_unit + samesum::ulp<double>(value(place)) / 2 : 0;
}

Assessment Scales::assess(Index place, Index index) const {
  return tolerance_.assess(value(place), evidence_.exact.value(index),
                           evidence_.magnitude.value(index),
                           printing_slack(place) + integrand_allowance_);
}

bool Scales::is_same(Index place, double expected) const {
  const double claimed = value(place);
  if (!std::isfinite(expected) || !std::isfinite(claimed))
    return claimed == expected || (std::isnan(claimed) && std::isnan(expected));
  const double distance = std::abs(claimed - expected);
  return distance == 0 || distance <= printing_slack(place) ||
         distance < claim_.format.ulp(std::min(std::abs(expected), std::abs(claimed))) / 2;
}

double Scales::usual_error(Index place, double expected, double magnitude, double unit) const {
  const auto n = static_cast<double>(evidence_.problem.terms());
  const double random_walk = 4 * std::max(unit, claim_.format.unit) *
                             (std::sqrt(n) * std::abs(expected) + 2 * std::abs(magnitude));
  return random_walk + n * claim_.format.smallest + printing_slack(place) + integrand_allowance_;
}

bool Scales::is_near(Index place, double expected, double magnitude, double unit) const {
  return is_same(place, expected) ||
         std::abs(value(place) - expected) <= usual_error(place, expected, magnitude, unit);
}

Verdict Scales::verdict(Index place, Index index) const {
  const double exact = evidence_.exact.value(index);
  if (is_same(place, exact)) return Verdict::correctly_rounded;
  if (assess(place, index).outcome == Assessment::Outcome::beyond) return Verdict::wrong;
  const bool is_usual =
      std::isfinite(value(place)) && is_near(place, exact, evidence_.magnitude.value(index));
  return is_usual ? Verdict::within_rounding : Verdict::suspicious;
}

}  // namespace miniapp::judge
