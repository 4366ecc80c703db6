#pragma once
// The fold of the lanes and the binary tree, as a team takes them in its scratch memory.

#include <utility>

#include "samesum/core/lanes.hpp"
#include "samesum/device/teams.hpp"
#include "samesum/range.hpp"

namespace samesum::detail {

/// Folds each of `groups` runs of `Lanes` lanes into its first. merge(l, r) merges lane r into l.
template <int Lanes, class Member, class Merge>
SAMESUM_INLINE void fold_in_team(const Member& team, int groups, const Merge& merge) {
  fold_steps<Lanes>([&]<int Half>(std::integral_constant<int, Half>) SAMESUM_INLINE_LAMBDA {
    for_slots(team, groups * Half, [&](int pair) {
      const int lane = pair / Half * Lanes + pair % Half;
      merge(lane, lane + Half);
    });
  });
}

/// Merges `count` nodes, `stride` apart, into subtrees of `width` nodes, each in its first place.
template <class Member, class Acc>
SAMESUM_INLINE void merge_tree(const Member& team, Acc* nodes, int count, int stride, int width) {
  for (int size = 1; size < width; size *= 2) {
    for_slots(team, (count + size - 1) / (2 * size), [&](int pair) {
      const int left = 2 * pair * size * stride;
      nodes[left].merge(nodes[left + size * stride]);
    });
  }
}

/// Each team merges `fan_in` neighbouring nodes of one sum into their ancestor.
template <class Acc>
struct MergeNodes {
  static constexpr int fan_in = 4 * team_slots;

  struct Scratch {
    Acc nodes[fan_in];
  };

  const Acc* children;
  Index count;  // for each sum
  Acc* parents;

  template <class Member>
  SAMESUM_INLINE void operator()(const Member& team, Scratch& scratch) const {
    const Index groups = ceil_div(count, fan_in);
    const Range sum{team.league_rank() / groups * count, count};
    const Range mine = sum.slice(team.league_rank() % groups * fan_in, fan_in);
    const auto present = static_cast<int>(mine.count);
    for_slots(team, present, [&](int i) { scratch.nodes[i] = children[mine.first + i]; });
    merge_tree(team, scratch.nodes, present, 1, present);
    if (team.team_rank() == 0) parents[team.league_rank()] = scratch.nodes[0];
  }
};

/// `nodes` holds `count` nodes for each of `sums` sums, and has as much room again behind them.
/// Returns where the roots are.
template <class Space, class Acc>
const Acc* merge_nodes(const Teams<Space>& teams, Acc* nodes, Index sums, Index count) {
  Acc* spare = nodes + sums * count;
  while (count > 1) {
    const Index parents = ceil_div(count, MergeNodes<Acc>::fan_in);
    teams.run("samesum::merge_nodes", sums * parents, MergeNodes<Acc>{nodes, count, spare});
    std::swap(nodes, spare);
    count = parents;
  }
  return nodes;
}

}  // namespace samesum::detail
