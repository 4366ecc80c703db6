#pragma once
// Whether a result from elsewhere is wrong, or only rounded differently.

#include <string>

#include "miniapp/judge/scales.hpp"

namespace miniapp::judge {

JudgedResult rule(const Evidence& evidence, const Claim& claim);

/// The ruling as lines for a person.
std::string to_text(const JudgedResult& ruling, const Claim& claim, const Problem& problem);

}  // namespace miniapp::judge
