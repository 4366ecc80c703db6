#pragma once
// An array of any rank and strides, with optional weights and a mask, as the terms of a sum. Term
// number i is the element at place i in row-major order of the axes, and is zero where the mask is.

#include "samesum/core/compiler.hpp"

namespace samesum::detail {

/// Fortran's limit.
inline constexpr int most_axes = 15;

/// A distance in each of a field's arrays: in elements, and for the mask in bytes.
struct Offsets {
  Index value = 0;
  Index weight = 0;
  Index mask = 0;

  SAMESUM_INLINE void advance(Index steps, const Offsets& stride) {
    value += steps * stride.value;
    weight += steps * stride.weight;
    mask += steps * stride.mask;
  }
};

struct Axis {
  Index extent;
  Offsets stride;
};

template <Real T>
struct FieldTerms {
  const T* values = nullptr;
  const T* weights = nullptr;
  bool has_weights = false;  // An empty array's pointer may be null.
  const unsigned char* mask = nullptr;
  /// The mask holds integers of so many bytes.
  int mask_bytes = 1;
  int rank = 0;
  Axis axes[most_axes];

  [[nodiscard]] SAMESUM_INLINE Index size() const {
    Index product = 1;
    for (int a = 0; a < rank; ++a) product *= axes[a].extent;
    return product;
  }

  [[nodiscard]] SAMESUM_INLINE Offsets offsets_of(Index term) const {
    Offsets at;
    for (int a = rank - 1; a >= 0; term /= axes[a--].extent)
      at.advance(term % axes[a].extent, axes[a].stride);
    return at;
  }

  [[nodiscard]] SAMESUM_INLINE bool is_present(Index mask_offset) const {
    if (mask == nullptr) return true;
    unsigned char bits = 0;
    for (int i = 0; i < mask_bytes; ++i) bits |= mask[mask_offset + i];
    return bits != 0;
  }
};

}  // namespace samesum::detail
