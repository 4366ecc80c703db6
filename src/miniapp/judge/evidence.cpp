#include "miniapp/judge/evidence.hpp"

#include "miniapp/arrays/load.hpp"

namespace miniapp::judge {
namespace {

/// Decimals and integers have no precision of their own.
bool is_binary_float(const Array& result) { return !result.half_units && result.digits > 0; }

}  // namespace

Shape without_unit_axes(Shape shape) {
  std::erase(shape, 1);
  return shape;
}

Precision precision_to_judge(const Array& result, const Problem& problem) {
  return is_binary_float(result) && result.digits > std::numeric_limits<float>::digits
             ? Precision::f64
             : problem.precision;
}

Claim read_claim(const Array& result, const Problem& problem) {
  const Index size = size_of(result.shape);
  Claim claim{
      result.label,
      result.shape,
      arrays::values_of(result, 0, size),
      {},
      is_binary_float(result) ? Format::with_digits(result.digits) : Format::of(problem.precision)};
  if (result.half_units) claim.half_units = arrays::values_of(*result.half_units, 0, size);
  if (result.batch_last && result.shape.size() == 3) {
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
