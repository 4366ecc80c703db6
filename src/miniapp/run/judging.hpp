#pragma once

#include <string>
#include <vector>

#include "miniapp/model/problem.hpp"
#include "miniapp/model/verdict.hpp"

namespace miniapp {

struct Verdicts {
  std::string text;
  std::vector<JudgedResult> results;
};

/// Judges the deck's results from elsewhere against one problem, on this rank alone.
Verdicts judge_results(const Deck& deck, const Problem& problem, Backend backend);

}  // namespace miniapp
