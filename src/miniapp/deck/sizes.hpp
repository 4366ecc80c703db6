#pragma once

#include <optional>

#include "miniapp/model/problem.hpp"

namespace miniapp::deck {

struct GivenSizes {
  std::optional<Index> batch;
  std::optional<Index> m;
  std::optional<Index> n;
  std::optional<Index> k;
  std::optional<Index> axis;  // Below zero, it counts from the end.
};

/// Sets a problem's sizes from the deck's and its operands'. Throws InputError, with the numbers,
/// where they disagree or say too little.
void infer_sizes(Problem& problem, const GivenSizes& given);

}  // namespace miniapp::deck
