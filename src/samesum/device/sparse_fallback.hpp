#pragma once
// The exact fallback of sparse matvec and scatter-add on a GPU. Only a count leaves the device.

#include "samesum/device/shared_limbs.hpp"
#include "samesum/device/teams.hpp"

namespace samesum::detail {

/// Sums that one thread could not finish, in an order that decides nothing.
struct DeferredSums {
  Counter* count;
  Index* list;

  static DeferredSums take(Arena& arena, Index most) {
    return {arena.take<Counter>(1), arena.take<Index>(most)};
  }

  SAMESUM_INLINE void add(Index sum) const {
    list[Kokkos::atomic_fetch_add(count, Counter{1})] = sum;
  }
};

/// Each team takes some of the listed sums in turn. `Sums` says how many terms one has, adds one of
/// them, and writes the result.
template <Real T, class Sums>
struct SumInTeams {
  struct Scratch {
    SharedLimbs limbs;
    accumulators::LongAccumulator total;
  };

  Sums sums;
  const Index* list;
  Index count;

  template <class Member>
  SAMESUM_INLINE void operator()(const Member& team, Scratch& scratch) const {
    if (team.team_rank() == 0) scratch.total.clear();
    for (Index i = team.league_rank(); i < count; i += team.league_size()) {
      scratch.limbs.add_to(scratch.total, team, sums.terms_of(list[i]),
                           [&](SharedLimbs::Sum& sum, Index k) { sums.add_term(sum, list[i], k); });
      if (team.team_rank() == 0) sums.write_sum(list[i], scratch.total.template take<T>());
    }
  }
};

/// Waits for the kernels that defer sums, starts on those, and returns how many there are.
template <Real T, class Space, class Sums>
Index sum_deferred(const Teams<Space>& teams, const DeferredSums& deferred, const Sums& sums) {
  constexpr Index most_teams = 1 << 14;
  Counter found = 0;
  teams.download(deferred.count, &found, 1);
  const auto count = static_cast<Index>(found);
  if (count > 0) {
    teams.run("samesum::sum_deferred", smaller(count, most_teams),
              SumInTeams<T, Sums>{sums, deferred.list, count});
  }
  return count;
}

}  // namespace samesum::detail
