#pragma once
// An accumulator is an aggregate of words V, where V is a scalar or a pack. Value-initialised it is
// empty. It has add, add_product, merge and round; add_first_product, which is add_product for an
// accumulator that is still empty; and `traits`.

namespace samesum::accumulators {

/// All that an engine may ask about an accumulator.
struct Traits {
  /// Terms must be added one after another, with no lanes and no tree.
  bool is_sequential = false;
  /// Its result is proved right or withheld, so terms may come in any order.
  bool is_certified = false;
  /// Its leaves are cheaper if they start from an anchor, as BoundedLeaf and GuessedLeaf do.
  bool has_anchored_leaves = false;
};

}  // namespace samesum::accumulators
