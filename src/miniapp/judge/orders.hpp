#pragma once
// One output's sum, added again in the orders that honest programs use.

#include <string>
#include <vector>

#include "miniapp/judge/terms.hpp"

namespace miniapp::judge {

/// What one pass over an output's terms shows.
struct Tally {
  double sum = 0;  // nearly exact
  double magnitude = 0;
  double norm = 0;        // the root of the sum of the terms' squares
  double loop_noise = 0;  // the same, of the errors of the loop's steps, less their local mean
  /// The left-to-right loop in its usual forms. The last one has fused multiply-adds.
  std::vector<double> loops;
};

Tally tally_terms(Terms& terms, Index output, const Method& method);

/// Where a block starts. The first blocks take the remainder, as in OpenMP's static schedule.
inline Index block_start(Index block, Index blocks, Index n) {
  return block * (n / blocks) + std::min(block, n % blocks);
}

struct Order {
  enum class Kind { split, backward, shuffled, sorted };

  Kind kind;
  /// A split cuts the terms into blocks, and each block's terms go to its lanes in turn.
  Index blocks = 1;
  Index lanes = 1;
  double result = 0;
  bool is_stuck = false;  // Every part stopped growing at a power of two.

  /// As in "it is what a loop gives ...".
  [[nodiscard]] std::string description() const;
};

/// Orders that are tried together, from the cheapest family to the dearest.
enum class Family { blocks, lanes, rearranged };

std::vector<Order> add_in_orders(Terms& terms, Index output, int digits, Family family);

}  // namespace miniapp::judge
