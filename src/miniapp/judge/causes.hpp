#pragma once
// Each of these tests one kind of explanation for a claim, and words it if it holds.

#include <string>

#include "miniapp/judge/scales.hpp"

namespace miniapp::judge {

struct Inquiry {
  const Evidence& evidence;
  const Claim& claim;
  const Scales& scales;
  /// Of each element, as it stands.
  const std::vector<Verdict>& verdicts;

  [[nodiscard]] Index size() const { return std::ssize(verdicts); }
  [[nodiscard]] bool is_bad(Index i) const {
    return verdicts[static_cast<std::size_t>(i)] >= Verdict::suspicious;
  }
  [[nodiscard]] double value(Index i) const { return claim.values[static_cast<std::size_t>(i)]; }
};

// From where the bad elements are.
std::string find_permutation(const Inquiry& q);
std::string find_unwritten_part(const Inquiry& q);
std::string find_first_nan(const Inquiry& q);

// From computing some outputs again, in the way that a fault would.
std::string find_naive_loop(const Inquiry& q);
std::string find_operand_layout(const Inquiry& q);
std::string find_lost_precision(const Inquiry& q);
std::string find_missing_terms(const Inquiry& q);

}  // namespace miniapp::judge
