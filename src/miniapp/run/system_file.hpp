#pragma once

#include <filesystem>
#include <fstream>
#include <optional>
#include <string>

namespace miniapp {

/// The first number in a file under /proc or /sys, or the one after the word `label`.
inline std::optional<double> read_system_number(const std::filesystem::path& path,
                                                const std::string& label = "") {
  std::ifstream file(path);
  std::string word;
  while (word != label && file >> word) {
  }
  double number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

}  // namespace miniapp
