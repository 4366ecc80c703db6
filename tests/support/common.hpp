#pragma once
// Seeded data, and comparisons of bits.

#include <bit>
#include <cmath>
#include <cstdint>
#include <random>
#include <sstream>
#include <vector>

#include <gtest/gtest.h>

#include "support/exact.hpp"

namespace test {

using oracle::Terms;
using samesum::Index;
using Random = std::mt19937_64;
using Precisions = testing::Types<float, double>;

template <class T>
testing::AssertionResult same_bits(T actual, T expected) {
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  if (std::bit_cast<Bits>(actual) == std::bit_cast<Bits>(expected))
    return testing::AssertionSuccess();
  std::ostringstream text;
  text << std::hexfloat << actual << " is not " << expected;
  return testing::AssertionFailure() << text.str();
}

template <class T>
testing::AssertionResult same_bits(const std::vector<T>& actual, const std::vector<T>& expected) {
  if (actual.size() != expected.size()) return testing::AssertionFailure() << "the sizes differ";
  for (std::size_t i = 0; i < actual.size(); ++i) {
    if (testing::AssertionResult one = same_bits(actual[i], expected[i]); !one)
      return one << " at output " << i;
  }
  return testing::AssertionSuccess();
}

inline Index between(Random& random, Index least, Index most) {
  return std::uniform_int_distribution<Index>(least, most)(random);
}

/// Normal values, scaled by powers of two from `lowest` to `highest`.
template <class T>
std::vector<T> random_values(Random& random, Index count, int lowest = 0, int highest = 0) {
  std::normal_distribution<T> normal;
  std::vector<T> values(static_cast<std::size_t>(count));
  for (T& x : values)
    x = std::ldexp(normal(random), static_cast<int>(between(random, lowest, highest)));
  return values;
}

}  // namespace test
