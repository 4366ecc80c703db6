#pragma once

#include <string>
#include <vector>

#include "miniapp/run/commands.hpp"
#include "miniapp/run/run_deck.hpp"

namespace miniapp {

struct CommandLine {
  enum class Command { print, run, compare, report, check, suite, info };

  Command command = Command::run;
  std::string text;  // to print: the help, or the version
  RunRequest run;
  bool is_small = false;  // of the suite
  compare::Request compare;
  ReportRequest report;
  std::vector<std::string> kokkos_options;
};

/// `words` start with the program's name. Throws InputError.
CommandLine parse_command_line(const std::vector<std::string>& words);

}  // namespace miniapp
