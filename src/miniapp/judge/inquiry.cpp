#include "miniapp/judge/inquiry.hpp"

#include <algorithm>

namespace miniapp::judge {

Inquiry::Inquiry(Replays& kept, const Claim& examined)
    : replays(kept),
      evidence(kept.evidence()),
      claim(examined),
      scales(evidence, claim, replays.allowance(claim.digits)) {
  verdicts.reserve(claim.values.size());
  for (Index i = 0; i < size(); ++i) verdicts.push_back(scales.first_verdict(i));
}

double Inquiry::excess(Index i) const {
  if (verdict(i) == Verdict::correctly_rounded) return 0;
  const double ratio =
      std::abs(value(i) - exact(i)) / scales.usual_error(i, exact(i), magnitude(i));
  return std::isnan(ratio) ? std::numeric_limits<double>::infinity() : ratio;
}

std::vector<Index> Inquiry::spread(Index count, Index budget) const {
  const Index affordable =
      std::max<Index>(budget / std::max<Index>(evidence.problem.terms(), 1), 1);
  count = std::min({count, affordable, size()});
  std::vector<Index> outputs;
  for (Index i = 0; i < count; ++i) {
    const Index first = i * size() / count;
    // The second term keeps the stride from staying in one column.
    outputs.push_back(first + i % ((i + 1) * size() / count - first));
  }
  return outputs;
}

}  // namespace miniapp::judge
