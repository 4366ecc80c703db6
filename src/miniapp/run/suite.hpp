#pragma once
// The fixed set of benchmarks. docs/suite.md defines its sizes and its figures.

#include "miniapp/run/run_deck.hpp"

namespace miniapp {

/// Collective. Returns the exit status. `is_small` shrinks every problem, to try the command.
int run_suite(const Launch& launch, const RunRequest& request, bool is_small);

}  // namespace miniapp
