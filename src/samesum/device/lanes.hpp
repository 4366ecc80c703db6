#pragma once
// How a slot reads terms, and sums 16 bytes of a chunk's lanes. Reductions and matvec share it.

#include "samesum/core/arrays.hpp"
#include "samesum/core/midpoint.hpp"
#include "samesum/device/warps.hpp"

namespace samesum::detail {

/// Terms whose factors lie at a fixed distance from each other.
template <Real T, int Factors>
struct StridedArrays {
  Arrays<T, Factors> start;
  Index stride[2];

  SAMESUM_INLINE auto operator()(Index i) const {
    Arrays<T, Factors> term = start;
    for (int f = 0; f < Factors; ++f) term.factor[f] += i * stride[f];
    return term(0);
  }

  [[nodiscard]] SAMESUM_INLINE bool takes_wide_loads_at(Index i) const {
    bool all = true;
    for (int f = 0; f < Factors; ++f)
      all = all && stride[f] == 1 && is_aligned(start.factor[f] + i);
    return all;
  }
};

template <class Functor>
inline constexpr bool is_in_memory = false;
template <Real T, int Factors>
inline constexpr bool is_in_memory<StridedArrays<T, Factors>> = true;

/// An integrand with a large cost for each call, as an interpreter has, may take so many points.
inline constexpr int points_at_once = 4;

template <class Functor>
inline constexpr bool takes_several_points = false;
template <Real T, class F>
inline constexpr bool takes_several_points<Midpoints<T, F>> =
    requires(const F& f, T (&points)[points_at_once]) {
  f.evaluate_at_once(points);
};

/// How many runs of N terms are worth reading together.
template <class Functor, int N>
inline constexpr int runs_at_once = is_in_memory<Functor>           ? 4
                                    : takes_several_points<Functor> ? points_at_once / N
                                                                    : 1;

/// Runs of N terms that start `stride` apart, with zeros from `end` on.
template <int Runs, int N, class Functor>
SAMESUM_INLINE auto read_terms(const Functor& terms, Index first, Index stride, Index end) {
  constexpr int factors = factors_of<Functor>;
  const auto index = [&](int t) { return first + t / N * stride + t % N; };
  Stage<ValueOf<Functor>, factors, Runs * N> stage;
  if constexpr (takes_several_points<Functor>) {
    unrolled<Runs * N>([&](int t) { stage.factor[0][t] = terms.rule.point(index(t)); });
    terms.f.evaluate_at_once(stage.factor[0]);
    unrolled<Runs * N>(
        [&](int t) { stage.factor[0][t] = index(t) < end ? stage.factor[0][t] : 0; });
  } else {
    unrolled<Runs * N>([&](int t) SAMESUM_INLINE_LAMBDA {
      store_term(index(t) < end ? terms(index(t)) : TermOf<Functor>{}, stage.factor[0] + t,
                 stage.factor[factors - 1] + t);
    });
  }
  // A multiplication that ends a functor is kept out of the addition that follows it.
  if constexpr (factors == 1 && !is_in_memory<Functor>)
    unrolled<Runs * N>([&](int t) { stage.factor[0][t] = opaque(stage.factor[0][t]); });
  return stage;
}

/// Deals the staged terms to N accumulators in turn.
template <class Acc, int N, Real T, int Factors, int Count>
SAMESUM_INLINE void add_in_turn(Acc (&lanes)[N], const Stage<T, Factors, Count>& stage) {
  SAMESUM_UNROLL
  for (int t = 0; t < Count; ++t) stage.arrays().template add_to<Word<Acc>>(lanes[t % N], t);
}

/// A chunk has `Lanes` lanes. Aligned arrays are read with `Depth` loads of each in flight.
template <class Acc, int Lanes, int Depth, class Functor>
SAMESUM_INLINE auto sum_lanes(const Functor& terms, Range chunk, int first_lane) {
  using T = ValueOf<Functor>;
  constexpr int n = Wide<T>::count;
  Several<Acc, T> lanes{};
  Index i = chunk.first + first_lane;
  if constexpr (is_in_memory<Functor>) {
    const Index last = terms.takes_wide_loads_at(i) ? chunk.end() - (Depth - 1) * Lanes - n : -1;
    SAMESUM_KEEP_ROLLED
    for (; i <= last; i += Depth * Lanes) {
      Stage<T, factors_of<Functor>, Depth * n> stage;
      SAMESUM_UNROLL
      for (int d = 0; d < Depth; ++d) {
        SAMESUM_UNROLL
        for (int f = 0; f < factors_of<Functor>; ++f) {
          const Wide<T> loaded = wide_at(terms.start.factor[f] + i + d * Lanes);
          SAMESUM_UNROLL
          for (int t = 0; t < n; ++t) stage.factor[f][d * n + t] = loaded.at[t];
        }
      }
      add_in_turn(lanes.at, stage);
    }
  }
  constexpr int runs = runs_at_once<Functor, n>;
  SAMESUM_KEEP_ROLLED
  for (; i < chunk.end(); i += runs * Lanes)
    add_in_turn(lanes.at, read_terms<runs, n>(terms, i, Lanes, chunk.end()));
  return lanes;
}

}  // namespace samesum::detail
