#pragma once

#include <algorithm>
#include <cmath>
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

}  // namespace miniapp
