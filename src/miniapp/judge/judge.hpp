#pragma once
// Whether a result from elsewhere is wrong, or only rounded differently.

#include <string>

#include "miniapp/judge/replays.hpp"
#include "miniapp/model/verdict.hpp"

namespace miniapp::judge {

/// Judges any number of claims on one problem, and shares the work among them.
class Judge {
 public:
  Judge(const Evidence& evidence, bool deck_states_precision)
      : replays_(evidence), deck_states_precision_(deck_states_precision) {}

  /// It first narrows the claim's format, if the values show a narrower one.
  JudgedResult rule(Claim& claim);

 private:
  Replays replays_;
  bool deck_states_precision_;
};

/// The ruling as lines for a person.
std::string to_text(const JudgedResult& ruling, const Claim& claim, const Problem& problem);

}  // namespace miniapp::judge
