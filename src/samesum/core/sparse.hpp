#pragma once
// The operands of sparse matvec and scatter-add, whatever views or arrays they came from.

#include <concepts>
#include <cstdint>
#include <type_traits>

#include "samesum/core/matrices.hpp"

namespace samesum::detail {

template <class T>
struct Strided {
  T* data;
  Index count;
  Index stride = 1;

  SAMESUM_INLINE T& operator[](Index i) const { return data[i * stride]; }
  [[nodiscard]] SAMESUM_INLINE Matrices<T> as_column() const { return {data, count, 1, stride, 1}; }
};

/// Integers of any type, which count from `base`.
struct Indices {
  const void* data;
  Index count;
  Index stride;
  Index base;
  int bytes;
  bool is_signed;

  template <std::integral I>
  static Indices of(const I* data, Index count, Index base = 0, Index stride = 1) {
    return {data, count, stride, base, sizeof(I), std::is_signed_v<I>};
  }

  /// Number i, counted from 0. Whatever lies below the base or beyond an Index is negative or huge.
  SAMESUM_INLINE Index operator[](Index i) const {
    return static_cast<Index>(bits_of(i) - static_cast<std::uint64_t>(base));
  }

  /// Number i as it was given, widened.
  [[nodiscard]] SAMESUM_INLINE std::uint64_t bits_of(Index i) const {
    switch (bytes) {
      case 1:
        return widened<std::int8_t>(i);
      case 2:
        return widened<std::int16_t>(i);
      case 4:
        return widened<std::int32_t>(i);
      default:
        return widened<std::int64_t>(i);
    }
  }

 private:
  template <class I>
  [[nodiscard]] SAMESUM_INLINE std::uint64_t widened(Index i) const {
    I value;
    __builtin_memcpy(&value, static_cast<const char*>(data) + i * stride * Index{sizeof(I)},
                     sizeof(I));
    return is_signed ? static_cast<std::uint64_t>(Index{value})
                     : static_cast<std::make_unsigned_t<I>>(value);
  }
};

/// Compressed sparse rows. Row i has the entries from row_starts[i] up to row_starts[i + 1], in any
/// order, and a column may repeat. No row starts at all also stand for no rows.
template <Real T>
struct Csr {
  Index columns;
  Indices row_starts;
  Indices column_indices;
  Strided<const T> values;
};

/// The other operands of y = alpha A x + beta y.
template <Real T>
struct SparseProduct {
  T alpha;
  Strided<const T> x;
  T beta;
  Strided<T> y;
};

/// The operands of out[index[i]] += values[i].
template <Real T>
struct Scatter {
  Indices index;
  Strided<const T> values;
  Strided<T> out;

  [[nodiscard]] SAMESUM_INLINE bool has_output(Index i) const { return i >= 0 && i < out.count; }
};

/// The slot of an output in a hash table of 2^bits slots. The factor is 2^64 over the golden ratio,
/// and the second round keeps outputs that lie a Fibonacci number apart from meeting.
SAMESUM_INLINE std::uint64_t hashed(Index output, int bits) {
  constexpr std::uint64_t factor = 0x9e3779b97f4a7c15;
  const std::uint64_t once = static_cast<std::uint64_t>(output) * factor;
  return (once ^ once >> 32) * factor >> (64 - bits);
}

}  // namespace samesum::detail
