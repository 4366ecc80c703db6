#pragma once
// Self-checking sums as they travel between peers: one array for each word, so that loops over them
// vectorise. host/self_checking.cpp defines the loops for each target.

#include "samesum/core/lanes.hpp"
#include "samesum/cpu.hpp"
#include "samesum/driver/engine.hpp"

namespace samesum::detail {

template <Real T>
struct CheckedWords {
  using State = SelfCheckingOf<T>;
  double* words;
  Index count;
  /// Plain values have only their first word.
  bool are_plain = false;

  template <bool ArePlain = false>
  [[nodiscard]] SAMESUM_HOST_INLINE State get(Index i) const {
    return from_words<State>(
        [&](int w) SAMESUM_INLINE_LAMBDA { return ArePlain && w > 0 ? 0 : words[w * count + i]; });
  }
  SAMESUM_HOST_INLINE void set(Index i, const State& state) const {
    unrolled<word_count<State>>(
        [&](int w) SAMESUM_INLINE_LAMBDA { words[w * count + i] = word_of(state, w); });
  }
};

template <Real T, CpuTarget Target>
struct CheckedLoops {
  /// `left` has room for every word.
  static void merge(CheckedWords<T> left, CheckedWords<T> right);
  /// Returns whether every sum is decided. Those that are not become NaN.
  static bool round(CheckedWords<T> sums, T* results);
};

}  // namespace samesum::detail
