#pragma once
// The slow path of `exact`: a fixed-point number wide enough for any sum of products of doubles.

#include <cstdint>
#include <limits>

#include "samesum/core/arithmetic.hpp"

namespace samesum::accumulators {

/// How terms are cut into the digits of a long accumulator. `sink(i, d0, d1, d2)` receives
/// amounts below 2^32 in magnitude for limbs i, i + 1 and i + 2.
struct Digits {
  static constexpr int bits = 32;
  static constexpr std::int64_t mask = (std::int64_t{1} << bits) - 1;

  // A product of subnormals reaches down to 2^-2148, and comes with up to 52 trailing zeros.
  static constexpr int lowest_exponent = -2 * 1074 - 52;
  // Room for 2^63 of the largest terms, and for a deposit's two upper digits.
  static constexpr int finite_limbs = (2 * 1024 + 63 - lowest_exponent) / bits + 3;
  // Three more limbs count the terms that were +Inf, -Inf and NaN.
  static constexpr int limbs = finite_limbs + 3;

  /// Deposits integer * 2^exponent.
  template <class Sink>
  SAMESUM_INLINE static void of_integer(std::int64_t integer, int exponent, Sink& sink) {
    const auto position = static_cast<unsigned>(exponent - lowest_exponent);
    const unsigned shift = position % bits;
    const std::int64_t upper = integer >> (bits - shift);
    sink(static_cast<int>(position / bits), (integer << shift) & mask, upper & mask, upper >> bits);
  }

  /// Deposits x * 2^scale.
  template <class Sink>
  SAMESUM_INLINE static void of(double x, Sink& sink, int scale = 0) {
    const Parts parts = split(x);
    if (parts.exponent == non_finite_exponent) {
      sink(finite_limbs, (x > 0 ? 1 : 0), (x < 0 ? 1 : 0), (x != x ? 1 : 0));
    } else if (parts.integer != 0) {
      of_integer(parts.integer, parts.exponent + scale, sink);
    }
  }

  /// Deposits the true product, which may lie outside the range of doubles.
  template <class Sink>
  SAMESUM_INLINE static void of_product(double a, double b, Sink& sink) {
    const Parts left = split(a);
    const Parts right = split(b);
    if (left.exponent == non_finite_exponent || right.exponent == non_finite_exponent) {
      // A subnormal factor is not zero, even if the thread's state says so.
      const auto stand_in = [](Parts parts, double x) {
        return parts.exponent == non_finite_exponent ? x : static_cast<double>(parts.integer);
      };
      of(stand_in(left, a) * stand_in(right, b), sink);
      return;
    }
    // Whole numbers keep this exact in every rounding mode, and far from the subnormals.
    const auto x = static_cast<double>(left.integer);
    const auto y = static_cast<double>(right.integer);
    const double product = detail::multiply(x, y);
    of(product, sink, left.exponent + right.exponent);
    of(detail::fma(x, y, -product), sink, left.exponent + right.exponent);
  }

 private:
  static constexpr int non_finite_exponent = 2047 - 1075;

  struct Parts {
    std::int64_t integer;
    int exponent;
  };

  SAMESUM_INLINE static Parts split(double x) {
    constexpr std::int64_t hidden_bit = std::int64_t{1} << 52;
    const auto word = detail::bit_cast<std::int64_t>(x);
    const int biased = static_cast<int>(word >> 52) & 2047;
    const std::int64_t size = (word & (hidden_bit - 1)) | (biased != 0 ? hidden_bit : 0);
    const std::int64_t sign = word >> 63;
    return {(size ^ sign) - sign, detail::larger(biased, 1) - 1075};
  }
};

/// Limb i counts units of 2^(32 i + Digits::lowest_exponent). Limbs are signed and 64 bits wide,
/// so carries can wait. Integer addition is associative: the order of terms cannot matter.
class LongAccumulator {
 public:
  /// Deposits between carries. Any number below 2^30 is safe; this one is quick to test past.
  static constexpr int carry_interval = 1 << 16;

  /// Also makes an accumulator of uninitialised memory.
  SAMESUM_FUNCTION void clear() {
    for (std::int64_t& limb : limbs_) limb = 0;
    first_ = Digits::limbs;
    last_ = deposits_ = 0;
  }

  SAMESUM_INLINE void add(double x) { Digits::of(x, *this); }
  /// The same number, by no floating-point operation on a subnormal, which the thread's state could
  /// flush.
  template <Real T>
  SAMESUM_INLINE static double widened(T x) {
    if constexpr (std::is_same_v<T, float>) {
      const auto word = detail::bit_cast<std::int32_t>(x);
      const std::int32_t size = word & 0x7fffffff;
      if (size < 0x800000) return (word < 0 ? -size : size) * 0x1p-149;
    }
    return x;
  }
  SAMESUM_INLINE void add_product(double a, double b) { Digits::of_product(a, b, *this); }
  SAMESUM_INLINE void add_integer(std::int64_t integer, int exponent) {
    if (integer != 0) Digits::of_integer(integer, exponent, *this);
  }

  /// Adds Digits::limbs limbs, each below 2^62 in magnitude.
  SAMESUM_FUNCTION void add_limbs(const std::int64_t* limbs) {
    for (int i = 0; i < Digits::limbs; ++i) {
      if (limbs[i] == 0) continue;
      limbs_[i] += limbs[i];
      first_ = detail::smaller(first_, i);
      last_ = detail::larger(last_, i);
    }
    carry();
  }

  SAMESUM_FUNCTION void merge(const LongAccumulator& other) { add_limbs(other.limbs()); }

  [[nodiscard]] SAMESUM_INLINE const std::int64_t* limbs() const { return limbs_; }

  /// Leaves the top limb in use signed, the ones below it in [0, 2^32), and all below 2^32 in size.
  SAMESUM_FUNCTION void carry() {
    deposits_ = 0;
    last_ = detail::smaller(last_, Digits::finite_limbs - 1);
    if (first_ > last_) return;
    std::int64_t limb = limbs_[first_];
    int i = first_;
    for (; i < last_ || limb > Digits::mask || limb < -Digits::mask; ++i) {
      limbs_[i] = limb & Digits::mask;
      limb = limbs_[i + 1] + (limb >> Digits::bits);
    }
    limbs_[i] = limb;
    last_ = i;
  }

  /// The sum rounded once to nearest even, with zero as +0. Leaves the accumulator empty.
  template <Real T>
  SAMESUM_FUNCTION T take() {
    carry();
    const T result = is_finite() ? take_finite<T>() : non_finite<T>();
    for (int i = first_; i <= last_; ++i) limbs_[i] = 0;
    for (int i = Digits::finite_limbs; i < Digits::limbs; ++i) limbs_[i] = 0;
    first_ = Digits::limbs;
    last_ = 0;
    return result;
  }

  [[nodiscard]] SAMESUM_INLINE bool is_finite() const { return !saw(0) && !saw(1) && !saw(2); }

  /// Of the finite terms' sum: -1, 0 or 1.
  SAMESUM_FUNCTION int sign() {
    carry();
    for (int i = last_; i >= first_; --i) {
      if (limbs_[i] != 0) return limbs_[i] > 0 ? 1 : -1;
    }
    return 0;
  }

  /// The sink that Digits writes to.
  SAMESUM_INLINE void operator()(int limb, std::int64_t d0, std::int64_t d1, std::int64_t d2) {
    limbs_[limb] += d0;
    limbs_[limb + 1] += d1;
    limbs_[limb + 2] += d2;
    first_ = detail::smaller(first_, limb);
    last_ = detail::larger(last_, limb + 2);
    if (++deposits_ == carry_interval) carry();
  }

 private:
  [[nodiscard]] SAMESUM_INLINE bool saw(int kind) const {
    return limbs_[Digits::finite_limbs + kind] != 0;
  }

  template <Real T>
  [[nodiscard]] SAMESUM_INLINE T non_finite() const {
    if (saw(2) || (saw(0) && saw(1))) return detail::not_a_number<T>;
    return saw(0) ? detail::infinity<T> : -detail::infinity<T>;
  }

  template <Real T>
  SAMESUM_FUNCTION T take_finite() {
    const bool negative = limbs_[last_] < 0;
    if (negative) {
      for (int i = first_; i <= last_; ++i) limbs_[i] = -limbs_[i];
      carry();
    }
    while (last_ >= first_ && limbs_[last_] == 0) --last_;
    if (last_ < first_) return 0;
    const detail::Bits<T> size = round_positive<T>();
    const auto sign = detail::bit_cast<detail::Bits<T>>(-T{0});
    return detail::bit_cast<T>(negative && size != 0 ? size | sign : size);
  }

  /// Builds T's bits with integers, so that it rounds once, and the thread's state cannot flush a
  /// subnormal.
  template <Real T>
  [[nodiscard]] SAMESUM_FUNCTION detail::Bits<T> round_positive() const {
    using Format = std::numeric_limits<T>;
    constexpr int subnormal_unit = Format::min_exponent - Format::digits;
    // A 32-bit digit converts exactly, so its exponent is the place of its leading bit.
    const auto top = detail::bit_cast<std::int64_t>(static_cast<double>(limbs_[last_]));
    const int leading =
        static_cast<int>(top >> 52) - 1023 + last_ * Digits::bits + Digits::lowest_exponent;
    if (leading >= Format::max_exponent)
      return detail::bit_cast<detail::Bits<T>>(T{detail::infinity<T>});
    const int unit = detail::larger(leading - (Format::digits - 1), subnormal_unit);

    const int half_unit = unit - 1 - Digits::lowest_exponent;
    const int limb = half_unit / Digits::bits;
    const int shift = half_unit % Digits::bits;
    const std::int64_t halves =
        (limbs_[limb] >> shift) +
        (((limbs_[limb + 2] << Digits::bits) + limbs_[limb + 1]) << (Digits::bits - shift));
    bool sticky = (limbs_[limb] & ((std::int64_t{1} << shift) - 1)) != 0;
    for (int i = first_; i < limb && !sticky; ++i) sticky = limbs_[i] != 0;
    const bool round_up = (halves & 1) != 0 && (sticky || (halves & 2) != 0);

    // The hidden bit, and any carry out of it, adds itself to the exponent field.
    const std::int64_t word = (std::int64_t{unit - subnormal_unit} << (Format::digits - 1)) +
                              (halves >> 1) + (round_up ? 1 : 0);
    return static_cast<detail::Bits<T>>(word);
  }

  // Finite limbs outside [first_, last_] are zero.
  int first_ = Digits::limbs;
  int last_ = 0;
  int deposits_ = 0;
  std::int64_t limbs_[Digits::limbs] = {};
};

}  // namespace samesum::accumulators
