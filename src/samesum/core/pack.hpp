#pragma once
// SIMD packs: the vector extension of GCC and Clang, whose operators match a scalar's. Code
// written over a type V serves float, double and packs of either. On a device a pack is a scalar.

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "samesum/core/compiler.hpp"

namespace samesum::detail {

template <class T, int N>
struct VectorOf {
  // GCC drops this attribute from an alias declaration.
  typedef T type __attribute__((vector_size(N * sizeof(T))));  // NOLINT(modernize-use-using)
};
template <class T>
struct VectorOf<T, 1> {
  using type = T;
};
template <class T, int N>
using Vector = typename VectorOf<T, N>::type;

inline namespace SAMESUM_TARGET {

#if defined(SAMESUM_DEVICE_PASS)
inline constexpr int pack_bytes = 0;
#elif defined(__AVX512F__)
inline constexpr int pack_bytes = 64;
#elif defined(__AVX__)
inline constexpr int pack_bytes = 32;
#else
inline constexpr int pack_bytes = 16;
#endif

template <class T>
inline constexpr int pack_width = larger<int>(pack_bytes / sizeof(T), 1);

template <class T>
using Pack = Vector<T, pack_width<T>>;

}  // namespace SAMESUM_TARGET

template <class V, bool = std::is_arithmetic_v<V>>
struct ScalarOf {
  using type = V;
};
template <class V>
struct ScalarOf<V, false> {
  using type = std::remove_cvref_t<decltype(std::declval<V>()[0])>;
};
template <class V>
using Scalar = typename ScalarOf<V>::type;

template <class V>
inline constexpr int width = static_cast<int>(sizeof(V) / sizeof(Scalar<V>));

/// As many lanes as V, of type T.
template <class T, class V>
using Like = Vector<T, width<V>>;

/// The signed integers that hold V's bits.
template <class V>
using Bits = Like<std::conditional_t<sizeof(Scalar<V>) == 8, std::int64_t, std::int32_t>, V>;

template <class To, class From>
SAMESUM_INLINE To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof(To));
  return to;
}

template <class V>
SAMESUM_INLINE V broadcast(Scalar<V> x) {
  return x - V{};  // Adding zero would turn -0 into +0.
}

template <class V>
SAMESUM_INLINE Scalar<V> lane(V v, [[maybe_unused]] int i) {
  if constexpr (width<V> == 1) {
    return v;
  } else {
    return v[i];
  }
}

SAMESUM_CALLS_HOST_OR_DEVICE
template <class V, class F, std::size_t... I>
SAMESUM_INLINE V generate(const F& f, std::index_sequence<I...> /*lanes*/) {
  return V{f(static_cast<int>(I))...};
}

/// The pack whose lane i is f(i).
template <class V, class F>
SAMESUM_INLINE V generate(const F& f) {
  return generate<V>(f, std::make_index_sequence<width<V>>{});
}

/// Calls f(i) for each i below N, with no loop left to keep an array out of registers.
SAMESUM_CALLS_HOST_OR_DEVICE
template <int N, class F>
SAMESUM_INLINE void unrolled(const F& f) {
  SAMESUM_UNROLL
  for (int i = 0; i < N; ++i) f(i);
}

/// Combines a pack's lanes, half of them at a time. `combine` takes packs of any width.
SAMESUM_CALLS_HOST_OR_DEVICE
template <class V, class Combine>
SAMESUM_INLINE Scalar<V> fold_pack(V pack, const Combine& combine) {
  if constexpr (width<V> == 1) {
    return pack;
  } else {
    using Half = Vector<Scalar<V>, width<V> / 2>;
    Half halves[2];
    memcpy(halves, &pack, sizeof(pack));
    return fold_pack(static_cast<Half>(combine(halves[0], halves[1])), combine);
  }
}

template <class V>
SAMESUM_INLINE Scalar<V> largest_lane(V pack) {
  return fold_pack(pack, [](auto a, auto b) SAMESUM_INLINE_LAMBDA { return larger(a, b); });
}

/// Cuts the lanes into groups of 2 * Half. Each group of the result is Half lanes of that group of
/// a, from Offset on, and then the same of b.
template <int Half, int Offset, class V, std::size_t... I>
SAMESUM_HOST_INLINE V pick_halves(V a, V b, std::index_sequence<I...> /*lanes*/) {
#ifdef __clang__
  return __builtin_shufflevector(a, b, ((I & ~Half) + Offset + (I & Half) / Half * width<V>)...);
#else
  return __builtin_shuffle(a, b, Bits<V>{((I & ~Half) + Offset + (I & Half) / Half * width<V>)...});
#endif
}

}  // namespace samesum::detail
