#pragma once
// The reduction engine for GPUs.

#include <cstdint>

#include "samesum/accumulators/long_accumulator.hpp"
#include "samesum/accumulators/naive.hpp"
#include "samesum/detail/lanes.hpp"
#include "samesum/detail/team/merge.hpp"
#include "samesum/detail/team/shared_limbs.hpp"
#include "samesum/detail/terms.hpp"
#include "samesum/detail/tree.hpp"
#include "samesum/order.hpp"
#include "samesum/range.hpp"

namespace samesum::detail {

/// Terms `first`, `first + 1`, ..., by one wide load for each factor where they are aligned.
template <int N, class Terms>
SAMESUM_INLINE StageFor<Terms, N> stage_slot(const Terms& terms, Index first, Index end) {
  StageFor<Terms, N> stage;
  if constexpr (in_memory<Terms>) {
    using Wide = Stage<ValueOf<Terms>, 1, N>;
    bool wide = first + N <= end;
    for (const auto* factor : terms.factor) {
      wide = wide && reinterpret_cast<std::uintptr_t>(factor + first) % sizeof(Wide) == 0;
    }
    if (wide) {
      SAMESUM_UNROLL
      for (int f = 0; f < factors_of<Terms>; ++f) {
        const Wide loaded = *reinterpret_cast<const Wide*>(terms.factor[f] + first);
        SAMESUM_UNROLL
        for (int i = 0; i < N; ++i) stage.factor[f][i] = loaded.factor[0][i];
      }
      return stage;
    }
  }
  SAMESUM_UNROLL
  for (int i = 0; i < N; ++i) stage.set(i, first + i < end ? terms(first + i) : TermOf<Terms>{});
  if constexpr (!in_memory<Terms>) stage.template seal<ValueOf<Terms>>();
  return stage;
}

/// Each team sums one node of `chunks` chunks. A slot holds 16 bytes of a chunk's lanes.
template <class Acc, class Terms>
struct SumChunks {
  using T = ValueOf<Terms>;
  static constexpr int slot_lanes = 16 / static_cast<int>(sizeof(T));
  static constexpr int chunk_slots = order::reduce_lanes<T> / slot_lanes;
  static constexpr int chunks = team_slots / chunk_slots;

  struct Scratch {
    Acc lanes[slot_lanes][team_slots];
  };

  Terms terms;
  Range range;
  Acc* nodes;

  template <class Member>
  SAMESUM_INLINE void operator()(const Member& team, Scratch& scratch) const {
    for_slots(team, team_slots, [&](int slot) {
      const Index chunk = Index{team.league_rank()} * chunks + slot / chunk_slots;
      const Range mine = range.slice(chunk * order::reduce_chunk<T>, order::reduce_chunk<T>);
      Acc lanes[slot_lanes] = {};
      for (Index i = mine.first + slot % chunk_slots * slot_lanes; i < mine.end();
           i += order::reduce_lanes<T>) {
        const auto stage = stage_slot<slot_lanes>(terms, i, mine.end());
        SAMESUM_UNROLL
        for (int l = 0; l < slot_lanes; ++l) stage.arrays().template add_to<Word<Acc>>(lanes[l], l);
      }
      SAMESUM_UNROLL
      for (int l = 0; l < slot_lanes; ++l) scratch.lanes[l][slot] = lanes[l];
    });
    for (int half = chunk_slots / 2; half >= 1; half /= 2) {
      for_slots(team, chunks * half, [&](int pair) {
        const int slot = pair / half * chunk_slots + pair % half;
        for (auto& lanes : scratch.lanes) lanes[slot].merge(lanes[slot + half]);
      });
    }
    for_slots(team, chunks, [&](int chunk) {
      Acc lanes[slot_lanes];
      SAMESUM_UNROLL
      for (int l = 0; l < slot_lanes; ++l) lanes[l] = scratch.lanes[l][chunk * chunk_slots];
      fold_halves<slot_lanes>(lanes);
      scratch.lanes[0][chunk * chunk_slots] = lanes[0];
    });
    merge_tree(team, scratch.lanes[0], chunks, chunk_slots);
    if (team.team_rank() == 0) nodes[team.league_rank()] = scratch.lanes[0][0];
  }
};

template <class Acc, class Space, class Terms>
Forest<Acc> sum_chunks(const Teams<Space>& teams, const Terms& terms, Range range,
                       Index first_chunk, bool ends_the_sum) {
  using Leaves = SumChunks<Acc, Terms>;
  constexpr Index chunk = order::reduce_chunk<ValueOf<Terms>>;
  constexpr int top_level = 20;  // Bounds the memory, however long the sum.

  Forest<Acc> forest(first_chunk);
  if (range.count == 0) return forest;
  const Index chunks = ceil_div(range.count, chunk);
  const Index most_teams = ceil_div(smaller(chunks, Index{1} << top_level), Leaves::chunks);
  const WorkspaceLease workspace;
  Acc* const nodes = teams.template reserve<Acc>(*workspace, Use::sums, 2 * most_teams);

  for (Index done = 0; done < chunks;) {
    // Empty chunks may pad the end of the whole sum, so that one node usually covers it.
    const Index room = ends_the_sum ? Index{1} << levels_for(chunks - done) : chunks - done;
    const Index at = first_chunk + done;
    const int level = smaller(largest_level(at, at + room), top_level);
    const Range node = range.slice(done * chunk, chunk << level);

    const Index count = ceil_div(node.count, chunk * Leaves::chunks);
    teams.run("samesum::reduce", count, Leaves{terms, node, nodes});
    Acc root{};
    teams.download(merge_nodes(teams, nodes, 1, count), &root, 1);
    forest.push(root, level);
    done += Index{1} << level;
  }
  return forest;
}

/// Thread t adds terms t, t + threads, ..., and Kokkos adds the threads' sums as it likes.
template <class Terms>
struct AddNaively {
  using T = ValueOf<Terms>;
  static constexpr Index threads = Index{1} << 19;

  Terms terms;
  Range range;

  KOKKOS_FUNCTION void operator()(Index thread, T& sum) const {
    accumulators::Naive<T> acc{};
    for (Index i = range.first + thread; i < range.end(); i += threads) {
      stage_slot<1>(terms, i, i + 1).arrays().template add_to<T>(acc, 0);
    }
    sum += acc.round();
  }
};

template <class Space, class Terms>
ValueOf<Terms> sum_naively(const Teams<Space>& teams, const Terms& terms, Range range) {
  using Policy = Kokkos::RangePolicy<Space, Kokkos::IndexType<Index>>;
  ValueOf<Terms> sum = 0;
  Kokkos::parallel_reduce("samesum::reduce_naive",
                          Policy(teams.space, 0, smaller(range.count, AddNaively<Terms>::threads)),
                          AddNaively<Terms>{terms, range}, sum);
  return sum;
}

template <class Terms>
struct AddExactly {
  using Scratch = SharedLimbs;
  static constexpr Index team_terms = 64 * team_slots;

  Terms terms;
  Range range;
  std::int64_t* total;

  template <class Member>
  SAMESUM_INLINE void operator()(const Member& team, Scratch& scratch) const {
    const Range mine = range.slice(team.league_rank() * team_terms, team_terms);
    scratch.clear(team);
    for_slots(team, static_cast<int>(mine.count), [&](int i) {
      stage_slot<1>(terms, mine.first + i, mine.end()).arrays().template add_to<double>(scratch, 0);
    });
    scratch.add_into(team, total);
  }
};

template <class Space, class Terms>
accumulators::LongAccumulator sum_exactly(const Teams<Space>& teams, const Terms& terms,
                                          Range range) {
  constexpr int limbs = accumulators::Digits::limbs;
  accumulators::LongAccumulator total;
  const WorkspaceLease workspace;
  auto* const on_device = teams.template reserve<std::int64_t>(*workspace, Use::limbs, limbs);
  for (Index done = 0; done < range.count; done += SharedLimbs::capacity) {
    const Range part = range.slice(done, SharedLimbs::capacity);
    teams.clear(on_device, limbs);
    teams.run("samesum::reduce_fallback", ceil_div(part.count, AddExactly<Terms>::team_terms),
              AddExactly<Terms>{terms, part, on_device});
    std::int64_t on_host[limbs];
    teams.download(on_device, on_host, limbs);
    total.add_limbs(on_host);
  }
  return total;
}

}  // namespace samesum::detail
