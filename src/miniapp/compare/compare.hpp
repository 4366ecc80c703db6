#pragma once

#include <string>

namespace miniapp::compare {

struct Comparison {
  bool agrees;
  std::string text;
};

/// Pairs the cases of two result files by problem and mode. They agree if some pair could be
/// checked, and no pair differs by more than its mode allows.
Comparison compare(const std::string& first_path, const std::string& second_path);

}  // namespace miniapp::compare
