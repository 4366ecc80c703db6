#pragma once
// Accumulators over packs: their types, and how their lanes come back together.

#include <utility>

#include "samesum/detail/arithmetic.hpp"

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
SAMESUM_HOST_INLINE void settle(Acc& acc) {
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

/// Folds N accumulators in halves, into the first.
template <int N, class Acc>
SAMESUM_INLINE void fold_halves(Acc* acc) {
  if constexpr (N > 1) {
    for (int i = 0; i < N / 2; ++i) acc[i].merge(acc[i + N / 2]);
    fold_halves<N / 2>(acc);
  }
}

/// One step of folding the lanes of a and of b in halves. The steps from half the width down to 1
/// take as many accumulators as there are lanes to one, whose lane i is the total of number i.
template <int Half, class Acc>
SAMESUM_HOST_INLINE Acc fold_groups(const Acc& a, const Acc& b) {
  Acc folded = pick_halves<Half, 0>(a, b);
  folded.merge(pick_halves<Half, Half>(a, b));
  return folded;
}

/// The total of a packed accumulator's lanes, folded in halves.
template <class Acc, int Half = width<Word<Acc>> / 2>
SAMESUM_HOST_INLINE auto fold_lanes(const Acc& acc) {
  if constexpr (Half == 0) {
    return lane_of(acc, 0);
  } else {
    return fold_lanes<Acc, Half / 2>(fold_groups<Half>(acc, acc));
  }
}

/// An accumulator's value in T, with zero as +0. If it is not finite, the exact sum must replace
/// it.
template <Real T, class Acc>
SAMESUM_INLINE auto rounded(const Acc& acc) {
  return convert<Like<T, Word<Acc>>>(acc.round()) + T{0};
}

}  // namespace samesum::detail
