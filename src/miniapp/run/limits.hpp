#pragma once
// What the machine can do at best, measured on every rank at once.

#include <string>
#include <vector>

#include "miniapp/model/problem.hpp"
#include "miniapp/run/group.hpp"

namespace miniapp {

struct RankRate {
  std::string host;
  double rate;
};

/// Collective. Every rank runs the whole of the deck's one problem by itself, for so long in each
/// mode. Returns, by rank, the rate of the fastest.
std::vector<RankRate> rates_alone(const Group& world, const Deck& deck, double seconds);

/// A line for each node that has ranks well below the median rate, or nothing.
std::string slow_ranks(const std::vector<RankRate>& ranks, const std::string& measure);

}  // namespace miniapp
