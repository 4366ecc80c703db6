#pragma once

#include <string>

#include "miniapp/model/problem.hpp"

namespace miniapp {

struct Verdicts {
  std::string text;
  bool any_wrong = false;
};

/// Judges the deck's results from elsewhere against one problem, on this rank alone.
Verdicts judge_results(const Deck& deck, const Problem& problem, Backend backend);

}  // namespace miniapp
