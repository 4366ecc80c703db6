#pragma once
// Whether a result from elsewhere is wrong, or only rounded differently.

#include <string>
#include <vector>

#include "miniapp/judge/scales.hpp"

namespace miniapp::judge {

struct Finding {
  Shape at;
  double value;
  double exact;
  double ulps;
  double share;  // of the bound
};

struct Ruling {
  Verdict verdict = Verdict::correctly_rounded;
  std::array<Index, 4> counts{};  // of the elements with each verdict
  std::vector<Finding> worst;
  std::vector<std::string> causes;
  std::vector<std::string> caveats;
};

Ruling rule(const Evidence& evidence, const Claim& claim);

/// The ruling as lines for a person.
std::string to_text(const Ruling& ruling, const Claim& claim, const Problem& problem);

}  // namespace miniapp::judge
