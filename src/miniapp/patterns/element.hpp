#pragma once
// What a pattern knows about the element it is asked for.
//
// A pattern is a struct with `info` and a static `value(element, parameter)`. Its arithmetic must
// give the same bits everywhere: no libm, and no product that a compiler could fuse into a sum.

#include <cstdint>

#include "samesum/simd.hpp"

// Random123 would otherwise guess, and it does not know HIP. Its SSE generators are not used.
#ifdef SAMESUM_GPU_COMPILER
#define R123_CUDA_DEVICE SAMESUM_FUNCTION
#endif
#define R123_USE_SSE 0
#include <Random123/philox.h>

#include "miniapp/patterns/info.hpp"

namespace miniapp::patterns {

using samesum::Index;

/// 128 random bits that depend only on the key and a counter.
struct Draw {
  std::uint64_t first;
  std::uint64_t second;

  SAMESUM_INLINE static Draw at(std::uint64_t seed, int stream, Index counter) {
    const auto low = [](auto x) { return static_cast<std::uint32_t>(x); };
    const philox4x32_ctr_t bits = philox4x32_R(
        10, {{low(counter), low(counter >> 32), low(stream), 0}}, {{low(seed), low(seed >> 32)}});
    return {std::uint64_t{bits.v[0]} << 32 | bits.v[1], std::uint64_t{bits.v[2]} << 32 | bits.v[3]};
  }

  /// A multiple of 2^-digits in [0, 1).
  SAMESUM_INLINE static double unit(std::uint64_t bits, int digits = 53) {
    return samesum::simd::multiply(static_cast<double>(static_cast<Index>(bits >> (64 - digits))),
                                   samesum::simd::power_of_two(static_cast<double>(-digits)));
  }
  /// A number in [1, 2) with `digits` bits.
  [[nodiscard]] SAMESUM_INLINE double mantissa(int digits) const {
    return 1 + unit(first, digits - 1);
  }
  [[nodiscard]] SAMESUM_INLINE double sign() const { return (second & 1) != 0 ? -1 : 1; }
  /// An integer from 0 to count - 1, for a count up to 2^32.
  [[nodiscard]] SAMESUM_INLINE Index below(Index count) const {
    return static_cast<Index>((second >> 32) * static_cast<std::uint64_t>(count) >> 32);
  }
};

/// What all elements of one operand share.
struct Setting {
  std::uint64_t seed;
  int operand;   // 0 for a, 1 for b
  int operands;  // 1 for sum, else 2
  Index extents[3];
  int terms_axis;    // the axis along which the kernel adds
  int digits;        // of the working precision
  int min_exponent;  // of its normal numbers
};

struct Element {
  const Setting* setting;
  Index at[3];
  Index index;  // in row-major order
  Draw draw;
  double normal;  // Set only for patterns whose info asks for it.

  [[nodiscard]] SAMESUM_INLINE Index stride(int axis) const {
    return axis == 2   ? 1
           : axis == 1 ? setting->extents[2]
                       : setting->extents[1] * setting->extents[2];
  }
};

}  // namespace miniapp::patterns
