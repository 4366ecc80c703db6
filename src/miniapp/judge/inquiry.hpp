#pragma once
// One claim under examination.

#include <vector>

#include "miniapp/judge/replays.hpp"
#include "miniapp/judge/scales.hpp"

namespace miniapp::judge {

struct Inquiry {
  /// Gives each element its first verdict.
  Inquiry(Replays& kept, const Claim& examined);

  [[nodiscard]] Index size() const { return claim.size(); }
  [[nodiscard]] double value(Index i) const { return claim.value(i); }
  [[nodiscard]] double exact(Index i) const { return evidence.exact.value(i); }
  [[nodiscard]] double magnitude(Index i) const { return std::abs(evidence.magnitude.value(i)); }
  [[nodiscard]] Verdict verdict(Index i) const { return verdicts[static_cast<std::size_t>(i)]; }
  [[nodiscard]] bool is_bad(Index i) const { return fails(verdict(i)); }
  /// The problem's own terms, in the claim's arithmetic.
  [[nodiscard]] Method plain() const { return {claim.digits}; }

  /// Element i's error, in units of the usual one. It is infinite for an Inf or a NaN that differs.
  [[nodiscard]] double excess(Index i) const;

  /// At most `count` outputs, spread over the result, within a budget of terms.
  [[nodiscard]] std::vector<Index> spread(Index count, Index budget) const;

  Replays& replays;
  const Evidence& evidence;
  const Claim& claim;
  Scales scales;
  std::vector<Verdict> verdicts;
};

}  // namespace miniapp::judge
