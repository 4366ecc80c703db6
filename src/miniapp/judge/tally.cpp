#include <algorithm>

#include "miniapp/judge/orders.hpp"

namespace miniapp::judge {
namespace {

template <bool flushes, class Arithmetic>
Tally tally_in(Arithmetic arithmetic, Terms& terms, Index output, const Method& method) {
  using Number = typename Arithmetic::Number;
  const Format format = Format::with_digits(method.digits);
  const auto flush = [&](Number x) { return flushes ? Number(flushed(x, format)) : x; };
  // Squares are taken in units of the whole magnitude, so that they stay in range.
  const double whole = std::abs(terms.evidence().magnitude.value(output));
  const double scale = std::isnormal(whole) ? 1 / whole : 1;

  struct Sums {
    double sum = 0;
    double dropped = 0;  // by the rounding of `sum`
    double magnitude = 0;
    double squares = 0;
    double noise = 0;
    Number loop = 0;
    Number fused = 0;
    Number of_a = 0;
  } total;
  terms.visit(output, method, [&](const Chunk& chunk) {
    Sums s = total;  // A copy can stay in registers.
    double bias = 0;
    for (std::size_t i = 0; i < chunk.a.size(); ++i) {
      const auto a = static_cast<Number>(chunk.a[i]);
      const auto b = static_cast<Number>(chunk.b[i]);
      const double product = chunk.a[i] * chunk.b[i];
      const double term = flushes ? flushed(product, format) : product;
      const double sum = s.sum + term;
      s.dropped += (s.sum - (sum - (sum - s.sum))) + (term - (sum - s.sum));
      s.sum = sum;
      s.magnitude += std::abs(term);
      const double before = s.loop;
      s.loop = flush(arithmetic.add(s.loop, arithmetic.round(term)));
      s.fused = flush(arithmetic.fma(a, b, s.fused));
      s.of_a = arithmetic.add(s.of_a, a);
      const double size = std::abs(term) * scale;
      const double step_error = (s.loop - before - term) * scale;
      s.squares += size * size;
      s.noise += step_error * step_error;
      bias += step_error;
    }
    s.noise -= bias * bias / static_cast<double>(chunk.a.size());
    total = s;
  });

  Tally tally{total.sum + (std::isfinite(total.dropped) ? total.dropped : 0),
              total.magnitude,
              std::sqrt(total.squares) / scale,
              std::isfinite(total.noise) ? std::sqrt(std::abs(total.noise)) / scale : 0,
              {total.loop}};
  if (const Problem& problem = terms.evidence().problem; problem.integral) {
    // Most programs multiply by the step once, at the end.
    const Grid grid(problem, method);
    tally.loops.push_back(arithmetic.round(total.of_a * grid.step));
    tally.loops.push_back(
        arithmetic.round(arithmetic.round(total.of_a * grid.length) / grid.intervals));
  }
  tally.loops.push_back(total.fused);
  return tally;
}

}  // namespace

Tally tally_terms(Terms& terms, Index output, const Method& method) {
  return with_arithmetic(method.digits, [&](auto arithmetic) {
    return method.flushes_subnormals ? tally_in<true>(arithmetic, terms, output, method)
                                     : tally_in<false>(arithmetic, terms, output, method);
  });
}

}  // namespace miniapp::judge
