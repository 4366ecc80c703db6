#pragma once
// A certified sum of doubles at about Kahan's cost, for when their size can be guessed.
// docs/exact.md proves it.

#include "samesum/core/accumulators/bounded_leaf.hpp"
#include "samesum/order.hpp"

namespace samesum::accumulators {

/// A leaf that starts at a guessed anchor. The squares of its steps tell afterwards whether the
/// anchor was large enough.
template <class V>
struct GuessedLeaf {
  static constexpr Traits traits{.is_certified = true};

  Kahan<V> run;
  V squares;

  SAMESUM_INLINE void add(V term) {
    run.add(term);
    squares = detail::fma(term, term, squares);
  }

  SAMESUM_INLINE void add_product(V a, V b) {
    const V before = run.sum;
    run.add_product(a, b);
    const V step = before - run.sum;
    squares = detail::fma(step, step, squares);
  }
};

/// The anchor for the next leaves, learnt from those before.
class AnchorGuess {
 public:
  /// Within this range, squares that overflow or underflow cannot hide a step.
  [[nodiscard]] bool is_usable() const { return anchor_ >= 0x1p-400 && anchor_ <= 0x1p400; }

  /// From the magnitudes of about as many terms as a leaf has.
  void start_from(const Magnitude<double>& sample) {
    anchor_ = sample.scaled * (16 / Magnitude<double>::scale);
  }

  template <class V>
  [[nodiscard]] SAMESUM_HOST_INLINE GuessedLeaf<V> start() const {
    return {{detail::broadcast<V>(anchor_), V{}}, V{}};
  }

  /// Valid if `learn` says so.
  template <class V>
  [[nodiscard]] SAMESUM_HOST_INLINE Certified<V> finish(const GuessedLeaf<V>& leaf) const {
    return unanchored(leaf.run, detail::broadcast<V>(anchor_), order::leaf_terms);
  }

  /// Takes the most squares of any leaf, and returns whether the anchor was enough for them all.
  bool learn(double squares) {
    const double needed = 4 * std::sqrt(order::leaf_terms * squares);
    const bool was_enough = needed <= anchor_;
    // An anchor that is too large loosens the bound, but by no more than the leaves that raised it.
    anchor_ = detail::larger(anchor_ * 0.875, 2 * needed);
    return was_enough;
  }

 private:
  double anchor_ = 0;
};

}  // namespace samesum::accumulators
