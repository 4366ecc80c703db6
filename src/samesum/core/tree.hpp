#pragma once
// The binary tree over chunk numbers. The node at `level` that starts at chunk `first` covers
// 2^level chunks, and `first` is a multiple of that. Chunks past the end count as empty.

#include <bit>
#include <cstdint>
#include <functional>
#include <utility>

#include "samesum/range.hpp"

namespace samesum::detail {

/// 64-bit indices make at most 2^54 chunks.
inline constexpr int highest_level = 54;

/// Makes `node` the parent of `left` and itself. The sides are part of the order: next to the
/// largest number, a two-sum can overflow one way round and not the other.
SAMESUM_CALLS_HOST_OR_DEVICE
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

/// Calls f(first, level) for each of the fewest nodes, none above `top_level`, that cover `chunks`.
/// If those end the whole sum, empty chunks may pad them, so that one node usually suffices.
template <class F>
void for_each_node(Range chunks, bool ends_the_sum, int top_level, const F& f) {
  for (Index first = chunks.first; first < chunks.end();) {
    const Index left = chunks.end() - first;
    const Index room = ends_the_sum ? Index{1} << levels_for(left) : left;
    const int level = smaller(largest_level(first, first + room), top_level);
    f(first, level);
    first += Index{1} << level;
  }
}

/// The fewest whole nodes that cover a run of chunks: what a thread or a rank hands on.
template <class Acc>
class Forest {
 public:
  Forest() : Forest(0) {}
  explicit Forest(Index first_chunk) { restart(first_chunk); }

  void restart(Index first_chunk) {
    begin_ = end_ = first_chunk;
    count_ = 0;
  }

  /// Appends the node that starts where this forest ends.
  void push(Acc node, int level = 0) {
    Index size = Index{1} << level;
    Index first = end_;
    end_ += size;
    climb(first >> level, false, [&](int /*below*/) {
      if (first - size < begin_) return;  // That sibling is in another forest.
      merge_left(node, nodes_[--count_]);
      first -= std::exchange(size, 2 * size);
    });
    nodes_[count_++] = node;
  }

  /// Appends the forest that starts where this one ends, with each node as `convert` makes it.
  /// Either forest may be empty.
  template <class Other, class Convert = std::identity>
  void append(const Forest<Other>& next, const Convert& convert = {}) {
    if (count_ == 0 && next.count_ > 0) begin_ = end_ = next.begin_;
    for (int i = 0; i < next.count_; ++i)
      push(convert(next.nodes_[i]), largest_level(end_, next.end_));
  }

  /// The number of the chunk that comes next.
  [[nodiscard]] Index end() const { return end_; }

  /// So many of its first bytes are the whole forest.
  [[nodiscard]] std::size_t bytes_in_use() const {
    return sizeof(*this) - static_cast<std::size_t>(capacity - count_) * sizeof(Acc);
  }

  /// The root, for a forest that starts at chunk 0.
  [[nodiscard]] Acc total() const {
    Acc root = count_ > 0 ? nodes_[count_ - 1] : Acc{};
    for (int i = count_ - 2; i >= 0; --i) merge_left(root, nodes_[i]);
    return root;
  }

 private:
  template <class Other>
  friend class Forest;

  static constexpr int capacity = 2 * highest_level;  // Node sizes rise and then fall.

  Index begin_;
  Index end_;
  int count_;
  Acc nodes_[capacity];
};

}  // namespace samesum::detail
