#pragma once
// The terms of one output, as another program would have formed them.

#include <functional>
#include <map>
#include <span>
#include <vector>

#include "miniapp/judge/evidence.hpp"

namespace miniapp::judge {

/// How a program misreads a square or oblong operand.
enum class Misreading { none, column_major_as_rows, row_major_as_columns };

enum class Rule { midpoint, left, right, trapezoid };

/// A way to form the terms. Every member but the first departs from the problem when it is set.
struct Method {
  int digits;  // of the arithmetic

  Misreading a_misread = Misreading::none;
  Misreading b_misread = Misreading::none;

  // Fewer digits for the factors and their products. An integral's factors are f(x) and the step.
  int a_digits = f64_digits;
  int b_digits = f64_digits;
  int product_digits = f64_digits;
  Rounding rounding = Rounding::ties_to_even;
  bool flushes_subnormals = false;

  // The terms from the first of these up to the second are left out.
  Index lost_from = 0;
  Index lost_to = 0;

  Rule rule = Rule::midpoint;
  int extra_intervals = 0;
  int extra_points = 0;           // past the end of the interval
  bool steps_x = false;           // as x += h
  bool leaves_lost_as_x = false;  // A lost point still holds x, in place of f(x).

  // NOLINTNEXTLINE(*-use-nullptr,*-implicit-bool-conversion): they see the compiler's own code.
  auto operator<=>(const Method&) const = default;
};

/// Term `first + i` is a[i] * b[i]. Both are values of the method's arithmetic.
struct Chunk {
  Index first;
  std::span<const double> a;
  std::span<const double> b;
};

/// The points of an integral, in a method's arithmetic.
struct Grid {
  Grid(const Problem& problem, const Method& method);

  double from;
  double to;
  double length;
  double intervals;
  double step;
};

class Terms {
 public:
  static constexpr Index chunk_size = 1024;
  using Visitor = std::function<void(const Chunk&)>;

  explicit Terms(const Evidence& evidence) : evidence_(evidence) {}

  [[nodiscard]] const Evidence& evidence() const { return evidence_; }
  [[nodiscard]] Index count(Index output, const Method& method) const {
    return evidence_.terms_of(output) + method.extra_intervals + method.extra_points;
  }

  /// Visits the terms in order, in bounded memory. A method that steps x must start at 0.
  void visit(Index output, const Method& method, Index first, Index end, const Visitor& visitor);
  void visit(Index output, const Method& method, const Visitor& visitor) {
    visit(output, method, 0, count(output, method), visitor);
  }

 private:
  /// The integrand at every midpoint, or nothing if the method wants others or they are too many.
  std::span<const double> kept_values(const Method& method);

  const Evidence& evidence_;
  std::map<int, std::vector<double>> kept_;  // by digits
};

/// Zero in place of a subnormal.
inline double flushed(double x, const Format& format) {
  return std::abs(x) < format.smallest / format.unit / 2 ? 0 : x;
}

}  // namespace miniapp::judge
