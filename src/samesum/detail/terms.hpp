#pragma once
// What a reduction adds up. `terms(i)` gives term i: a value, or a Product left unmultiplied.

#include <type_traits>

#include "samesum/detail/arithmetic.hpp"

namespace samesum {

/// The term a * b. A functor returns this to have the mode form the product, exactly if it can.
template <Real T>
struct Product {
  T a;
  T b;
};

namespace detail {

template <class Term>
struct TermTraits {
  using Value = Term;
  static constexpr int factors = 1;
};
template <class T>
struct TermTraits<Product<T>> {
  using Value = T;
  static constexpr int factors = 2;
};

template <class Terms>
using TermOf = std::remove_cvref_t<decltype(std::declval<const Terms&>()(Index{}))>;
template <class Terms>
using ValueOf = typename TermTraits<TermOf<Terms>>::Value;
template <class Terms>
inline constexpr int factors_of = TermTraits<TermOf<Terms>>::factors;

/// Terms whose factors lie in arrays.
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

  /// Adds terms i, i + 1, ... to the lanes of an accumulator over words V.
  template <class V, class Acc>
  SAMESUM_INLINE void add_to(Acc& acc, Index i) const {
    if constexpr (Factors == 1) {
      acc.add(load<V>(factor[0] + i));
    } else {
      acc.add_product(load<V>(factor[0] + i), load<V>(factor[1] + i));
    }
  }
};

template <class Terms>
using ArraysFor = Arrays<ValueOf<Terms>, factors_of<Terms>>;
template <class Terms>
inline constexpr bool in_memory = std::is_same_v<Terms, ArraysFor<Terms>>;

/// Terms whose factors lie at a fixed distance from each other.
template <Real T, int Factors>
struct StridedArrays {
  Arrays<T, Factors> start;
  Index stride[Factors];

  SAMESUM_INLINE auto operator()(Index i) const {
    if constexpr (Factors == 1) {
      return start.factor[0][i * stride[0]];
    } else {
      return Product<T>{start.factor[0][i * stride[0]], start.factor[1][i * stride[1]]};
    }
  }
};

/// Room for N terms. Copying them here lets one kernel, written for arrays, add any terms.
template <Real T, int Factors, int N>
struct alignas(N * sizeof(T) < 64 ? N * sizeof(T) : 64) Stage {
  T factor[Factors][N];

  SAMESUM_INLINE void set(int i, T value) { factor[0][i] = value; }
  SAMESUM_INLINE void set(int i, Product<T> product) {
    factor[0][i] = product.a;
    factor[Factors - 1][i] = product.b;
  }

  /// Takes `count` terms from `first` on, and pads them with zeros.
  template <class Terms>
  SAMESUM_INLINE void fill(const Terms& terms, Index first, Index count) {
    for (int i = 0; i < N; ++i) set(i, i < count ? terms(first + i) : TermOf<Terms>{});
  }

  /// Keeps a multiplication that ends a functor out of the addition that follows it.
  template <class V>
  SAMESUM_INLINE void seal() {
    if constexpr (Factors == 1) {
      SAMESUM_UNROLL
      for (int i = 0; i < N; i += width<V>) store(factor[0] + i, opaque(load<V>(factor[0] + i)));
    }
  }

  [[nodiscard]] SAMESUM_INLINE Arrays<T, Factors> arrays() const {
    if constexpr (Factors == 1) {
      return {{factor[0]}};
    } else {
      return {{factor[0], factor[1]}};
    }
  }
};

template <class Terms, int N>
using StageFor = Stage<ValueOf<Terms>, factors_of<Terms>, N>;

}  // namespace detail
}  // namespace samesum
