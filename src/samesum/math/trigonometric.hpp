#pragma once
// sin, cos, tan and their inverses, of a double or a pack of doubles: within 1 ulp for every
// argument, and the same bits on every machine.

#include <cstdint>

#include "samesum/math/guard.hpp"
#include "samesum/math/pair.hpp"

namespace samesum::detail {

template <class V>
SAMESUM_INLINE Pair<V> half_pi() {
  return constant<V>(0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54);
}

/// x = quadrant * pi/2 + rest, with the quadrant an integer known modulo 4.
template <class V>
struct Angle {
  V quadrant;
  Pair<V> rest;
};

inline constexpr double huge_angle = 0x1p28;

/// Payne and Hanek's reduction: of 2/pi, only the 192 bits matter that land x's last bit just
/// past the binary point of a whole number of turns.
SAMESUM_NOINLINE SAMESUM_FUNCTION inline Angle<double> reduce_huge_angle(double x) {
  // 2/pi, from two words before the binary point.
  constexpr std::uint32_t two_over_pi[] = {
      0,          0,          0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599,
      0x3c439041, 0xfe5163ab, 0xdebbc561, 0xb7246e3a, 0x424dd2e0, 0x06492eea, 0x09d1921c,
      0xfe1deb1c, 0xb129a73e, 0xe88235f5, 0x2ebb4484, 0xe99c7026, 0xb45f7e41, 0x3991d639,
      0x835339f4, 0x9c845f8b, 0xbdf9283b, 0x1ff897ff, 0xde05980f, 0xef2f118b, 0x5a0a6d1f,
      0x6d367ecf, 0x27cb09b7, 0x4f463f66, 0x9e5fea2d, 0x7527bac7, 0xebe5f17b, 0x3d0739f7,
      0x8a5292ea, 0x6bfb5fb1, 0x1f8d5d08, 0x56033046};
  constexpr int words = 6;
  constexpr std::uint64_t low_word = 0xffffffff;
  const auto bits = bit_cast<std::uint64_t>(detail::abs(x));
  const std::uint64_t halves[2] = {bits & low_word, ((bits >> 32) & 0xfffff) | 0x100000};
  const int skipped = static_cast<int>(bits >> 52) - 1075 - 2 + 64;

  std::uint64_t turns[words] = {};  // The fraction of a turn, most significant word first.
  for (int half = 0; half < 2; ++half) {
    std::uint64_t carry = 0;
    for (int i = words - 1; i >= half; --i) {
      const std::uint32_t* at = two_over_pi + skipped / 32 + i;
      const std::uint64_t word = (std::uint64_t{at[0]} << 32 | at[1]) << (skipped % 32) >> 32;
      carry += word * halves[half] + turns[i - half];
      turns[i - half] = carry & low_word;
      carry >>= 32;
    }
  }
  const auto quadrant = static_cast<double>((turns[0] + (1U << 29)) >> 30);
  double unit = 0x1p-30;
  Pair<double> rest{-quadrant, 0};
  for (const std::uint64_t word : turns) {
    rest = rest + Pair<double>{static_cast<double>(word) * unit, 0};
    unit *= 0x1p-32;
  }
  rest = normalised(rest * half_pi<double>());
  return x < 0 ? Angle<double>{-quadrant, -rest} : Angle<double>{quadrant, rest};
}

template <class V>
SAMESUM_INLINE Angle<V> reduce_angle(V x) {
  const V k = nearest_integer(x, 0x1.45f306dc9c883p-1);
  const V first = detail::fma(-k, half_pi<V>().hi, x);  // Exact: the terms cancel.
  Pair<V> second = exact_product(-k, half_pi<V>().lo);
  second.lo = detail::fma(-k, broadcast<V>(-0x1.f1976b7ed8fbcp-110), second.lo);
  Angle<V> angle{k, Pair<V>{first, V{}} + second};
  if (!any(detail::abs(x) > huge_angle)) return angle;

  double parts[3][width<V>];
  store(parts[0], angle.quadrant);
  store(parts[1], angle.rest.hi);
  store(parts[2], angle.rest.lo);
  for (int i = 0; i < width<V>; ++i) {
    if (!(detail::abs(lane(x, i)) > huge_angle && all_finite(lane(x, i)))) continue;
    const Angle<double> huge = reduce_huge_angle(lane(x, i));
    parts[0][i] = huge.quadrant;
    parts[1][i] = huge.rest.hi;
    parts[2][i] = huge.rest.lo;
  }
  return {load<V>(parts[0]), {load<V>(parts[1]), load<V>(parts[2])}};
}

template <class V>
class SineAndCosine {
 public:
  SAMESUM_INLINE explicit SineAndCosine(V x) {
    const Angle<V> angle = reduce_angle(opaque(x));
    const Pair<V> z = -(angle.rest * angle.rest);
    quadrant_ = bit_cast<Unsigned<V>>(angle.quadrant + integer_shift);
    sine_ = normalised(angle.rest * series<InverseFactorials<10, 1, 2>, 2>(z));
    cosine_ = normalised(series<InverseFactorials<10, 0, 2>, 2>(z));
  }

  /// The sine of x plus so many quarter turns.
  [[nodiscard]] SAMESUM_INLINE Pair<V> sine(unsigned quarter_turns) const {
    const Unsigned<V> quadrant = quadrant_ + quarter_turns;
    const Pair<V> size = select((quadrant & 1) == 0, sine_, cosine_);
    return select((quadrant & 2) == 0, size, -size);
  }

 private:
  Unsigned<V> quadrant_;
  Pair<V> sine_;
  Pair<V> cosine_;
};

/// The angle of the point (x, y) of the first quadrant.
template <class V>
SAMESUM_INLINE Pair<V> angle_of(Pair<V> x, Pair<V> y) {
  // It is base + atan(t), where the base is the nearest of 0, pi/4 and pi/2.
  const auto is_small = y.hi < x.hi * 0.4142;
  const auto is_large = y.hi > x.hi * 2.4142;
  const Pair<V> t = select(is_small, y, select(is_large, -x, y + -x)) /
                    select(is_small, x, select(is_large, y, y + x));
  const V quarter_turns = is_small ? V{} : is_large ? broadcast<V>(1) : broadcast<V>(0.5);
  const Pair<V> base = Pair<V>{quarter_turns, V{}} * half_pi<V>();
  return base + t * series<OddReciprocals<23>, 2>(-(t * t));
}

/// sqrt(1 - a^2), with full precision near a = 1. It is NaN beyond.
template <class V>
SAMESUM_INLINE Pair<V> other_leg(V a) {
  const Pair<V> square = exact_sum(broadcast<V>(1), -a) * exact_sum(broadcast<V>(1), a);
  const V root = detail::sqrt(square.hi);
  const V remainder = detail::fma(-root, root, square.hi) + square.lo;
  return {root, remainder / larger(root + root, broadcast<V>(0x1p-100))};  // Not 0 / 0 at a = 1.
}

namespace unguarded {

template <class V>
SAMESUM_INLINE V sin(V x) {
  return x == 0 ? x : SineAndCosine<V>(x).sine(0).hi;
}

template <class V>
SAMESUM_INLINE V cos(V x) {
  return SineAndCosine<V>(x).sine(1).hi;
}

template <class V>
SAMESUM_INLINE V tan(V x) {
  const SineAndCosine<V> angle(x);
  return x == 0 ? x : value_of(angle.sine(0) / angle.sine(1));
}

template <class V>
SAMESUM_INLINE V asin(V x) {
  const V a = detail::abs(x);
  return with_sign_of(x, angle_of<V>(other_leg(a), {a, V{}}).hi);
}

template <class V>
SAMESUM_INLINE V acos(V x) {
  const V a = detail::abs(x);
  const Pair<V> acute = angle_of<V>({a, V{}}, other_leg(a));
  return x < 0 ? (half_pi<V>() + half_pi<V>() + -acute).hi : acute.hi;
}

template <class V>
SAMESUM_INLINE V atan(V x) {
  const V a = smaller(broadcast<V>(0x1p100), detail::abs(x));
  return with_sign_of(x, angle_of<V>(constant<V>(1), {a, V{}}).hi);
}

}  // namespace unguarded
}  // namespace samesum::detail

namespace samesum::math {

template <class V>
SAMESUM_INLINE V sin(V x) {
  return detail::guarded<detail::unguarded::sin<V>>(x);
}

template <class V>
SAMESUM_INLINE V cos(V x) {
  return detail::guarded<detail::unguarded::cos<V>>(x);
}

template <class V>
SAMESUM_INLINE V tan(V x) {
  return detail::guarded<detail::unguarded::tan<V>>(x);
}

template <class V>
SAMESUM_INLINE V asin(V x) {
  return detail::guarded<detail::unguarded::asin<V>>(x);
}

template <class V>
SAMESUM_INLINE V acos(V x) {
  return detail::guarded<detail::unguarded::acos<V>>(x);
}

template <class V>
SAMESUM_INLINE V atan(V x) {
  return detail::guarded<detail::unguarded::atan<V>>(x);
}

}  // namespace samesum::math
