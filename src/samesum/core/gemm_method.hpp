#pragma once
// How each mode sums one output of GEMM. The CPU and GPU engines both follow it.

#include <type_traits>

#include "samesum/core/accumulators/bounded_leaf.hpp"
#include "samesum/core/lanes.hpp"
#include "samesum/core/tree.hpp"
#include "samesum/order.hpp"

namespace samesum::detail {

template <class Acc, Real T, class V>
struct GemmMethod {
  /// What the tree merges.
  using Subtree = Rebind<Acc, V>;

  /// `exact` may sum in any order, so it takes a whole slab as one leaf, bounded by its norms.
  static constexpr bool uses_norms = Acc::traits.is_certified;
  /// `naive` has no tree: each leaf continues the one before.
  static constexpr bool uses_tree = !Acc::traits.is_sequential;

  using Bounds = accumulators::BoundedLeaf<T, V>;
  /// What the inner loop adds to.
  using Running = std::conditional_t<uses_norms, typename Bounds::Running, Subtree>;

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
