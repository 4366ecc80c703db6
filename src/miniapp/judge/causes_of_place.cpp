#include "miniapp/judge/causes.hpp"
#include "miniapp/judge/layout.hpp"

namespace miniapp::judge {
namespace {

layout::Mismatches mismatches_of(const Inquiry& q) {
  return {q.evidence.problem.result_shape(), q.claim.values, [&q](Index i) { return q.is_bad(i); }};
}

}  // namespace

std::string find_permutation(const Inquiry& q) {
  const auto fits = [&](Index place, Index index) {
    if (q.scales.is_same(place, q.exact(index))) return true;
    if (place == index) return !q.is_bad(place);
    const double distance = std::abs(q.value(place) - q.exact(index));
    const double usual = q.scales.usual_error(place, q.exact(index), q.magnitude(index));
    // Where the exact values are all alike, any permutation is near. It must also be nearer.
    return distance <= std::clamp(std::abs(q.value(place) - q.exact(place)) / 4, usual, 8 * usual);
  };
  return layout::find_permutation(without_unit_axes(q.evidence.problem.result_shape()),
                                  q.claim.shape, fits, "the right result");
}

std::string find_unwritten_part(const Inquiry& q) {
  if (q.size() != 1) {
    // Equal elements are no sign where the exact ones are about equal too.
    if (std::isinf(q.value(0))) return {};
    bool is_level = q.value(0) != 0;
    for (Index i = 0; i < q.size() && is_level; ++i)
      is_level =
          q.value(i) == q.value(0) && 8 * std::abs(q.exact(i) - q.exact(0)) < std::abs(q.exact(0));
    return is_level ? "" : layout::find_unwritten_part(mismatches_of(q));
  }
  // Where the terms cancel, a sum that was computed can be zero too.
  return q.value(0) == 0 && 1024 * std::abs(q.exact(0)) > q.magnitude(0)
             ? "it is 0, so it was probably never written"
             : "";
}

std::string find_first_nan(const Inquiry& q) {
  if (q.size() != 1) return layout::find_first_nan(mismatches_of(q));
  return std::isnan(q.value(0)) && q.is_bad(0) ? "it is NaN, and the exact result is not" : "";
}

}  // namespace miniapp::judge
