#pragma once
// What a verdict rests on. Every tensor is whole and on the host.

#include <algorithm>
#include <vector>

#include "miniapp/judge/formats.hpp"
#include "miniapp/model/tensor.hpp"

namespace miniapp::judge {

/// What holds for all of an operand's finite values.
struct Survey {
  double largest = 0;  // magnitude
  double grain = 1;    // Each value is a multiple of this power of two.
  int digits = 0;      // the most that a value needs
  bool has_both_signs = false;
};

struct Evidence {
  /// The result's tensors are row-major.
  Evidence(const Problem& judged, Tensor first, Tensor second, Tensor exact_result,
           Tensor sum_of_magnitudes, std::shared_ptr<const SparseRows> sparse_rows = nullptr);

  /// Every term is a multiple of this power of two. It is 0 if none is known.
  [[nodiscard]] double grain() const { return of_a.grain * of_b.grain; }

  [[nodiscard]] Index terms_of(Index output) const {
    const auto row = static_cast<std::size_t>(output);
    return rows ? rows->starts[row + 1] - rows->starts[row] : most_terms;
  }

  const Problem& problem;
  Index most_terms;
  Tensor a;
  Tensor b;
  Tensor exact;
  Tensor magnitude;
  /// Null unless `a` holds the entries of a sparse matrix.
  std::shared_ptr<const SparseRows> rows;
  Survey of_a;
  Survey of_b;
};

/// A result from elsewhere.
struct Claim {
  std::string label;
  Shape shape;                     // as its file has it, less axes of one element
  std::vector<double> values;      // in row-major order of that shape
  std::vector<double> half_units;  // empty unless it was decimal
  int digits = f64_digits;         // of the format that it is judged in
  bool is_format_stated = false;
  bool may_have_f32_products = false;  // as where a double sums the products of floats

  [[nodiscard]] Index size() const { return std::ssize(values); }
  [[nodiscard]] double value(Index i) const { return values[static_cast<std::size_t>(i)]; }
  [[nodiscard]] bool is_zero() const {
    return std::all_of(values.begin(), values.end(), [](double x) { return x == 0; });
  }
  [[nodiscard]] double half_unit(Index i) const {
    return half_units.empty() ? 0 : half_units[static_cast<std::size_t>(i)];
  }
};

/// In the format that is stated for the result, or else its file's, or else the problem's.
Claim read_claim(const Array& result, const Problem& problem);

Shape without_unit_axes(Shape shape);

}  // namespace miniapp::judge
