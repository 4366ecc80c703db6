#include "miniapp/judge/integrand_allowance.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "miniapp/judge/operations.hpp"

namespace miniapp::judge {
namespace {

/// A value, and how far rounding may have moved it.
struct Uncertain {
  double value;
  double error;
};

/// Each input's error is carried through by a finite difference, wide enough to rise above the
/// rounding of doubles. The operation then adds its own: 4 ulps for a library's function.
Uncertain propagate(Operation operation, std::array<Uncertain, 3> in, Format format) {
  const auto with_step = [&](std::size_t moved, double step) {
    std::array<double, 3> at{in[0].value, in[1].value, in[2].value};
    at[moved] += step;
    return with_function(operation, [&](auto f) { return f(at[0], at[1], at[2]); });
  };
  Uncertain out{with_step(0, 0), 0};
  for (std::size_t i = 0; i < in.size(); ++i) {
    if (!(in[i].error > 0)) continue;
    const double step = std::max(in[i].error, std::abs(in[i].value) * 0x1p-30);
    const double change = std::fmax(std::abs(with_step(i, step) - out.value),
                                    std::abs(with_step(i, -step) - out.value));
    if (std::isfinite(change)) out.error += change * (in[i].error / step);
  }
  const bool is_library_call = operation == Operation::pow || operation >= Operation::exp;
  out.error += (is_library_call ? 8 : 1) * (format.unit * std::abs(out.value) + format.smallest);
  if (operation == Operation::fma) out.error += format.unit * std::abs(in[1].value * in[2].value);
  return out;
}

double error_at(const Formula& formula, Uncertain x, Format format) {
  std::array<Uncertain, Formula::slots> slots{x};
  Uncertain top = x;
  for (const Instruction& step : formula.program) {
    const auto slot = [&](int number) {
      const double constant = step.constant.f64;
      if (number != Instruction::no_slot) return slots[static_cast<std::size_t>(number)];
      return Uncertain{constant, constant == std::trunc(constant) && std::abs(constant) < 2048
                                     ? 0
                                     : format.unit * std::abs(constant)};
    };
    if (step.operation == Operation::save) {
      slots[static_cast<unsigned char>(step.slot)] = top;
    } else {
      top = step.operation == Operation::load
                ? slot(step.slot)
                : propagate(step.operation, {top, slot(step.slot), slot(step.other_slot)}, format);
    }
  }
  return std::isfinite(top.error) ? top.error : 0;
}

}  // namespace

double integrand_allowance(const Problem& problem, Format format) {
  constexpr Index strata = 2048;
  const double a = problem.integral->from.f64;
  const double b = problem.integral->to.f64;
  const double h = (b - a) / static_cast<double>(problem.n);
  double total = 0;
  // Strata shrink to single points at the ends, where integrands are most often singular.
  for (Index first = 0; first < problem.n;) {
    const Index count =
        std::clamp<Index>(std::min(first, problem.n - first) / 16, 1, problem.n / strata + 1);
    const double offset = (static_cast<double>(first) + static_cast<double>(count) / 2) * h;
    const double x_error =
        format.unit * (5 * std::abs(offset) + std::abs(a + offset) + std::abs(a) +
                       (std::abs(a) + std::abs(b)) * std::abs(offset / (b - a)));
    total += static_cast<double>(count) *
             error_at(problem.integral->integrand, {a + offset, x_error}, format);
    first += count;
  }
  // Twice for the two programs, and twice more for what sampling and first order miss.
  return 4 * total * std::abs(h);
}

}  // namespace miniapp::judge
