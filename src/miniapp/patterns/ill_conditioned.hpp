#pragma once

#include "miniapp/patterns/element.hpp"

namespace miniapp::patterns {

/// Every output has about the condition asked for. Its terms come in pairs that cancel exactly,
/// far apart, with exponents that run through the whole of log2(condition). One or two last terms
/// are the true sum, sized to the others' expected magnitude.
struct IllConditioned {
  static constexpr Info info{"ill_conditioned", false, {"condition", 1e20, 1, 1e60, 1e300}};

  SAMESUM_INLINE static double value(const Element& e, double condition) {
    using samesum::simd::power_of_two;
    const Setting& s = *e.setting;
    const Index terms = s.extents[s.terms_axis];
    const Index term = e.at[s.terms_axis];
    const Index pairs = (terms - 1) / 2;
    const int span = static_cast<int>(samesum::simd::bit_cast<Index>(condition) >> 52) - 1023;
    if (term >= 2 * pairs)
      return e.draw.mantissa(s.digits) * remainder_scale(s, pairs, span, condition);

    // Partners are reversed and rotated, so that no symmetry of an order cancels them for free.
    const bool is_partner = term >= pairs;
    const Index pair = is_partner ? (2 * pairs - 1 - term + pairs / 3) % pairs : term;
    const Draw draw =
        is_partner ? Draw::at(s.seed, s.operand, e.index + (pair - term) * e.stride(s.terms_axis))
                   : e.draw;
    const int exponent = span - span / 2 - static_cast<int>(pair % (span + 1));
    const int mine = s.operands == 1  ? exponent
                     : s.operand == 0 ? exponent / 2
                                      : exponent - exponent / 2;
    const double sign = is_partner && s.operand == 0 ? -draw.sign() : draw.sign();
    return sign * draw.mantissa(s.digits) * power_of_two(static_cast<double>(mine));
  }

 private:
  SAMESUM_INLINE static double remainder_scale(const Setting& s, Index pairs, int span,
                                               double condition) {
    if (pairs == 0) return 1;
    // Each sweep through the exponents sums to twice its first term.
    const Index sweeps = pairs / (span + 1);
    const auto shortfall = [](Index count) {
      return samesum::simd::power_of_two(static_cast<double>(-count));
    };
    const double in_first_terms =
        2 * samesum::simd::fma(static_cast<double>(sweeps), 1 - shortfall(span + 1),
                               1 - shortfall(pairs % (span + 1)));
    const int top = span - span / 2;
    const double magnitude =
        2 * in_first_terms * samesum::simd::power_of_two(static_cast<double>(top));
    const auto last_terms = static_cast<double>(s.extents[s.terms_axis] - 2 * pairs);
    const double scale = magnitude / samesum::simd::larger(condition - 1, 0x1p-10) / last_terms;
    return s.operands == 1 ? scale : samesum::simd::sqrt(scale);
  }
};

}  // namespace miniapp::patterns
