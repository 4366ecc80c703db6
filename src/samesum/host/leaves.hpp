#pragma once
// What matvec's inner loops share: how they cut a row into leaves, and how they start one.

#include "samesum/core/accumulators/bounded_leaf.hpp"
#include "samesum/core/lanes.hpp"
#include "samesum/core/tree.hpp"
#include "samesum/order.hpp"

namespace samesum::detail::inline SAMESUM_TARGET {

/// The lanes of a row of matvec, where packs run down the columns. A certified sum may take
/// neighbouring terms as one leaf, which needs fewer merges.
template <class Acc, Real T>
inline constexpr int column_lanes = Acc::traits.is_certified ? 1 : order::matvec_lanes<T>;

struct AddFirstProduct {
  static constexpr bool is_first = true;

  template <class Acc, class V>
  SAMESUM_HOST_INLINE void operator()(Acc& acc, V a, V b) const {
    acc.add_first_product(a, b);
  }
};

struct AddProduct {
  static constexpr bool is_first = false;

  template <class Acc, class V>
  SAMESUM_HOST_INLINE void operator()(Acc& acc, V a, V b) const {
    acc.add_product(a, b);
  }
};

/// Terms are in L1 after one pass over a leaf. If that pass measures them, the next can start from
/// an anchor, and the two take a third fewer operations.
template <class Acc>
inline constexpr bool takes_two_passes = Acc::traits.has_anchored_leaves;

/// Sets N leaves to what add(leaves, first) adds, where `first` is the way to add a first product.
template <class Acc, int N, class Add>
SAMESUM_HOST_INLINE void sum_leaves(Acc (&leaves)[N], const Add& add) {
  using V = Word<Acc>;
  if constexpr (takes_two_passes<Acc>) {
    accumulators::Magnitude<V> sizes[N];
    sum_leaves(sizes, add);
    const auto bounds = [&](int i) SAMESUM_INLINE_LAMBDA {
      return accumulators::BoundedLeaf<double, V>(sizes[i].scaled,
                                                  broadcast<V>(1 / sizes[i].scale));
    };
    accumulators::Kahan<V> runs[N];
    unrolled<N>([&](int i) SAMESUM_INLINE_LAMBDA { runs[i] = bounds(i).start(); });
    add(runs, AddProduct{});
    unrolled<N>([&](int i) SAMESUM_INLINE_LAMBDA {
      leaves[i] = bounds(i).finish(runs[i], order::leaf_terms);
    });
  } else {
    unrolled<N>([&](int i) SAMESUM_INLINE_LAMBDA { leaves[i] = Acc{}; });
    add(leaves, AddFirstProduct{});
  }
}

/// The tree over the leaves of many rows at once, where a node is an array of packs. The root goes
/// to `result`, and the nodes that wait lie behind it.
template <class Acc>
struct TreeOfArrays {
  Acc* result;
  Index packs;
  Index leaves;

  /// How many arrays wait behind the result.
  static int spare_arrays(Index leaves) { return levels_for(leaves); }

  struct Step {
    Acc* node;  // where the leaf goes, once it has been merged into the siblings
    Acc* siblings[highest_level];
    std::size_t merges = 0;
  };

  [[nodiscard]] SAMESUM_HOST_INLINE Step step(Index leaf) const {
    const bool is_last = leaf == leaves - 1;
    const auto kept = [&](int level) { return result + (1 + level) * packs; };
    Step next;
    const int level =
        climb(leaf, is_last, [&](int below) { next.siblings[next.merges++] = kept(below); });
    next.node = is_last ? result : kept(level);
    return next;
  }
};

}  // namespace samesum::detail::inline SAMESUM_TARGET
