#pragma once
// Arithmetic in the formats that other programs use, each known by the digits of its significand.

#include <bit>
#include <cmath>
#include <cstdint>
#include <string>

#include "miniapp/judge/tolerance.hpp"

namespace miniapp::judge {

inline constexpr int bf16_digits = 8;
inline constexpr int f16_digits = 11;  // TF32 has as many, and f32's range.
inline constexpr int f32_digits = 24;
inline constexpr int f64_digits = 53;

constexpr int digits_of(Precision precision) {
  return precision == Precision::f32 ? f32_digits : f64_digits;
}

inline std::string format_name(int digits) {
  if (digits <= f16_digits) return digits == f16_digits ? "f16" : "bf16";
  return digits == f32_digits ? "f32" : "f64";
}

enum class Rounding { ties_to_even, ties_away, toward_zero };

inline double rounded(double x, const Format& format, Rounding rounding = Rounding::ties_to_even) {
  if (!std::isfinite(x)) return x;
  const double ulp = format.ulp(x);
  const double ulps = rounding == Rounding::ties_to_even ? std::nearbyint(x / ulp)
                      : rounding == Rounding::ties_away  ? std::round(x / ulp)
                                                         : std::trunc(x / ulp);
  return std::abs(ulps * ulp) > format.largest ? x * std::numeric_limits<double>::infinity()
                                               : ulps * ulp;
}

/// The place value of the last bit that is set. x must be finite and not zero.
inline double last_bit_of(double x) {
  const std::uint64_t with_leading_one = std::bit_cast<std::uint64_t>(x) | std::uint64_t{1} << 52;
  return samesum::ulp<double>(x) * static_cast<double>(with_leading_one & -with_leading_one);
}

/// A format that the processor has.
template <class T>
struct NativeArithmetic {
  using Number = T;
  [[nodiscard]] T round(double x) const { return static_cast<T>(x); }
  [[nodiscard]] T add(T x, T y) const { return x + y; }
  [[nodiscard]] T fma(T x, T y, T z) const { return std::fma(x, y, z); }
};

/// A format so narrow that rounding through f64 does no harm.
struct EmulatedArithmetic {
  using Number = double;
  Format format;
  [[nodiscard]] double round(double x) const { return rounded(x, format); }
  [[nodiscard]] double add(double x, double y) const { return round(x + y); }
  [[nodiscard]] double fma(double x, double y, double z) const { return round(x * y + z); }
};

template <class F>
decltype(auto) with_arithmetic(int digits, const F& f) {
  if (digits == f64_digits) return f(NativeArithmetic<double>{});
  if (digits == f32_digits) return f(NativeArithmetic<float>{});
  return f(EmulatedArithmetic{Format::with_digits(digits)});
}

}  // namespace miniapp::judge
