#pragma once

#include <optional>
#include <string>
#include <vector>

#include "miniapp/run/launch.hpp"
#include "miniapp/run/ledger.hpp"
#include "miniapp/run/output_path.hpp"

namespace miniapp {

struct RunRequest {
  std::string deck;
  std::vector<std::string> settings;
  OutputRequest output;
  bool dry_run = false;
  /// A file for the cases as CSV. If empty, they go to standard output in place of the table.
  std::optional<std::string> csv;
  std::string command;
  Attributes facts;  // for the file's root
};

/// Collective. Times and records each case that the ledger does not have yet.
void run_cases(const Group& world, const Deck& deck, Ledger& ledger, report::Console& console);

/// Collective. Returns the exit status.
int run_deck(const Launch& launch, const RunRequest& request);

}  // namespace miniapp
