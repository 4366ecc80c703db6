#pragma once
// The midpoint rule as terms of a reduction.

#include <limits>
#include <span>

#include "samesum/core/arithmetic.hpp"
#include "samesum/core/terms.hpp"

namespace samesum::detail {

template <Real T>
struct MidpointRule {
  T from;
  T length;
  T step;
  Index points;

  /// The index and its half round once.
  [[nodiscard]] SAMESUM_INLINE T point(Index i) const {
    return detail::fma(static_cast<T>(2 * static_cast<std::uint64_t>(i) + 1) * T{0.5}, step, from);
  }

  static constexpr int run = 64;

  /// Calls use(i, point(first + i)) for each i below `run`, in a loop that compilers vectorise.
  /// `first` is a multiple of `run`.
  template <class Use>
  SAMESUM_HOST_INLINE void for_run(Index first, const Use& use) const {
    // While T holds `first` exactly, adding an offset rounds i + 1/2 once. Past that, the whole run
    // rounds as first + 1 does, and the offsets are too small to move it.
    constexpr Index exact_starts = Index{run} << std::numeric_limits<T>::digits;
    const T start = static_cast<T>(first + static_cast<Index>(first >= exact_starts));
    const MidpointRule rule = *this;  // No store can alias a copy.
    for (int i = 0; i < run; ++i)
      use(i, detail::fma(start + (static_cast<T>(i) + T{0.5}), rule.step, rule.from));
  }
};

/// An integrand that can also replace many points at once by its values there.
template <class F, class T>
concept EvaluatesSpans = requires(const F& f, std::span<T> points) {
  f.evaluate(points);
};

template <Real T, class F>
struct Midpoints {
  MidpointRule<T> rule;
  F f;

  SAMESUM_INLINE T operator()(Index i) const { return f(rule.point(i)); }
};

}  // namespace samesum::detail
