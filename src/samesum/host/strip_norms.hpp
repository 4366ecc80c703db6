#pragma once
// What `exact` GEMM must know of each row of a packed strip. It follows the strip's terms, as more
// columns.

#include <numeric>

#include "samesum/core/arithmetic.hpp"

namespace samesum::detail::inline SAMESUM_TARGET {

// The norms of a row of A and of a column of B that make a BoundedLeaf. docs/exact.md has why.
template <class V>
struct SumOfSizes {
  V sum;
  SAMESUM_HOST_INLINE void add(V x) { sum += detail::abs(x); }
  [[nodiscard]] SAMESUM_HOST_INLINE V value(int /*terms*/) const { return sum; }
};

template <class V>
struct LargestSize {
  V largest;
  SAMESUM_HOST_INLINE void add(V x) { largest = larger(largest, detail::abs(x)); }
  [[nodiscard]] SAMESUM_HOST_INLINE V value(int /*terms*/) const { return largest; }
};

/// For floats, on both sides. A term counts once for each partial sum that it is in.
template <class V>
struct WeightedLength {
  V squares;
  V weighted;
  SAMESUM_HOST_INLINE void add(V x) { weighted += squares = detail::fma(x, x, squares); }
  [[nodiscard]] SAMESUM_HOST_INLINE V value(int terms) const {
    return detail::sqrt((weighted + squares * 8.0) * (1.0 / larger(terms, 8)));
  }
};

/// The columns that follow a strip of so many terms.
template <int Width>
struct StripNorms {
  static constexpr int mask_bits = 64;
  const double* columns;

  /// One has the norms, and the next says whether the strip holds a zero. Each of the others has a
  /// bit for 64 terms, which is set if the term is not zero.
  static constexpr Index count(Index terms) { return 2 + ceil_div(terms, mask_bits); }
  [[nodiscard]] SAMESUM_HOST_INLINE const double* norms() const { return columns; }
  [[nodiscard]] SAMESUM_HOST_INLINE bool has_zeros() const { return columns[Width] != 0; }
  [[nodiscard]] SAMESUM_HOST_INLINE const double* masks(int word) const {
    return columns + (2 + word) * Width;
  }
};

template <int Width, Real T, template <class> class ForDoubles>
void append_norms(double* packed, Index strips, Index strip_size, int terms) {
  using V = Vector<double, std::gcd(Width, pack_width<double>)>;
  using Norm = std::conditional_t<std::is_same_v<T, float>, WeightedLength<V>, ForDoubles<V>>;
  constexpr int packs = Width / width<V>;
  constexpr int mask_bits = StripNorms<Width>::mask_bits;
  for (double* strip = packed; strip < packed + strips * strip_size; strip += strip_size) {
    double* const columns = strip + terms * Width;
    Norm norms[packs] = {};
    Unsigned<V> zeros{};
    for (int first = 0; first < terms; first += mask_bits) {
      Unsigned<V> masks[packs] = {};
      auto bit = broadcast<Unsigned<V>>(1);
      for (int j = first; j < smaller(first + mask_bits, terms); ++j, bit += bit) {
        unrolled<packs>([&](int p) SAMESUM_INLINE_LAMBDA {
          const V x = load<V>(strip + j * Width + p * width<V>);
          norms[p].add(x);
          masks[p] = x != 0 ? masks[p] | bit : masks[p];
        });
      }
      unrolled<packs>([&](int p) SAMESUM_INLINE_LAMBDA {
        zeros |= masks[p] ^ (bit - 1);
        store(columns + (2 + first / mask_bits) * Width + p * width<V>, bit_cast<V>(masks[p]));
      });
    }
    unrolled<packs>([&](int p) { store(columns + p * width<V>, norms[p].value(terms)); });
    columns[Width] = any(zeros) ? 1 : 0;
  }
}

}  // namespace samesum::detail::inline SAMESUM_TARGET
