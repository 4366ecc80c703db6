#pragma once
// The binary tree over nodes in global memory. Node n of sum s is at n * sums + s, so that the
// threads of neighbouring sums read neighbouring addresses.

#include <utility>

#include "samesum/device/teams.hpp"

namespace samesum::detail {

/// How many nodes one thread merges.
inline constexpr int fan_in = 16;

/// The ancestor of the first `fan_in` of `count` nodes. All are loaded before any is merged.
template <class Acc>
SAMESUM_INLINE Acc ancestor_of(const Acc* nodes, Index stride, Index count) {
  Acc held[fan_in];
  SAMESUM_UNROLL
  for (int i = 0; i < fan_in; ++i) held[i] = i < count ? nodes[i * stride] : Acc{};
  SAMESUM_UNROLL
  for (int size = 1; size < fan_in; size *= 2) {
    SAMESUM_UNROLL
    for (int i = 0; i < fan_in; i += 2 * size) {
      if (i + size < count) held[i].merge(held[i + size]);
    }
  }
  return held[0];
}

template <class Acc>
struct Nodes {
  Acc* data;
  Index sums;
  Index count;  // for each sum
};

template <class Acc>
struct MergeNodes {
  Nodes<Acc> children;
  Acc* parents;

  SAMESUM_INLINE void operator()(Index parent) const {
    const Index first = parent / children.sums * fan_in;
    parents[parent] = ancestor_of(children.data + first * children.sums + parent % children.sums,
                                  children.sums, children.count - first);
  }
};

/// The room that `merge_until` needs for so many nodes of each sum.
inline Index room_to_merge(Index sums, Index count) {
  return sums * (count > 1 ? count + ceil_div(count, fan_in) : count);
}

/// Merges until each sum has at most `most` nodes. The last merge goes to `last`, if that is given.
template <class Space, class Acc>
Nodes<Acc> merge_until(const Teams<Space>& teams, Index most, Nodes<Acc> nodes,
                       Acc* last = nullptr) {
  Acc* spare = nodes.data + nodes.sums * nodes.count;
  while (nodes.count > most) {
    const Index count = ceil_div(nodes.count, fan_in);
    Acc* const parents = count <= most && last != nullptr ? last : spare;
    teams.for_each("samesum::merge_nodes", nodes.sums * count, MergeNodes<Acc>{nodes, parents});
    spare = std::exchange(nodes, {parents, nodes.sums, count}).data;
  }
  return nodes;
}

}  // namespace samesum::detail
