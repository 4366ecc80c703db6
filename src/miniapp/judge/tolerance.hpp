#pragma once
// How far a value may lie from the exact result, by rounding alone. docs/judging.md derives it.

#include <array>
#include <cmath>
#include <limits>

#include "miniapp/model/problem.hpp"
#include "samesum/bounds.hpp"

namespace miniapp::judge {

/// A binary floating-point format.
struct Format {
  double unit;  // roundoff
  double smallest;
  double largest;

  static Format of(Precision precision);
  /// By the digits of its significand. Anything wider than f64 counts as f64.
  static Format with_digits(int digits);

  [[nodiscard]] double ulp(double x) const {
    return std::max(samesum::ulp<double>(std::min(std::abs(x), largest)) * (0x1p53 * unit),
                    smallest);
  }
};

/// The largest finite magnitude in each operand. Infinite where it is not known.
using Extremes = std::array<double, 2>;

struct Assessment {
  enum class Outcome { within, overflowed, beyond };

  Outcome outcome;
  double error;
  double limit;
};

class Tolerance {
 public:
  /// For sums in `format` that keep `bound`, against a reference in the problem's precision.
  Tolerance(const Problem& problem, Format format, samesum::ErrorBound bound, Extremes extremes,
            bool may_overflow);

  /// For a result that must be the reference.
  static Tolerance none(const Problem& problem);

  /// At least the true sum of the terms' magnitudes, from the computed one.
  [[nodiscard]] double at_most(double magnitude) const {
    return std::abs(magnitude) * inflation_ + lost_;
  }

  /// `magnitude` is the problem run in pairwise mode on its terms' magnitudes. `slack` is added to
  /// the limit.
  [[nodiscard]] Assessment assess(double value, double exact, double magnitude,
                                  double slack = 0) const {
    using Outcome = Assessment::Outcome;
    const double most = at_most(magnitude);
    const double half_ulp = reference_.ulp(exact) / 2;
    const double limit = bound_(most, std::abs(exact) + half_ulp) + half_ulp + slack;
    if (std::isfinite(value) && std::isfinite(exact)) {
      const double error = std::abs(value - exact);
      return {error > limit ? Outcome::beyond : Outcome::within, error, limit};
    }
    if (value == exact || (std::isnan(value) && std::isnan(exact))) return {Outcome::within, 0, 0};
    // No order of additions loses a NaN.
    const bool is_excused = !std::isnan(exact) && (may_overflow_ || std::isfinite(value)) &&
                            (std::isfinite(most) ? most : finite_magnitude_) >= overflow_at_;
    return {is_excused ? Outcome::overflowed : Outcome::beyond,
            std::numeric_limits<double>::infinity(), limit};
  }

 private:
  Format reference_;
  samesum::ErrorBound bound_;
  bool may_overflow_;
  double inflation_;
  double lost_;              // to underflow
  double overflow_at_;       // the least magnitude at which a partial sum can overflow
  double finite_magnitude_;  // at least that of the finite terms
};

}  // namespace miniapp::judge
