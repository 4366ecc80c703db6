#pragma once
// Adds blocks of doubles to a long accumulator with SIMD, exactly.
//
// Adding x to a running sum that starts at 1.5 * 2^(unit + 52), and stays in that binade, rounds
// x to a multiple of 2^unit. Two subtractions leave the exact remainder, which goes to the next
// level, with a smaller unit. Each level ends as one integer for the long accumulator.

#include <bit>
#include <cstdint>

#include "samesum/core/accumulators/long_accumulator.hpp"
#include "samesum/core/arrays.hpp"
#include "samesum/host/tuning.hpp"

namespace samesum::detail::inline SAMESUM_TARGET {

/// Bounds on the magnitudes of a block's terms.
struct Spread {
  double sum;    // NaN or Inf if any term is
  double least;  // of the terms with no zero factor, so zero if one underflowed
  bool has_zeros;
};

/// Every `count` here is a multiple of `step`, and at most `capacity`.
class Extractor {
 public:
  static constexpr int capacity = tuning::extraction_block;
  static constexpr int step = 4 * pack_width<double>;

  template <Real T, int Factors>
  void add(const Arrays<T, Factors>& terms, int count, accumulators::LongAccumulator& total) {
    const Spread spread = measure(terms, count);
    if (spread.sum == 0 && spread.least != 0) return;
    if (try_add<T, true>(terms, count, spread, total)) return;
    for (int i = 0; i < count; ++i) {
      if constexpr (Factors == 2 && std::is_same_v<T, double>) {
        total.add_product(terms.factor[0][i], terms.factor[1][i]);
      } else {
        total.add(term_at<double>(terms, i));
      }
    }
  }

  /// Adds terms whose factors are values of `Source`, unless the spread is too wide for this way.
  /// `NextFollows` says that the next block lies behind this one in memory.
  template <Real Source, bool NextFollows = false, Real T, int Factors>
  SAMESUM_NOINLINE bool try_add(const Arrays<T, Factors> terms, int count, Spread spread,
                                accumulators::LongAccumulator& total) {
    constexpr int digits = Factors * std::numeric_limits<Source>::digits;
    if (!(spread.sum < largest_sum && spread.least >= smallest_term)) return false;
    // The rounded terms are multiples of 2^bottom, and their magnitudes sum to less than 2^top,
    // with room for the roundings in `spread` and at the first level.
    const int top = exponent_of(spread.sum * (1 + 0x1p-20)) + 1;
    const int bottom = exponent_of(spread.least) - smaller(digits, 53) + 1;
    if (top - bottom > level_bits * tuning::extraction_levels) return false;
    extract(count, top, bottom, total, [&](int i) {
      // Memory would otherwise stand idle while a block is extracted.
      for (const T* factor : terms.factor) {
        if (NextFollows && i * sizeof(T) % tuning::cache_line == 0)
          prefetch(factor + i, capacity * Index{sizeof(T)});
      }
      if constexpr (Factors == 2 && digits <= 53) {
        return ExactProduct{load<V>(terms.factor[0] + i), load<V>(terms.factor[1] + i)};
      } else {
        return term_at<V>(terms, i);
      }
    });
    if constexpr (digits > 53) {
      extract(count, top - 53, bottom - 53, total, [&](int i) {
        return detail::fma(load<V>(terms.factor[0] + i), load<V>(terms.factor[1] + i),
                           -term_at<V>(terms, i));
      });
    }
    return true;
  }

  template <Real T, int Factors>
  SAMESUM_NOINLINE static Spread measure(const Arrays<T, Factors> terms, int count) {
    const V none = broadcast<V>(infinity<double>);
    V sum[chains] = {};
    V least[chains] = {none, none, none, none};
    sweep(count, [&](int c, int i) {
      const V size = detail::abs(term_at<V>(terms, i));
      sum[c] += size;
      least[c] = smaller(least[c], size);
    });
    const auto plus = [](auto a, auto b) { return a + b; };
    const auto lesser = [](auto a, auto b) { return smaller(a, b); };
    Spread spread{fold(sum, plus), fold(least, lesser), false};
    if (spread.least != 0) return spread;

    for (V& v : least) v = none;
    sweep(count, [&](int c, int i) {
      V size = detail::abs(term_at<V>(terms, i));
      for (const T* factor : terms.factor) size = load<V>(factor + i) == 0 ? none : size;
      least[c] = smaller(least[c], size);
    });
    return {spread.sum, fold(least, lesser), true};
  }

  /// Floats have bits to spare, so a looser bound at a third of the cost serves. Their magnitudes
  /// are ordered as their bits are, with NaN last.
  SAMESUM_NOINLINE static Spread measure(const Arrays<float, 1> terms, int count) {
    using Sizes = Like<std::uint32_t, Pack<float>>;
    Sizes most{};
    auto below_least = broadcast<Sizes>(UINT32_MAX);  // Zero wraps round to the top.
    for (int i = 0; i < count; i += width<Sizes>) {
      const auto size = bit_cast<Sizes>(detail::abs(load<Pack<float>>(terms.factor[0] + i)));
      most = larger(most, size);
      below_least = smaller(below_least, size - 1);
    }
    const double largest = bit_cast<float>(largest_lane(most));
    const double least = bit_cast<float>(~largest_lane(~below_least) + 1);
    if (largest == 0) return {0, infinity<double>, true};
    return {largest * count, least, true};
  }

  static double sum_of_squares(const double* values, int count) {
    V sum[chains] = {};
    sweep(count, [&](int c, int i) {
      sum[c] = detail::fma(load<V>(values + i), load<V>(values + i), sum[c]);
    });
    return fold(sum, [](auto a, auto b) { return a + b; });
  }

 private:
  using V = Pack<double>;
  static constexpr int chains = step / width<V>;

  // A lane's remainders are each at most half a unit. They sum to at most 2^51 units of the next
  // level, or 2^53 if that is the last.
  static constexpr int level_bits = 52 - std::countr_zero(unsigned{capacity / step});
  static constexpr int last_level_bits = level_bits + 2;

  // Within these, no anchor overflows or is subnormal, and a product's error is a double.
  static constexpr double largest_sum = 0x1p1000;
  static constexpr double smallest_term = 0x1p-860;

  static int exponent_of(double positive) {
    return static_cast<int>(bit_cast<std::int64_t>(positive) >> 52) - 1023;
  }

  /// Rounded to a double, which changes only a product of doubles.
  template <class W, Real T, int Factors>
  SAMESUM_HOST_INLINE static W term_at(const Arrays<T, Factors>& terms, int i) {
    const W first = load<W>(terms.factor[0] + i);
    return Factors == 1 ? first : multiply(first, load<W>(terms.factor[Factors - 1] + i));
  }

  /// Calls apply(chain, i) for each pack. Neighbouring packs go to different running sums.
  template <class Apply>
  SAMESUM_HOST_INLINE static void sweep(int count, const Apply& apply) {
    for (int first = 0; first < count; first += step) {
      SAMESUM_UNROLL
      for (int c = 0; c < chains; ++c) apply(c, first + c * width<V>);
    }
  }

  template <class W, class Combine>
  SAMESUM_HOST_INLINE static Scalar<W> fold(const W (&packs)[chains], const Combine& combine) {
    return fold_pack(combine(combine(packs[0], packs[1]), combine(packs[2], packs[3])), combine);
  }

  /// Factors whose product is a double, so that a level can take it unmultiplied.
  struct ExactProduct {
    V a;
    V b;
  };

  /// One level's running sums. They stay in the anchor's binade, where bits count units.
  class Level {
   public:
    SAMESUM_HOST_INLINE explicit Level(int unit) : unit_(unit) {
      for (V& sum : sums_) sum = broadcast<V>(bit_cast<double>(anchor()));
    }

    SAMESUM_HOST_INLINE V remainder(int chain, V x) {
      const V before = sums_[chain];
      sums_[chain] += x;
      return subtract_on_multiplier(x, sums_[chain] - before);
    }

    SAMESUM_HOST_INLINE V remainder(int chain, ExactProduct x) {
      const V before = sums_[chain];
      sums_[chain] = detail::fma(x.a, x.b, before);
      return detail::fma(x.a, x.b, before - sums_[chain]);
    }

    SAMESUM_HOST_INLINE void deposit(accumulators::LongAccumulator& total) const {
      Bits<V> units[chains];
      for (int c = 0; c < chains; ++c) units[c] = bit_cast<Bits<V>>(sums_[c]) - anchor();
      total.add_integer(fold(units, [](auto a, auto b) { return a + b; }), unit_);
    }

   private:
    [[nodiscard]] std::int64_t anchor() const {
      return (std::int64_t{unit_ + 52 + 1023} << 52) | (std::int64_t{1} << 51);
    }

    int unit_;
    V sums_[chains];
  };

  /// The level whose unit divides every term. Nothing rounds there, so it needs no anchor.
  class LastLevel {
   public:
    SAMESUM_HOST_INLINE LastLevel() {
      for (V& sum : sums_) sum = opaque(V{});
    }

    SAMESUM_HOST_INLINE void absorb(int chain, V x) {
      sums_[chain] = add_on_multiplier(sums_[chain], x);
    }

    SAMESUM_HOST_INLINE void deposit(int unit, accumulators::LongAccumulator& total) const {
      const auto in_units = bit_cast<double>(std::int64_t{1023 - unit} << 52);
      Bits<V> units[chains];
      for (int c = 0; c < chains; ++c) units[c] = convert<Bits<V>>(sums_[c] * in_units);
      total.add_integer(fold(units, [](auto a, auto b) { return a + b; }), unit);
    }

   private:
    V sums_[chains];
  };

  /// Takes up to two levels of what `source` gives. The last level is cheap enough to be a third.
  /// Returns whether that one was reached.
  template <class Source>
  SAMESUM_HOST_INLINE bool pass(int count, int unit, int bottom,
                                accumulators::LongAccumulator& total, const Source& source) {
    const bool is_last = unit - level_bits - last_level_bits <= bottom;
    Level upper(larger(unit, bottom));
    LastLevel last;
    if (unit - last_level_bits <= bottom) {
      sweep(count, [&](int c, int i) { last.absorb(c, upper.remainder(c, source(i))); });
    } else {
      Level lower(unit - level_bits);
      const auto remainder = [&](int c, int i) SAMESUM_INLINE_LAMBDA {
        return lower.remainder(c, upper.remainder(c, source(i)));
      };
      if (is_last) {
        sweep(count, [&](int c, int i) { last.absorb(c, remainder(c, i)); });
      } else {
        sweep(count, [&](int c, int i) { store(left_ + i, remainder(c, i)); });
      }
      lower.deposit(total);
    }
    upper.deposit(total);
    if (is_last) last.deposit(bottom, total);
    return is_last;
  }

  SAMESUM_NOINLINE void extract_what_is_left(int count, int unit, int bottom,
                                             accumulators::LongAccumulator& total) {
    while (!pass(count, unit, bottom, total, [&](int i) { return load<V>(left_ + i); }))
      unit -= 2 * level_bits;
  }

  template <class Source>
  SAMESUM_HOST_INLINE void extract(int count, int top, int bottom,
                                   accumulators::LongAccumulator& total, const Source& source) {
    if (!pass(count, top - 51, bottom, total, source))
      extract_what_is_left(count, top - 51 - 2 * level_bits, bottom, total);
  }

  alignas(tuning::cache_line) double left_[capacity];
};

}  // namespace samesum::detail::inline SAMESUM_TARGET
