#pragma once
// The distances from the exact result at which a claim's verdict changes. docs/judging.md derives
// them.

#include "miniapp/judge/evidence.hpp"
#include "miniapp/judge/orders.hpp"
#include "miniapp/model/verdict.hpp"

namespace miniapp::judge {

class Scales {
 public:
  Scales(const Evidence& evidence, const Claim& claim, double integrand_allowance);

  [[nodiscard]] const Format& format() const { return format_; }

  /// From the exact result and the magnitude alone. A closer look may clear a suspicious element.
  [[nodiscard]] Verdict first_verdict(Index i) const;
  /// Against the least of the rigorous bounds.
  [[nodiscard]] Assessment assess(Index i) const;

  /// Whether element i is `expected`, to every bit or every printed digit.
  [[nodiscard]] bool is_same(Index i, double expected) const;
  /// The least distance from element i that means anything.
  [[nodiscard]] double resolution(Index i) const;

  /// How far roundings of random sign may take element i from a sum, whatever its terms are.
  [[nodiscard]] double usual_error(Index i, double sum, double magnitude) const;
  /// The same for known terms, which may allow more.
  [[nodiscard]] double usual_error(Index i, const Tally& tally) const;

 private:
  [[nodiscard]] double terms(Index i) const { return static_cast<double>(evidence_.terms_of(i)); }
  [[nodiscard]] double printing_slack(Index i) const;
  /// `spread` is the root of n times the sum of the terms' squares, or less.
  [[nodiscard]] double random_error(Index i, double sum, double magnitude, double spread) const;
  /// How far the other program's terms may be from the problem's, in all.
  [[nodiscard]] double term_slack(Index i) const;
  [[nodiscard]] double slack(Index i) const;
  [[nodiscard]] double limit_from_value(Index i, double most) const;

  const Evidence& evidence_;
  const Claim& claim_;
  Format format_;
  double deviations_;
  samesum::ErrorBound any_order_;
  Tolerance tolerance_;
  double integrand_allowance_;
  double exact_up_to_;  // Up to this magnitude, no operation in any order rounds.
};

}  // namespace miniapp::judge
