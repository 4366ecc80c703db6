#pragma once

#include <bit>
#include <cstdint>
#include <string>

#include "miniapp/judge/tolerance.hpp"

namespace miniapp::compare {

inline bool same_bits(double a, double b) {
  return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b);
}

/// Between values that are not the same. It is infinite unless both are finite.
inline double distance(double a, double b) {
  return std::isfinite(a) && std::isfinite(b) ? std::abs(a - b)
                                              : std::numeric_limits<double>::infinity();
}

/// A tally of the elements in which two arrays differ.
class Differences {
 public:
  /// Ulps are those of the coarser precision.
  Differences(Shape shape, Precision of_a, Precision of_b);

  /// `index` counts in row-major order, and must rise from call to call.
  void add(Index index, double a, double b);

  [[nodiscard]] Index count() const { return count_; }
  [[nodiscard]] double most_ulps() const { return most_ulps_; }
  [[nodiscard]] double largest() const { return worst_distance_; }
  /// "3 of 12 elements, up to 2 ulps apart".
  [[nodiscard]] std::string summary() const;
  /// Lines for the first few, and for the one that differs most.
  [[nodiscard]] std::string listing() const;

 private:
  struct Element {
    Index index = -1;
    double a = 0;
    double b = 0;
  };
  [[nodiscard]] std::string line(const Element& element, std::string_view remark) const;

  Shape shape_;
  Precision of_a_;
  Precision of_b_;
  judge::Format format_;
  Index count_ = 0;
  double most_ulps_ = 0;
  double worst_distance_ = 0;
  Element worst_;
  std::vector<Element> first_;
};

}  // namespace miniapp::compare
