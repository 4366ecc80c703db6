#pragma once
// How each mode sums one output of GEMM. The CPU and GPU engines both follow it.

#include <type_traits>

#include "samesum/accumulators/bounded.hpp"
#include "samesum/detail/lanes.hpp"
#include "samesum/detail/tree.hpp"
#include "samesum/modes.hpp"
#include "samesum/order.hpp"

namespace samesum::detail {

template <SumMode Mode, Real T, class V>
struct GemmMethod {
  /// What the tree merges.
  using Node = Rebind<AccumulatorOf<Mode, T>, V>;

  /// `exact` may sum in any order, so it takes a whole slab as one leaf, bounded by its norms.
  static constexpr bool uses_norms = std::is_same_v<Mode, Exact>;
  /// `naive` has no tree: each leaf continues the one before.
  static constexpr bool uses_tree = is_reproducible<Mode>;

  using Bounds = accumulators::Bounded<T, V>;
  /// What the inner loop adds to.
  using Running = std::conditional_t<uses_norms, typename Bounds::Running, Node>;

  SAMESUM_INLINE static constexpr Index leaf_terms(Index slab_depth) {
    return uses_tree && !uses_norms ? order::leaf_terms : slab_depth;
  }

  /// How many nodes an output keeps between leaves.
  static int levels(Index depth, Index slab_depth) {
    const int tree = levels_for(ceil_div(depth, leaf_terms(slab_depth)));
    return uses_tree ? tree : smaller(tree, 1);
  }
};

}  // namespace samesum::detail
