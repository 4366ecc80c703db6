#pragma once
// The kernels of a reduction on a GPU. They take any functor, so a caller's file compiles them for
// its own, and the library for arrays.

#include <cstdint>

#include "samesum/core/accumulators/long_accumulator.hpp"
#include "samesum/core/node.hpp"
#include "samesum/device/lanes.hpp"
#include "samesum/device/shared_limbs.hpp"
#include "samesum/driver/engine.hpp"
#include "samesum/order.hpp"
#include "samesum/range.hpp"

namespace samesum::detail {

inline constexpr int chunks_per_team = 2;

template <Real T>
inline constexpr Index terms_per_node = Index{order::reduce_chunk<T>} * chunks_per_team;

/// A slot holds 16 bytes of a chunk's lanes, and a team sums the node of two chunks.
template <class Acc, class Functor>
struct SumChunks {
  using T = ValueOf<Functor>;
  static constexpr int slot_lanes = Wide<T>::count;
  static constexpr int chunk_slots = order::reduce_lanes<T> / slot_lanes;
  static constexpr int slots = chunks_per_team * chunk_slots;

  struct Scratch {
    Exchange<Several<Acc, T>, slots> lanes;
    Exchange<Acc, slots> chunks;
  };

  Functor terms;
  Range range;
  Acc* nodes;

  template <class Member>
  SAMESUM_INLINE void operator()(const Member& team, Scratch& scratch) const {
    PerSlot<Several<Acc, T>> lanes;
    each_slot<slots>(team, [&](int slot) {
      const Index chunk = Index{team.league_rank()} * chunks_per_team + slot / chunk_slots;
      lanes[slot] = sum_lanes<Acc, order::reduce_lanes<T>, 16>(
          terms, range.slice(chunk * order::reduce_chunk<T>, order::reduce_chunk<T>),
          slot % chunk_slots * slot_lanes);
    });
    scratch.lanes.template fold<chunk_slots>(team, lanes);
    PerSlot<Acc> sums;
    each_slot<slots>(team, [&](int slot) {
      fold_array<slot_lanes>(lanes[slot].at);
      sums[slot] = lanes[slot].at[0];
    });
    scratch.chunks.merge_from_above(team, sums, chunk_slots);
    if (team.team_rank() == 0) nodes[team.league_rank()] = sums[0];
  }
};

/// Thread t adds terms t, t + threads, ..., and Kokkos adds the threads' sums as it likes.
template <class Functor>
struct AddNaively {
  using T = ValueOf<Functor>;
  static constexpr Index threads = Index{1} << 19;

  Functor terms;
  Range range;

  KOKKOS_FUNCTION void operator()(Index thread, T& sum) const {
    constexpr int runs = runs_at_once<Functor, 1>;
    accumulators::Naive<T> acc[1] = {};
    for (Index i = range.first + thread; i < range.end(); i += runs * threads)
      add_in_turn(acc, read_terms<runs, 1>(terms, i, threads, range.end()));
    sum += acc[0].round();
  }
};

/// Lines of terms that start `stride` apart.
struct LinesOfTerms {
  /// So many terms leave each limb of a line's sum below 2^62.
  static constexpr Index longest = Index{1} << 29;

  Range first;
  Index count = 1;
  Index stride = 0;
};

/// Each team adds a piece of a line to that line's limbs.
template <class Functor>
struct AddExactly {
  static constexpr Index team_terms = 128 * team_slots;
  static_assert(team_terms / team_slots <= SharedLimbs::slot_terms);
  using Scratch = SharedLimbs;

  Functor terms;
  LinesOfTerms lines;
  std::int64_t* totals;

  template <class Member>
  SAMESUM_INLINE void operator()(const Member& team, Scratch& scratch) const {
    constexpr int limbs = accumulators::Digits::limbs;
    constexpr int runs = runs_at_once<Functor, 1>;
    const Index line = team.league_rank() % lines.count;
    const Range mine = Range{lines.first.first + line * lines.stride, lines.first.count}.slice(
        team.league_rank() / lines.count * team_terms, team_terms);
    const std::int64_t* const sum = scratch.sum(team, [&](SharedLimbs::Sum& to, int slot) {
      for (Index i = mine.first + slot; i < mine.end(); i += runs * team_slots) {
        const auto stage = read_terms<runs, 1>(terms, i, team_slots, mine.end());
        SAMESUM_UNROLL
        for (int t = 0; t < runs; ++t) stage.arrays().template add_to<double>(to, t);
      }
    });
    for_slots(team, limbs, [&](int i) {
      auto* const total = reinterpret_cast<Counter*>(totals + line * limbs + i);
      if (sum[i] != 0) Kokkos::atomic_add(total, static_cast<Counter>(sum[i]));
    });
  }
};

template <class Functor>
struct CopyTerms {
  Functor terms;
  Index first;
  ValueOf<Functor>* a;
  ValueOf<Functor>* b;

  SAMESUM_INLINE void operator()(Index i) const { store_term(terms(first + i), a + i, b + i); }
};

/// What computed terms are to the device's engine. The pointers are to device memory.
template <Real T>
class DeviceTerms : public ComputedTerms<T> {
 public:
  /// Writes an accumulator of the mode for each `terms_per_node` terms.
  virtual void sum_nodes(Range range, void* nodes) const = 0;
  /// The same, with self-checking accumulators.
  virtual void check_nodes(Range range, SelfCheckingOf<T>* nodes) const = 0;
  [[nodiscard]] virtual T sum_naively(Range range) const = 0;
  /// Adds each line to limbs of its own.
  virtual void add_exactly(const LinesOfTerms& lines, std::int64_t* limbs) const = 0;

 protected:
  ~DeviceTerms() = default;
};

/// With a tag for M, only that mode's kernels are compiled.
template <class Space, class Functor, SumMode M>
class DeviceFunctor final : public DeviceTerms<ValueOf<Functor>> {
 public:
  using T = ValueOf<Functor>;

  DeviceFunctor(const Teams<Space>& teams, const Functor& functor, M mode)
      : teams_(teams), functor_(functor), mode_(mode) {}

  void evaluate(Range range, T* a, T* b) const override {
    teams_.for_each("samesum::copy_terms", range.count,
                    CopyTerms<Functor>{functor_, range.first, a, b});
  }

  void sum_nodes(Range range, void* nodes) const override {
    with_accumulator<T>(mode_, [&]<class Acc>(Acc) {
      if constexpr (!Acc::traits.is_sequential) {
        teams_.run("samesum::reduce", ceil_div(range.count, terms_per_node<T>),
                   SumChunks<Acc, Functor>{functor_, range, static_cast<Acc*>(nodes)});
      }
    });
  }

  [[nodiscard]] T sum_naively(Range range) const override {
    using Kernel = AddNaively<Functor>;
    T sum = 0;
    with_accumulator<T>(mode_, [&]<class Acc>(Acc) {
      if constexpr (Acc::traits.is_sequential) {
        Kokkos::parallel_reduce("samesum::reduce_naive",
                                teams_.indices(smaller(range.count, Kernel::threads)),
                                Kernel{functor_, range}, sum);
      }
    });
    return sum;
  }

  void check_nodes(Range range, SelfCheckingOf<T>* nodes) const override {
    teams_.run("samesum::reduce_self_checking", ceil_div(range.count, terms_per_node<T>),
               SumChunks<SelfCheckingOf<T>, Functor>{functor_, range, nodes});
  }

  // NOLINTNEXTLINE(readability-non-const-parameter): the kernel writes the limbs.
  void add_exactly(const LinesOfTerms& lines, std::int64_t* limbs) const override {
    using Kernel = AddExactly<Functor>;
    teams_.run("samesum::reduce_fallback",
               lines.count * ceil_div(lines.first.count, Kernel::team_terms),
               Kernel{functor_, lines, limbs});
  }

 private:
  Teams<Space> teams_;
  const Functor& functor_;
  M mode_;
};

}  // namespace samesum::detail
