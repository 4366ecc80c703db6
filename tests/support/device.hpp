#pragma once
// Parts of the GPU's engine that no array reaches, run on the default space.

#include "support/library.hpp"

namespace test::library {

enum class Policy { range, tagged_range, two_ranges, teams };

template <class T>
struct OnDevice {
  struct Reduced {
    T sum;
    /// Whether the functor was called exactly once for each index.
    bool was_called_once;
  };

  /// The form of ExactSum that a GPU takes. With a second factor, the functor takes an
  /// ExactAccumulator, and the policy is `range` or `teams`.
  static Reduced reduce(Policy policy, const Terms<T>& terms);
  /// Of Integrand::pi in `naive` or `pairwise`, by an integrand that takes several points at once.
  static T integrate_at_once(Mode mode, Index n);
};

}  // namespace test::library
