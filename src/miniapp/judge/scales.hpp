#pragma once
// The distances from the exact result at which a claim's verdict changes.

#include "miniapp/judge/evidence.hpp"
#include "miniapp/model/verdict.hpp"

namespace miniapp::judge {

class Scales {
 public:
  Scales(const Evidence& evidence, const Claim& claim);

  /// Of the claim's element `place`, if it were meant for output `index`.
  [[nodiscard]] Verdict verdict(Index place, Index index) const;
  [[nodiscard]] Assessment assess(Index place, Index index) const;

  /// Whether the element is `expected`, give or take the rounding that happens in practice.
  [[nodiscard]] bool is_near(Index place, double expected, double magnitude, double unit = 0) const;
  /// Whether the element is `expected`, to every bit or every printed digit.
  [[nodiscard]] bool is_same(Index place, double expected) const;
  /// What is_near allows.
  [[nodiscard]] double usual_error(Index place, double expected, double magnitude,
                                   double unit = 0) const;

  [[nodiscard]] double integrand_allowance() const { return integrand_allowance_; }

 private:
  [[nodiscard]] double value(Index place) const {
    return claim_.values[static_cast<std::size_t>(place)];
  }
  [[nodiscard]] double printing_slack(Index place) const;

  const Evidence& evidence_;
  const Claim& claim_;
  Tolerance tolerance_;
  double integrand_allowance_;
};

}  // namespace miniapp::judge
