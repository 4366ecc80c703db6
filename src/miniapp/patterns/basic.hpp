#pragma once
// The patterns that take a line or two.

#include <cstdint>

#include "miniapp/patterns/element.hpp"

namespace miniapp::patterns {

/// x cut towards zero to so many significant bits.
SAMESUM_INLINE double keep_bits(double x, int bits) {
  using samesum::simd::bit_cast;
  return bit_cast<double>(bit_cast<std::uint64_t>(x) >> (53 - bits) << (53 - bits));
}

struct Normal {
  static constexpr Info info{"normal", true};
  SAMESUM_INLINE static double value(const Element& e, double /*none*/) { return e.normal; }
};

struct Uniform {
  static constexpr Info info{"uniform", false};
  SAMESUM_INLINE static double value(const Element& e, double /*none*/) {
    return Draw::unit(e.draw.first, e.setting->digits);
  }
};

struct Zeros {
  static constexpr Info info{"zeros", false};
  SAMESUM_INLINE static double value(const Element& /*e*/, double /*none*/) { return 0; }
};

struct Ones {
  static constexpr Info info{"ones", false};
  SAMESUM_INLINE static double value(const Element& /*e*/, double /*none*/) { return 1; }
};

struct Constant {
  static constexpr Info info{"constant",
                             false,
                             {"value", 0x1.921fb54442d18p+1, -0x1.fffffffffffffp1023,
                              0x1.fffffep127, 0x1.fffffffffffffp1023}};
  SAMESUM_INLINE static double value(const Element& /*e*/, double constant) { return constant; }
};

struct Integers {
  static constexpr Info info{"integers", false, {"limit", 9, 0, 0x1p24, 0x1p24, true}};
  SAMESUM_INLINE static double value(const Element& e, double limit) {
    return static_cast<double>(e.draw.below(2 * static_cast<Index>(limit) + 1)) - limit;
  }
};

struct Ternary {
  static constexpr Info info{"ternary", false};
  SAMESUM_INLINE static double value(const Element& e, double /*none*/) {
    return Integers::value(e, 1);
  }
};

struct OneBit {
  static constexpr Info info{"one_bit", true};
  SAMESUM_INLINE static double value(const Element& e, double /*none*/) {
    return keep_bits(e.normal, 1);
  }
};

struct Truncated {
  static constexpr Info info{"truncated", true, {"bits", 8, 1, 53, 53, true}};
  SAMESUM_INLINE static double value(const Element& e, double bits) {
    return keep_bits(e.normal, static_cast<int>(bits));
  }
};

struct Sparse {
  static constexpr Info info{"sparse", true, {"fraction", 0.75, 0, 1, 1}};
  SAMESUM_INLINE static double value(const Element& e, double zeros) {
    const Draw coin = Draw::at(e.setting->seed, e.setting->operand + 2, e.index);
    return Draw::unit(coin.first) < zeros ? 0 : e.normal;
  }
};

struct Checkerboard {
  static constexpr Info info{"checkerboard", true};
  SAMESUM_INLINE static double value(const Element& e, double /*none*/) {
    return (e.at[1] + e.at[2]) % 2 == 0 ? e.normal : 0;
  }
};

/// Each element is drawn from its own slice of [-1, 1], so they rise without being sorted.
struct Sorted {
  static constexpr Info info{"sorted", false};
  SAMESUM_INLINE static double value(const Element& e, double /*none*/) {
    const auto size = static_cast<double>(e.setting->extents[0] * e.stride(0));
    return (static_cast<double>(e.index) + Draw::unit(e.draw.first)) / (size / 2) - 1;
  }
};

struct Subnormal {
  static constexpr Info info{"subnormal", false};
  SAMESUM_INLINE static double value(const Element& e, double /*none*/) {
    const double fraction = Draw::unit(e.draw.first | std::uint64_t{1} << (65 - e.setting->digits),
                                       e.setting->digits - 1);
    return e.draw.sign() * fraction *
           samesum::simd::power_of_two(static_cast<double>(e.setting->min_exponent));
  }
};

struct Wide {
  static constexpr Info info{"wide", false, {"exponents", 100, 1, 253, 2045, true}};
  SAMESUM_INLINE static double value(const Element& e, double exponents) {
    const auto count = static_cast<Index>(exponents);
    const Index exponent = e.draw.below(count) - count / 2;
    return e.draw.sign() * e.draw.mantissa(e.setting->digits) *
           samesum::simd::power_of_two(static_cast<double>(exponent));
  }
};

/// Each axis gets as many decimal digits as its largest coordinate needs.
struct Spelled {
  static constexpr Info info{"index", false};
  SAMESUM_INLINE static double value(const Element& e, double /*none*/) {
    Index spelled = 0;
    for (int axis = 0; axis < 3; ++axis) {
      for (Index rest = e.setting->extents[axis] - 1; rest > 0; rest /= 10) spelled *= 10;
      spelled += e.at[axis];
    }
    return static_cast<double>(spelled);
  }
};

}  // namespace miniapp::patterns
