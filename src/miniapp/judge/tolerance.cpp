#include "miniapp/judge/tolerance.hpp"

#include <algorithm>

namespace miniapp::judge {
namespace {

template <class T>
Format format_of() {
  return {samesum::unit_roundoff<T>, std::numeric_limits<T>::denorm_min(),
          std::numeric_limits<T>::max()};
}

}  // namespace

Format Format::of(Precision precision) {
  return precision == Precision::f32 ? format_of<float>() : format_of<double>();
}

Format Format::with_digits(int digits) {
  constexpr int half_digits = 11;
  if (digits == half_digits) return {0x1p-11, 0x1p-24, 65504};
  if (digits > std::numeric_limits<float>::digits) return format_of<double>();
  // f32, and formats such as bfloat16 that have its range.
  return {std::ldexp(1.0, -digits), std::ldexp(1.0, -125 - digits),
          std::ldexp(1 - std::ldexp(1.0, -digits), 128)};
}

Tolerance::Tolerance(const Problem& problem, Format format, samesum::ErrorBound bound,
                     Extremes extremes, bool may_overflow)
    : reference_(Format::of(problem.precision)), bound_(bound), may_overflow_(may_overflow) {
  const auto n = static_cast<double>(std::max<Index>(problem.terms(), 1));
  // Pairwise's own bound, with room for the midpoint rule's two further roundings.
  inflation_ = 1 / (1 - (70 + std::log2(n)) * reference_.unit);
  lost_ = problem.operands() == 1 ? 0 : 2 * n * reference_.smallest;
  overflow_at_ = format.largest / (1 + bound.of_magnitude) / (1 + 8 * format.unit);
  finite_magnitude_ = n * extremes[0] * (has_products(problem.kernel) ? extremes[1] : 1);
  if (const auto& integral = problem.integral) {
    // The reference rounds the sum, and both sides then multiply and divide it.
    bound_ = {bound.of_magnitude * (1 + 8 * format.unit), bound.of_sum + 6 * format.unit,
              bound.absolute + 3 * format.smallest};
    overflow_at_ *= std::min(std::abs(integral->to.f64 - integral->from.f64), 1.0) / n / 2;
  }
}

Tolerance Tolerance::none(const Problem& problem) {
  Tolerance tolerance(problem, Format::of(problem.precision), {}, {}, false);
  tolerance.bound_ = {};
  tolerance.overflow_at_ = std::numeric_limits<double>::quiet_NaN();
  return tolerance;
}

}  // namespace miniapp::judge
