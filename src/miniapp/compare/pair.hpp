#pragma once
// Compares two cases that have the same problem and mode.

#include <string>

#include "miniapp/h5/result_reader.hpp"

namespace miniapp::compare {

struct Side {
  const h5::Snapshot& file;
  const Record& record;
};

enum class Agreement { same_bits, within_bounds, unchecked, differs };

struct Outcome {
  Agreement agreement;
  std::string summary;
  std::string details{};  // whole lines
};

Outcome compare_pair(const Side& a, const Side& b);

}  // namespace miniapp::compare
