#pragma once
// The kernels of a reduction on a GPU. They take any functor, so a caller's file compiles them for
// its own, and the library for arrays.

#include <cstdint>

#include "samesum/core/accumulators/long_accumulator.hpp"
#include "samesum/core/arrays.hpp"
#include "samesum/core/node.hpp"
#include "samesum/device/merge.hpp"
#include "samesum/device/shared_limbs.hpp"
#include "samesum/driver/engine.hpp"
#include "samesum/order.hpp"
#include "samesum/range.hpp"

namespace samesum::detail {

/// Terms `first`, `first + 1`, ..., with zeros from `end` on.
template <int N, class Functor>
SAMESUM_INLINE auto stage_each(const Functor& terms, Index first, Index end) {
  constexpr int factors = factors_of<Functor>;
  Stage<ValueOf<Functor>, factors, N> stage;
  unrolled<N>([&](int i) SAMESUM_INLINE_LAMBDA {
    store_term(first + i < end ? terms(first + i) : TermOf<Functor>{}, stage.factor[0] + i,
               stage.factor[factors - 1] + i);
  });
  return stage;
}

/// A multiplication that ends a functor is kept out of the addition that follows it.
template <int N, class Functor>
SAMESUM_INLINE auto stage_slot(const Functor& terms, Index first, Index end) {
  auto stage = stage_each<N>(terms, first, end);
  if constexpr (factors_of<Functor> == 1)
    unrolled<N>([&](int i)
                    SAMESUM_INLINE_LAMBDA { stage.factor[0][i] = opaque(stage.factor[0][i]); });
  return stage;
}

/// Arrays take one wide load for each factor, where they are aligned.
template <int N, Real T, int Factors>
SAMESUM_INLINE Stage<T, Factors, N> stage_slot(const Arrays<T, Factors>& terms, Index first,
                                               Index end) {
  using Wide = Stage<T, 1, N>;
  bool is_wide = first + N <= end;
  for (const T* factor : terms.factor)
    is_wide = is_wide && reinterpret_cast<std::uintptr_t>(factor + first) % sizeof(Wide) == 0;
  if (!is_wide) return stage_each<N>(terms, first, end);
  Stage<T, Factors, N> stage;
  SAMESUM_UNROLL
  for (int f = 0; f < Factors; ++f) {
    const Wide loaded = *reinterpret_cast<const Wide*>(terms.factor[f] + first);
    SAMESUM_UNROLL
    for (int i = 0; i < N; ++i) stage.factor[f][i] = loaded.factor[0][i];
  }
  return stage;
}

/// A slot holds 16 bytes of a chunk's lanes, and a team sums one node of so many chunks.
template <Real T>
inline constexpr int chunks_per_team = team_slots * 16 / (order::reduce_lanes<T> * sizeof(T));

template <class Acc, class Functor>
struct SumChunks {
  using T = ValueOf<Functor>;
  static constexpr int slot_lanes = 16 / static_cast<int>(sizeof(T));
  static constexpr int chunk_slots = order::reduce_lanes<T> / slot_lanes;
  static constexpr int chunks = chunks_per_team<T>;

  struct Scratch {
    Acc lanes[slot_lanes][team_slots];
  };

  Functor terms;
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
    fold_in_team<chunk_slots>(team, chunks, [&](int slot, int other) {
      for (auto& lanes : scratch.lanes) lanes[slot].merge(lanes[other]);
    });
    for_slots(team, chunks, [&](int chunk) {
      Acc lanes[slot_lanes];
      SAMESUM_UNROLL
      for (int l = 0; l < slot_lanes; ++l) lanes[l] = scratch.lanes[l][chunk * chunk_slots];
      fold_array<slot_lanes>(lanes);
      scratch.lanes[0][chunk * chunk_slots] = lanes[0];
    });
    merge_tree(team, scratch.lanes[0], chunks, chunk_slots, chunks);
    if (team.team_rank() == 0) nodes[team.league_rank()] = scratch.lanes[0][0];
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
    accumulators::Naive<T> acc{};
    for (Index i = range.first + thread; i < range.end(); i += threads) {
      stage_slot<1>(terms, i, i + 1).arrays().template add_to<T>(acc, 0);
    }
    sum += acc.round();
  }
};

template <class Functor>
struct AddExactly {
  using Scratch = SharedLimbs;
  static constexpr Index team_terms = 64 * team_slots;

  Functor terms;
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
  /// Writes an accumulator of the mode for each `chunks_per_team` chunks.
  virtual void sum_nodes(Range range, void* nodes) const = 0;
  [[nodiscard]] virtual T sum_naively(Range range) const = 0;
  /// The same, with self-checking accumulators.
  virtual void check_nodes(Range range, SelfCheckingOf<T>* nodes) const = 0;
  /// Adds at most SharedLimbs::capacity terms.
  virtual void add_exactly(Range range, std::int64_t* limbs) const = 0;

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
        teams_.run("samesum::reduce",
                   ceil_div(range.count, Index{order::reduce_chunk<T>} * chunks_per_team<T>),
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
    teams_.run("samesum::reduce_self_checking",
               ceil_div(range.count, Index{order::reduce_chunk<T>} * chunks_per_team<T>),
               SumChunks<SelfCheckingOf<T>, Functor>{functor_, range, nodes});
  }

  void add_exactly(Range range, std::int64_t* limbs) const override {
    using Kernel = AddExactly<Functor>;
    teams_.run("samesum::reduce_fallback", ceil_div(range.count, Kernel::team_terms),
               Kernel{functor_, range, limbs});
  }

 private:
  Teams<Space> teams_;
  const Functor& functor_;
  M mode_;
};

}  // namespace samesum::detail
