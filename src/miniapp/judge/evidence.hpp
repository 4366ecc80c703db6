#pragma once
// What a verdict rests on. Every tensor is whole and on the host.

#include <optional>
#include <vector>

#include "miniapp/judge/tolerance.hpp"
#include "miniapp/model/tensor.hpp"

namespace miniapp::judge {

struct Evidence {
  const Problem& problem;
  Tensor a;
  Tensor b;
  Tensor exact;      // row-major
  Tensor magnitude;  // row-major
  Extremes extremes;
  /// For an integral, the result of the left-to-right loop, if it could be run.
  std::optional<double> naive_integral;
};

/// A result from elsewhere.
struct Claim {
  std::string label;
  Shape shape;                     // as its file has it, less axes of one element
  std::vector<double> values;      // in row-major order of that shape
  std::vector<double> half_units;  // empty unless it was decimal
  Format format;
};

/// The precision in which a result must be judged: the wider of its own and the problem's.
Precision precision_to_judge(const Array& result, const Problem& problem);

Claim read_claim(const Array& result, const Problem& problem);

Shape without_unit_axes(Shape shape);

}  // namespace miniapp::judge
