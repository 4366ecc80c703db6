#include "miniapp/judge/terms.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "miniapp/judge/operations.hpp"
#include "miniapp/model/pieces.hpp"

namespace miniapp::judge {
namespace {

using Values = std::span<double>;

double constant_in(int digits, Constant constant) {
  return digits == f32_digits ? constant.f32 : rounded(constant.f64, Format::with_digits(digits));
}

void round_all(Values values, int digits) {
  with_arithmetic(digits, [&](auto arithmetic) {
    for (double& x : values) x = arithmetic.round(x);
  });
}

/// Formats of few digits keep f32's range here, as TF32 does.
void narrow_all(Values values, int digits, Rounding rounding) {
  if (digits >= f32_digits) return round_all(values, digits);
  Format format = Format::with_digits(bf16_digits);
  format.unit = std::ldexp(1.0, -digits);
  format.largest = std::numeric_limits<float>::max();
  for (double& x : values) x = rounded(x, format, rounding);
}

/// Replaces points by the formula's values there, rounding after each operation.
void evaluate(const Formula& formula, int digits, Values top) {
  std::array<std::vector<double>, Formula::slots> slots;
  slots[0].assign(top.begin(), top.end());
  std::vector<double> constant;
  for (const Instruction& step : formula.program) {
    if (step.operation == Operation::save) {
      slots[static_cast<unsigned char>(step.slot)].assign(top.begin(), top.end());
      continue;
    }
    constant.assign(top.size(), constant_in(digits, step.constant));
    const auto slot = [&](int number) {
      return (number == Instruction::no_slot ? constant : slots[static_cast<std::size_t>(number)])
          .data();
    };
    with_function(step.operation, [&, x = slot(step.slot), y = slot(step.other_slot)](auto f) {
      for (std::size_t i = 0; i < top.size(); ++i) top[i] = f(top[i], x[i], y[i]);
    });
    round_all(top, digits);
  }
}

/// Gives an integral's points, a run at a time.
class Points {
 public:
  Points(const Problem& problem, const Method& method)
      : method_(method),
        grid_(problem, method),
        offset_(method.rule == Rule::midpoint ? 0.5
                : method.rule == Rule::right  ? 1
                                              : 0),
        next_(grid_.from + offset_ * grid_.step) {}

  [[nodiscard]] const Grid& grid() const { return grid_; }

  void fill(Index first, Values x) {
    with_arithmetic(method_.digits, [&](auto arithmetic) {
      const auto from = arithmetic.round(grid_.from);
      const auto step = arithmetic.round(grid_.step);
      if (method_.steps_x) {
        auto next = arithmetic.round(next_);
        for (double& point : x) point = std::exchange(next, arithmetic.add(next, step));
        next_ = next;
        return;
      }
      const double start = static_cast<double>(first) + offset_;
      for (std::size_t i = 0; i < x.size(); ++i)
        x[i] = arithmetic.fma(arithmetic.round(start + static_cast<int>(i)), step, from);
    });
  }

 private:
  const Method& method_;
  Grid grid_;
  double offset_;
  double next_;
};

void evaluate_points(const Problem& problem, const Method& method, Points& points, Index first,
                     Values values) {
  const int digits = std::min(method.digits, method.a_digits);
  points.fill(first, values);
  round_all(values, digits);
  evaluate(problem.integral->integrand, digits, values);
  if (method.rule != Rule::trapezoid || first > 0) return;
  // The two ends share the first term.
  double last = points.grid().to;
  evaluate(problem.integral->integrand, digits, {&last, 1});
  values[0] = (values[0] + last) / 2;
}

/// Reads a row of `a` or a column of `b` from term `first` on.
void read_line(const Tensor& matrix, Misreading misreading, Triple at, std::size_t axis,
               Values values) {
  const Index rows = matrix.block.count[1];
  const Index columns = matrix.block.count[2];
  with_precision(matrix.precision, [&]<class T>(T) {
    if (misreading == Misreading::none) {
      const T* const line = &matrix.at<T>(at[0], at[1], at[2]);
      const auto stride = static_cast<std::size_t>(matrix.strides[axis]);
      for (std::size_t k = 0; k < values.size(); ++k) values[k] = line[k * stride];
      return;
    }
    for (double& value : values) {
      const Index by_rows = at[1] * columns + at[2];
      const Index by_columns = at[2] * rows + at[1];
      value = misreading == Misreading::column_major_as_rows
                  ? matrix.at<T>(at[0], by_rows % rows, by_rows / rows)
                  : matrix.at<T>(at[0], by_columns / columns, by_columns % columns);
      ++at[axis];
    }
  });
}

void read_factors(const Evidence& evidence, Index output, const Method& method, Index first,
                  Values a, Values b) {
  if (evidence.rows) {
    const Index start = evidence.rows->starts[static_cast<std::size_t>(output)] + first;
    const Index* const columns = evidence.rows->columns.data() + start;
    read_line(evidence.a, Misreading::none, {0, start, 0}, 1, a);
    for (std::size_t i = 0; i < b.size(); ++i) b[i] = evidence.b.value(columns[i]);
    return;
  }
  const Kernel kernel = evidence.problem.kernel;
  const Triple& extents = evidence.exact.block.whole;
  const auto read = [&](int operand, const Tensor& from, Misreading misreading, Values to) {
    const auto axis = static_cast<std::size_t>(terms_axis(kernel, operand));
    Triple at{output / extents[2] / extents[1], output / extents[2] % extents[1],
              output % extents[2]};
    at[axis] = first;
    read_line(from, misreading, at, axis, to);
  };
  read(0, evidence.a, method.a_misread, a);
  if (has_products(kernel)) return read(1, evidence.b, method.b_misread, b);
  std::fill(b.begin(), b.end(), 1);
}

void lose_digits(const Method& method, Values a, Values b) {
  for (const auto& [values, digits] : {std::pair(a, method.a_digits), {b, method.b_digits}}) {
    round_all(values, method.digits);
    narrow_all(values, digits, method.rounding);
    if (!method.flushes_subnormals) continue;
    const Format format = Format::with_digits(method.digits);
    for (double& x : values) x = flushed(x, format);
  }
  if (method.product_digits >= method.digits) return;
  for (std::size_t i = 0; i < a.size(); ++i) a[i] *= std::exchange(b[i], 1);
  narrow_all(a, method.product_digits, method.rounding);
}

}  // namespace

Grid::Grid(const Problem& problem, const Method& method)
    : from(constant_in(method.digits, problem.integral->from)),
      to(constant_in(method.digits, problem.integral->to)) {
  const Format format = Format::with_digits(method.digits);
  length = rounded(to - from, format);
  intervals = rounded(static_cast<double>(problem.n + method.extra_intervals), format);
  step = rounded(length / intervals, Format::with_digits(std::min(method.digits, method.b_digits)));
}

std::span<const double> Terms::kept_values(const Method& method) {
  constexpr Index most_kept = Index{1} << 24;
  const Problem& problem = evidence_.problem;
  const Method plain{method.digits};
  Method but_for_losses = method;
  but_for_losses.lost_from = but_for_losses.lost_to = 0;
  but_for_losses.leaves_lost_as_x = false;
  if (but_for_losses != plain || problem.n > most_kept) return {};
  std::vector<double>& values = kept_[method.digits];
  if (values.empty()) {
    values.resize(static_cast<std::size_t>(problem.n));
    Points points(problem, plain);
    on_this_thread(problem.n, chunk_size, [&](Index first, Index count) {
      evaluate_points(problem, plain, points, first,
                      {values.data() + first, static_cast<std::size_t>(count)});
    });
  }
  return values;
}

void Terms::visit(Index output, const Method& method, Index first, Index end,
                  const Visitor& visitor) {
  const Problem& problem = evidence_.problem;
  std::optional<Points> points;
  if (problem.integral) points.emplace(problem, method);
  const std::span<const double> kept = points ? kept_values(method) : std::span<const double>();
  std::vector<double> room(2 * static_cast<std::size_t>(std::min(chunk_size, end - first)));
  for (; first < end; first += chunk_size) {
    const Index count = std::min(chunk_size, end - first);
    const Values a(room.data(), static_cast<std::size_t>(count));
    const Values b(room.data() + count, a.size());
    if (points) {
      if (kept.empty()) evaluate_points(problem, method, *points, first, a);
      if (!kept.empty()) std::copy_n(kept.begin() + first, count, a.begin());
      std::fill(b.begin(), b.end(), points->grid().step);
    } else {
      read_factors(evidence_, output, method, first, a, b);
    }
    const auto within = [&](Index k) { return std::clamp<Index>(k - first, 0, count); };
    const Values lost(a.begin() + within(method.lost_from), a.begin() + within(method.lost_to));
    std::fill(lost.begin(), lost.end(), 0);
    if (points && method.leaves_lost_as_x) points->fill(first + within(method.lost_from), lost);
    lose_digits(method, a, b);
    visitor({first, a, b});
  }
}

}  // namespace miniapp::judge
