#pragma once
// The ways to add. A call takes a Mode, or a tag that stands for one. Each tag declares its
// accumulator for each precision, and its error bound, which docs/modes.md derives.

#include <cmath>
#include <concepts>
#include <limits>
#include <type_traits>

#include "samesum/core/compiler.hpp"

namespace samesum {

enum class Mode { naive, pairwise, kahan, doubled, exact };

constexpr bool has_same_bits_everywhere(Mode mode) { return mode != Mode::naive; }

namespace accumulators {

template <class V>
struct Naive;
template <class V>
struct Plain;
template <class V>
struct Kahan;
template <class V>
struct DoubleWord;
template <class V>
struct Certified;
template <class V>
struct CertifiedFloats;

}  // namespace accumulators

/// A limit on the distance from a result to the true sum, as a sum of three parts.
struct ErrorBound {
  double of_magnitude = 0;  // times the sum of the terms' magnitudes
  double of_sum = 0;        // times the size of the true sum
  double absolute = 0;

  /// The last factor covers the roundings in computing a bound.
  double operator()(double magnitude, double sum) const {
    return ((of_magnitude > 0 ? of_magnitude * magnitude : 0) + of_sum * std::abs(sum) + absolute) *
           (1 + 0x1p-48);
  }
};

/// A tag's `bound` takes the number of terms, the unit roundoff, and what underflow can cost one.
template <Mode Value, class ForFloat, class ForDouble>
struct ModeTag {
  static constexpr Mode value = Value;
  constexpr operator Mode() const { return Value; }  // NOLINT(google-explicit-constructor)

  template <Real T>
  using Accumulator = std::conditional_t<std::is_same_v<T, float>, ForFloat, ForDouble>;
};

/// `s += term`, in whatever order threads and ranks give. The one mode that is not reproducible.
struct Naive : ModeTag<Mode::naive, accumulators::Naive<float>, accumulators::Naive<double>> {
  /// It holds for any order, with or without fused multiply-adds, so long as nothing overflows.
  static ErrorBound bound(double n, double u, double lost) { return {n * u, 0, n * lost}; }
};

struct Pairwise : ModeTag<Mode::pairwise, accumulators::Plain<float>, accumulators::Plain<double>> {
  static ErrorBound bound(double n, double u, double lost) {
    return {(66 + std::log2(n)) * u, 0, n * lost};
  }
};

struct Kahan : ModeTag<Mode::kahan, accumulators::Kahan<float>, accumulators::Kahan<double>> {
  static ErrorBound bound(double n, double u, double lost) { return {4 * u, 0, n * lost}; }
};

/// Accumulates in twice the precision of the data.
struct Doubled
    : ModeTag<Mode::doubled, accumulators::Plain<double>, accumulators::DoubleWord<double>> {
  static ErrorBound bound(double n, double u, double lost) { return {0x1p14 * u * u, u, n * lost}; }
};

/// The true result, rounded once to nearest even.
struct Exact
    : ModeTag<Mode::exact, accumulators::CertifiedFloats<double>, accumulators::Certified<double>> {
  static ErrorBound bound(double /*n*/, double u, double lost) { return {0, u, lost}; }
};

inline constexpr Naive naive;
inline constexpr Pairwise pairwise;
inline constexpr Kahan kahan;
inline constexpr Doubled doubled;
inline constexpr Exact exact;

/// A tag, or a Mode that is chosen at run time.
template <class M>
concept SumMode = std::convertible_to<M, Mode>;

template <class Tag>
inline constexpr bool is_reproducible = has_same_bits_everywhere(Tag::value);

template <class Tag, Real T>
using AccumulatorOf = typename Tag::template Accumulator<T>;

/// Calls f with the mode's tag. Given a tag, it compiles f for that one alone.
template <SumMode M, class F>
decltype(auto) with_mode([[maybe_unused]] M mode, const F& f) {
  if constexpr (std::is_same_v<M, Mode>) {
    switch (mode) {
      case Mode::naive:
        return f(naive);
      case Mode::pairwise:
        return f(pairwise);
      case Mode::kahan:
        return f(kahan);
      case Mode::doubled:
        return f(doubled);
      case Mode::exact:
        break;
    }
    return f(exact);
  } else {
    return f(mode);
  }
}

}  // namespace samesum
