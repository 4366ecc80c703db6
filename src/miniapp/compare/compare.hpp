#pragma once
// docs/comparing.md gives the rules.

#include <string>

namespace miniapp::compare {

struct Request {
  /// Each is a result file, or an array as FILE or FILE:NAME.
  std::string first;
  std::string second;
  /// Excuses unpaired cases and unfinished runs.
  bool common_only = false;
};

struct Comparison {
  bool passes;
  std::string text;
};

Comparison compare(const Request& request);

}  // namespace miniapp::compare
