#pragma once
// A certified sum of products at a lower cost, for when their magnitudes are bounded beforehand.
// docs/exact.md proves it.

#include "samesum/accumulators/certified.hpp"
#include "samesum/accumulators/kahan.hpp"

namespace samesum::accumulators {

/// A run of at most 2048 products of T, none of them above `largest_b` times its factor from A,
/// whose factors from A have magnitudes that sum to `sum_of_a`.
template <Real T, class V>
class Bounded;

/// Starts a Kahan sum at an anchor four times the bound. The sum then dwarfs every product, which
/// is the case in which Kahan's correction is exact.
template <class V>
class Bounded<double, V> {
 public:
  using Running = Kahan<V>;

  SAMESUM_INLINE Bounded(V sum_of_a, V largest_b) {
    const V anchor =
        detail::fma(sum_of_a * 4.0, largest_b, detail::broadcast<V>(underflow_allowance));
    anchor_ = detail::smaller(sum_of_a, largest_b) == 0 ? V{} : anchor;
  }

  [[nodiscard]] SAMESUM_INLINE Running start() const { return {anchor_, V{}}; }

  [[nodiscard]] SAMESUM_INLINE Certified<DoubleWord<V>> finish(const Running& run,
                                                               int terms) const {
    const V times = detail::broadcast<V>(terms * Magnitude<V, false>::scale);
    return {{run.sum - anchor_, run.error}, {detail::multiply(anchor_, times)}};
  }

 private:
  V anchor_;
};

/// Products of floats are exact in doubles, so a plain sum and its a-priori bound suffice.
template <class V>
class Bounded<float, V> {
 public:
  using Running = Plain<V>;

  SAMESUM_INLINE Bounded(V sum_of_a, V largest_b) : bound_(sum_of_a * largest_b) {}

  [[nodiscard]] SAMESUM_INLINE Running start() const { return Running{}; }

  /// The certificate allows for runs of 128 terms; a longer one counts for as much more.
  [[nodiscard]] SAMESUM_INLINE Certified<Plain<V>> finish(const Running& run, int terms) const {
    const V times = detail::broadcast<V>(detail::larger(terms, 128) / 128.0);
    return {run, {detail::multiply(bound_, times)}};
  }

 private:
  V bound_;
};

}  // namespace samesum::accumulators
