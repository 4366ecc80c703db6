#pragma once
// Terms that lie side by side in memory, which is how every inner loop takes them.

#include "samesum/core/arithmetic.hpp"
#include "samesum/core/terms.hpp"

namespace samesum::detail {

template <Real T, int Factors>
struct Arrays {
  const T* factor[Factors];

  SAMESUM_INLINE auto operator()(Index i) const {
    if constexpr (Factors == 1) {
      return factor[0][i];
    } else {
      return Product<T>{factor[0][i], factor[1][i]};
    }
  }

  /// The terms from number i on.
  [[nodiscard]] SAMESUM_INLINE Arrays from(Index i) const {
    Arrays rest = *this;
    for (const T*& start : rest.factor) start += i;
    return rest;
  }

  /// Adds to an accumulator what `read` gives at term i of each factor.
  SAMESUM_CALLS_HOST_OR_DEVICE
  template <class Acc, class Read>
  SAMESUM_INLINE void add_to(Acc& acc, Index i, const Read& read) const {
    if constexpr (Factors == 1) {
      acc.add(read(factor[0] + i));
    } else {
      acc.add_product(read(factor[0] + i), read(factor[1] + i));
    }
  }

  /// Adds terms i, i + 1, ... to the lanes of an accumulator over words V.
  template <class V, class Acc>
  SAMESUM_INLINE void add_to(Acc& acc, Index i) const {
    add_to(acc, i, [](const T* at) SAMESUM_INLINE_LAMBDA { return load<V>(at); });
  }
};

/// Room for N terms. Copying them here lets one kernel, written for arrays, add any terms.
template <Real T, int Factors, int N>
struct alignas(N * sizeof(T) < 64 ? N * sizeof(T) : 64) Stage {
  T factor[Factors][N];

  [[nodiscard]] SAMESUM_INLINE Arrays<T, Factors> arrays() const {
    if constexpr (Factors == 1) {
      return {{factor[0]}};
    } else {
      return {{factor[0], factor[1]}};
    }
  }
};

}  // namespace samesum::detail
