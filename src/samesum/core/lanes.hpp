#pragma once
// Accumulators over packs: their types, and how their lanes come back together.

#include <utility>

#include "samesum/core/arithmetic.hpp"

namespace samesum::detail {

template <class Acc>
struct Words {
  using type = Acc;
  template <class V>
  using With = V;
};
template <template <class> class Acc, class Inner>
struct Words<Acc<Inner>> {
  using type = typename Words<Inner>::type;
  template <class V>
  using With = Acc<typename Words<Inner>::template With<V>>;
};

/// The type of an accumulator's words, and how many it has.
template <class Acc>
using Word = typename Words<Acc>::type;
template <class Acc>
inline constexpr int word_count = static_cast<int>(sizeof(Acc) / sizeof(Word<Acc>));

/// The same accumulator over words V.
template <class Acc, class V>
using Rebind = typename Words<Acc>::template With<V>;
template <class Acc>
using Packed = Rebind<Acc, Pack<Word<Acc>>>;

/// Word by word, since GCC copies a whole accumulator through memory, in pieces that stall.
template <class Acc>
SAMESUM_HOST_INLINE Word<Acc> word_of(const Acc& acc, int w) {
  Word<Acc> word;
  memcpy(&word, reinterpret_cast<const Word<Acc>*>(&acc) + w, sizeof(word));
  return word;
}

/// The accumulator whose word w is f(w).
template <class Acc, class F>
SAMESUM_HOST_INLINE Acc from_words(const F& f) {
  Acc acc;
  SAMESUM_UNROLL
  for (int w = 0; w < word_count<Acc>; ++w) {
    const Word<Acc> word = f(w);
    memcpy(reinterpret_cast<Word<Acc>*>(&acc) + w, &word, sizeof(word));
  }
  return acc;
}

template <class Acc>
SAMESUM_HOST_INLINE void assign(Acc& to, const Acc& from) {
  SAMESUM_UNROLL
  for (int w = 0; w < word_count<Acc>; ++w)
    store(reinterpret_cast<Scalar<Word<Acc>>*>(&to) + w * width<Word<Acc>>, word_of(from, w));
}

/// Completes every word here. In a long unrolled run, GCC would put off a word that nothing waits
/// for, and spill all of its parts.
template <class Acc>
SAMESUM_HOST_INLINE void complete_words(Acc& acc) {
  assign(acc,
         from_words<Acc>([&](int w) SAMESUM_INLINE_LAMBDA { return opaque(word_of(acc, w)); }));
}

/// The scalar accumulator in lane i.
template <class Acc>
SAMESUM_HOST_INLINE auto lane_of(const Acc& packed, int i) {
  return from_words<Rebind<Acc, Scalar<Word<Acc>>>>(
      [&](int w) { return lane(word_of(packed, w), i); });
}

template <class Acc>
SAMESUM_HOST_INLINE void set_lane(Acc& packed, int i, const Rebind<Acc, Scalar<Word<Acc>>>& value) {
  auto* const scalars = reinterpret_cast<Scalar<Word<Acc>>*>(&packed);
  for (int w = 0; w < word_count<Acc>; ++w)
    store(scalars + w * width<Word<Acc>> + i, word_of(value, w));
}

template <int Half, int Offset, class Acc>
SAMESUM_HOST_INLINE Acc pick_halves(const Acc& a, const Acc& b) {
  return from_words<Acc>([&](int w) SAMESUM_INLINE_LAMBDA {
    return pick_halves<Half, Offset>(word_of(a, w), word_of(b, w),
                                     std::make_index_sequence<width<Word<Acc>>>{});
  });
}

/// The fold of so many lanes: lane l takes lane l + half, for each half from `Lanes / 2` down to 1.
/// Calls step(half) for each, with a constant. Every engine's fold is made of these steps.
SAMESUM_CALLS_HOST_OR_DEVICE
template <int Lanes, class Step>
SAMESUM_INLINE void fold_steps(const Step& step) {
  if constexpr (Lanes > 1) {
    step(std::integral_constant<int, Lanes / 2>{});
    fold_steps<Lanes / 2>(step);
  }
}

/// Lane j of pack i trades places with lane i of pack j.
template <class V>
SAMESUM_HOST_INLINE void transpose(V (&square)[width<V>]) {
  fold_steps<width<V>>([&]<int Half>(std::integral_constant<int, Half>) SAMESUM_INLINE_LAMBDA {
    unrolled<width<V>>([&](int i) SAMESUM_INLINE_LAMBDA {
      if ((i & Half) != 0) return;
      const V upper = pick_halves<Half, 0>(square[i], square[i | Half]);
      square[i | Half] = pick_halves<Half, Half>(square[i], square[i | Half]);
      square[i] = upper;
    });
  });
}

/// Folds N accumulators into the first.
template <int N, class Acc>
SAMESUM_INLINE void fold_array(Acc* acc) {
  fold_steps<N>([&]<int Half>(std::integral_constant<int, Half>) SAMESUM_INLINE_LAMBDA {
    for (int i = 0; i < Half; ++i) acc[i].merge(acc[i + Half]);
  });
}

/// Folds the lanes of each of N packed accumulators, where N is 1 or their width. Lane i of the
/// result is the total of number i. Each step shares one pack between two accumulators' halves.
template <int N, class Acc>
SAMESUM_HOST_INLINE Acc fold_packs(Acc* packs) {
  fold_steps<width<Word<Acc>>>([&]<int Half>(std::integral_constant<int, Half>)
                                   SAMESUM_INLINE_LAMBDA {
                                     unrolled<smaller(Half, N)>([&](int i) SAMESUM_INLINE_LAMBDA {
                                       const Acc& other = packs[(i + Half) % N];
                                       Acc folded = pick_halves<Half, 0>(packs[i], other);
                                       folded.merge(pick_halves<Half, Half>(packs[i], other));
                                       packs[i] = folded;
                                     });
                                   });
  return packs[0];
}

/// An accumulator's value in T, with zero as +0. If it is not finite, the exact sum must replace
/// it.
template <Real T, class Acc>
SAMESUM_INLINE auto rounded(const Acc& acc) {
  return convert<Like<T, Word<Acc>>>(acc.round()) + T{0};
}

}  // namespace samesum::detail
