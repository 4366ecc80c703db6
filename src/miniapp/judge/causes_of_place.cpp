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
    return q.scales.is_near(place, q.evidence.exact.value(index),
                            q.evidence.magnitude.value(index));
  };
  return layout::find_permutation(without_unit_axes(q.evidence.problem.result_shape()),
                                  q.claim.shape, fits, "the right result");
}

std::string find_unwritten_part(const Inquiry& q) {
  return layout::find_unwritten_part(mismatches_of(q));
}

std::string find_first_nan(const Inquiry& q) {
  if (q.size() != 1) return layout::find_first_nan(mismatches_of(q));
  return std::isnan(q.value(0)) && q.is_bad(0) ? "it is NaN, and the exact result is not" : "";
}

}  // namespace miniapp::judge
