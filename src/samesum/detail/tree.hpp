#pragma once
// The binary tree over chunk numbers. The node at `level` that starts at chunk `first` covers
// 2^level chunks, and `first` is a multiple of that. Chunks past the end count as empty.

#include <bit>
#include <cstdint>

#include "samesum/detail/portability.hpp"

namespace samesum::detail {

/// Makes `node` the parent of `left` and itself. The sides are part of the order: next to the
/// largest number, a two-sum can overflow one way round and not the other.
template <class Acc>
SAMESUM_INLINE void merge_left(Acc& node, Acc left) {
  left.merge(node);
  node = left;
}

/// Walks the tree one leaf at a time, keeping one finished subtree for each level. Calls
/// `merge(level)` for each kept subtree that `leaf` completes, or for all after the last leaf.
/// Returns the level at which to keep the result.
SAMESUM_CALLS_HOST_OR_DEVICE
template <class Merge>
SAMESUM_INLINE int climb(Index leaf, bool is_last, const Merge& merge) {
  int level = 0;
  for (; leaf != 0 && (is_last || (leaf & 1) != 0); leaf >>= 1, ++level) {
    if ((leaf & 1) != 0) merge(level);
  }
  return level;
}

/// How many levels `climb` keeps for so many leaves.
inline int levels_for(Index leaves) {
  return leaves <= 1 ? 0 : static_cast<int>(std::bit_width(static_cast<std::uint64_t>(leaves - 1)));
}

/// The level of the largest node that starts at `first` and ends by `end`.
inline int largest_level(Index first, Index end) {
  return smaller(std::countr_zero(static_cast<std::uint64_t>(first)),
                 static_cast<int>(std::bit_width(static_cast<std::uint64_t>(end - first))) - 1);
}

/// The fewest whole nodes that cover a run of chunks: what a thread or a rank hands on.
template <class Acc>
class Forest {
 public:
  Forest() : Forest(0) {}
  explicit Forest(Index first_chunk) : begin_(first_chunk), end_(first_chunk) {}

  /// Appends the node that starts where this forest ends.
  void push(Acc node, int level = 0) {
    Index size = Index{1} << level;
    Index first = end_;
    end_ += size;
    for (; (first & size) != 0 && first - size >= begin_; first -= size, size *= 2) {
      merge_left(node, nodes_[--count_]);
    }
    nodes_[count_++] = node;
  }

  /// Appends the forest that starts where this one ends. Either may be empty.
  void append(const Forest& next) {
    if (count_ == 0) begin_ = end_ = next.begin_;
    for (int i = 0; i < next.count_; ++i) push(next.nodes_[i], largest_level(end_, next.end_));
  }

  /// The root, for a forest that starts at chunk 0.
  [[nodiscard]] Acc total() const {
    Acc root = count_ > 0 ? nodes_[count_ - 1] : Acc{};
    for (int i = count_ - 2; i >= 0; --i) merge_left(root, nodes_[i]);
    return root;
  }

 private:
  // Node sizes rise and then fall, and 64-bit indices make at most 2^54 chunks.
  static constexpr int capacity = 2 * 54;

  Index begin_;
  Index end_;
  int count_ = 0;
  Acc nodes_[capacity];
};

}  // namespace samesum::detail
