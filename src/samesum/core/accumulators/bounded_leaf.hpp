#pragma once
// A certified sum of products at a lower cost, for when their magnitudes are bounded beforehand.
// docs/exact.md proves it.

#include "samesum/core/accumulators/certified.hpp"
#include "samesum/core/accumulators/kahan.hpp"
#include "samesum/core/accumulators/plain.hpp"

namespace samesum::accumulators {

/// A Kahan sum of so many terms that started at `anchor`, and never strayed by more than a quarter
/// of it. The sum then dwarfs every term, which is the case in which Kahan's correction is exact.
template <class V>
SAMESUM_INLINE Certified<V> unanchored(const Kahan<V>& run, V anchor, int terms) {
  const double times = detail::larger(terms * terms * (1.0 / 3000), 1.5) * Magnitude<V>::scale;
  return {{run.sum - anchor, run.error}, {detail::multiply(anchor, detail::broadcast<V>(times))}};
}

/// A run of at most 2048 products of T, none of them above `largest_b` times its factor from A,
/// whose factors from A have magnitudes that sum to `sum_of_a`.
template <Real T, class V>
class BoundedLeaf;

/// The anchor is four times the bound.
template <class V>
class BoundedLeaf<double, V> {
 public:
  using Running = Kahan<V>;

  SAMESUM_INLINE BoundedLeaf(V sum_of_a, V largest_b) {
    const V anchor =
        detail::fma(sum_of_a * 4.0, largest_b, detail::broadcast<V>(underflow_allowance));
    anchor_ = detail::smaller(sum_of_a, largest_b) == 0 ? V{} : anchor;
  }

  [[nodiscard]] SAMESUM_INLINE Running start() const { return {anchor_, V{}}; }

  [[nodiscard]] SAMESUM_INLINE Certified<V> finish(const Running& run, int terms) const {
    return unanchored(run, anchor_, terms);
  }

 private:
  V anchor_;
};

/// Products of floats are exact in doubles, so a plain sum and its a-priori bound suffice.
template <class V>
class BoundedLeaf<float, V> {
 public:
  using Running = Plain<V>;

  SAMESUM_INLINE BoundedLeaf(V sum_of_a, V largest_b) : of_a_(sum_of_a), of_b_(largest_b) {}

  [[nodiscard]] SAMESUM_INLINE Running start() const { return Running{}; }

  /// The squares stand for a leaf of 64 partial sums, each of them `terms` / 64 of the bound.
  [[nodiscard]] SAMESUM_INLINE CertifiedFloats<V> finish(const Running& run, int terms) const {
    // A tile's outputs share the two squares.
    const V scaled = of_a_ * (detail::larger(terms, 8) / 8.0);
    return {run.sum, detail::multiply(scaled * scaled, of_b_ * of_b_)};
  }

 private:
  V of_a_;
  V of_b_;
};

}  // namespace samesum::accumulators
