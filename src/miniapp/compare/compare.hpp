#pragma once
// docs/comparing.md gives the rules.

#include <optional>
#include <string>
#include <string_view>

namespace miniapp::compare {

struct Request {
  /// Each is a result file, or an array as FILE or FILE:NAME.
  std::string first;
  std::string second;
  /// Excuses unpaired cases and unfinished runs.
  bool common_only = false;
  /// The most that a case's time in the second may be, over that in the first.
  std::optional<double> max_slowdown;
  /// A file for the pairs as CSV, or empty for standard output.
  std::optional<std::string> csv;
  bool force = false;
};

inline constexpr std::string_view csv_headings =
    "case_a,case_b,problem,sum,setup_a,setup_b,seconds_a,seconds_b,slowdown,agreement,too_slow\n";

struct Comparison {
  bool passes;
  std::string text;
  std::string csv{};  // of two result files
};

Comparison compare(const Request& request);

}  // namespace miniapp::compare
