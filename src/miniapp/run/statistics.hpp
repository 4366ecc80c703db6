#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "miniapp/model/record.hpp"

namespace miniapp {

struct Interval {
  double middle;
  double low;
  double high;
};

/// The median, and an interval that misses the true one with probability at most `risk`. It takes
/// the samples to be independent and nothing more, so timing's long tails cannot mislead it.
inline Interval median_interval(std::vector<double> samples, double risk) {
  std::sort(samples.begin(), samples.end());
  const std::size_t n = samples.size();
  // The median is below the k-th sample, from 0, when at most k of n fair coins show heads.
  double exactly = std::ldexp(1.0, -static_cast<int>(n));
  double at_most = exactly;
  std::size_t k = 0;
  if (2 * at_most > risk) return {median_of(samples), 0, std::numeric_limits<double>::infinity()};
  for (; k + 1 < n / 2; ++k) {
    exactly *= static_cast<double>(n - k) / static_cast<double>(k + 1);
    at_most += exactly;
    if (2 * at_most > risk) break;
  }
  return {median_of(samples), samples[k], samples[n - 1 - k]};
}

/// What a pattern's ratio of times shows, given that of a control whose true ratio is 1.
inline std::string finding_of(const Interval& ratio, const Interval& control) {
  constexpr double most_noise = 1.1;
  const auto is_near_one = [](const Interval& i) {
    return i.low <= 1 && i.high >= 1 && i.low >= 1 / most_noise && i.high <= most_noise;
  };
  // An effect must stand clear of whatever a noisy control seemed to show.
  const bool is_quiet = is_near_one(control);
  if (ratio.high < (is_quiet ? 1 : std::min(control.low, 1.0))) return "faster";
  if (ratio.low > (is_quiet ? 1 : std::max(control.high, 1.0))) return "slower";
  return is_quiet && is_near_one(ratio) ? "no measurable difference" : "inconclusive";
}

}  // namespace miniapp
