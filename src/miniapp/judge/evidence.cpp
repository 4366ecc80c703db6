#include "miniapp/judge/evidence.hpp"

#include <utility>

#include "miniapp/arrays/load.hpp"

namespace miniapp::judge {
namespace {

Survey survey(const Tensor& operand) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  double lowest = 0;
  double highest = 0;
  double grain = infinity;
  std::uint64_t fraction_bits = std::uint64_t{1} << 52;
  for (Index i = 0; i < operand.block.size(); ++i) {
    const double x = operand.value(i);
    if (x == 0 || !std::isfinite(x)) continue;
    lowest = std::min(lowest, x);
    highest = std::max(highest, x);
    grain = std::min(grain, last_bit_of(x));
    fraction_bits |= std::bit_cast<std::uint64_t>(x);
  }
  return {std::max(highest, -lowest), grain == infinity ? 1 : grain,
          f64_digits - std::countr_zero(fraction_bits), lowest < 0 && highest > 0};
}

/// An integrand's values are not at hand.
constexpr Survey unknown{std::numeric_limits<double>::infinity(), 0, f64_digits, true};

/// Decimals and integers have no format of their own.
int digits_of(const Array& result, const Problem& problem) {
  if (result.stated_digits) return *result.stated_digits;
  return !result.half_units && result.digits > 0 ? std::min(result.digits, f64_digits)
                                                 : judge::digits_of(problem.precision);
}

}  // namespace

Evidence::Evidence(const Problem& judged, Tensor first, Tensor second, Tensor exact_result,
                   Tensor sum_of_magnitudes, std::shared_ptr<const SparseRows> sparse_rows)
    : problem(judged),
      most_terms(judged.terms()),
      a(std::move(first)),
      b(std::move(second)),
      exact(std::move(exact_result)),
      magnitude(std::move(sum_of_magnitudes)),
      rows(std::move(sparse_rows)),
      of_a(problem.operands() > 0 ? survey(a) : unknown),
      of_b(problem.operands() > 1 ? survey(b) : Survey{}) {}

Shape without_unit_axes(Shape shape) {
  std::erase(shape, 1);
  return shape;
}

Claim read_claim(const Array& result, const Problem& problem) {
  const Index size = size_of(result.shape);
  Claim claim{result.label,
              result.shape,
              arrays::values_of(result, 0, size),
              {},
              digits_of(result, problem),
              result.stated_digits.has_value()};
  if (result.half_units) claim.half_units = arrays::values_of(*result.half_units, 0, size);
  if (has_matrices(problem.kernel) && result.batch_last && result.shape.size() == 3) {
    const Index pages = result.shape[2];
    const std::vector<double> stored = claim.values;
    for (Index i = 0; i < size; ++i) {
      claim.values[static_cast<std::size_t>(i % pages * (size / pages) + i / pages)] =
          stored[static_cast<std::size_t>(i)];
    }
    claim.shape = {pages, result.shape[0], result.shape[1]};
  }
  claim.shape = without_unit_axes(claim.shape);
  return claim;
}

}  // namespace miniapp::judge
