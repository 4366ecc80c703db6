#pragma once
// GEMM by residues, from lines to bytes: measure each line, scale it, and take its residues.
// docs/residues.md proves the bounds used here.

#include <cstdint>

#include "samesum/core/residues.hpp"
#include "samesum/device/line_tile.hpp"
#include "samesum/math/pair.hpp"

namespace samesum::detail::residues {

SAMESUM_INLINE double two_to(int exponent) { return power_of_two(static_cast<double>(exponent)); }

/// From -128 to 128, for an integer below 2^52.
SAMESUM_INLINE double residue_of(double integer, const Modulus& modulus) {
  return detail::fma(-nearest_integer(integer, modulus.inverse), modulus.value, integer);
}

/// What is known of a line once it is measured.
struct Line {
  /// Its 2-norm is below 2^exponent.
  int exponent;
  bool is_finite;
  /// How many of its elements lost bits when they were scaled and rounded.
  unsigned long long rounded;
};

/// One of the three sums of squares neither overflows nor loses anything that matters.
struct LineSize {
  static constexpr int shift = 600;

  double shrunk = 0;
  double squares = 0;
  double enlarged = 0;
  double lowest_bit = infinity<double>;

  SAMESUM_INLINE void add(double x) {
    const double small = multiply(x, 0x1p-600);
    const double large = multiply(x, 0x1p600);
    shrunk = detail::fma(small, small, shrunk);
    squares = detail::fma(x, x, squares);
    enlarged = detail::fma(large, large, enlarged);
    const auto bits = bit_cast<std::uint64_t>(detail::abs(x));
    const double lowest =
        detail::abs(x) - (bits << 12 == 0 ? 0 : bit_cast<double>(bits & (bits - 1)));
    if (x != 0) lowest_bit = smaller(lowest, lowest_bit);
  }

  SAMESUM_INLINE void merge(const LineSize& other) {
    shrunk += other.shrunk;
    squares += other.squares;
    enlarged += other.enlarged;
    lowest_bit = smaller(other.lowest_bit, lowest_bit);
  }

  /// For a finite line that is not zero. The margin covers the sum's own roundings.
  [[nodiscard]] SAMESUM_INLINE int exponent() const {
    const int scale = squares > 0x1p900 ? shift : squares < 0x1p-900 ? -shift : 0;
    const double sum = scale > 0 ? shrunk : scale < 0 ? enlarged : squares;
    return scale + ((::ilogb(multiply(sum, 1 + 0x1p-10)) + 2) >> 1);
  }
};

/// So many threads share a line.
inline constexpr int line_parts = 64;

template <Real T>
struct MeasureLines {
  Matrices<const T> lines;
  LineSize* parts;
  bool continues;

  SAMESUM_INLINE void operator()(Index thread) const {
    const Index line = lines.column_stride == 1 ? thread / line_parts : thread % lines.rows;
    const Index part = lines.column_stride == 1 ? thread % line_parts : thread / lines.rows;
    LineSize size = continues ? parts[part * lines.rows + line] : LineSize{};
    SAMESUM_UNROLL_BY(8)
    for (Index k = part; k < lines.columns; k += line_parts) size.add(lines(line, k));
    parts[part * lines.rows + line] = size;
  }
};

struct FinishLines {
  const LineSize* parts;
  Index count;
  Line* lines;
  int* needs;

  SAMESUM_INLINE void operator()(Index line) const {
    LineSize size;
    SAMESUM_UNROLL_BY(8)
    for (int part = 0; part < line_parts; ++part) size.merge(parts[part * count + line]);
    const bool is_finite = all_finite(size.shrunk);
    const bool has_size = is_finite && size.enlarged != 0;
    lines[line] = {has_size ? size.exponent() : 0, is_finite, 0};
    const int need = has_size ? size.exponent() - ::ilogb(size.lowest_bit) : 0;
    Kokkos::atomic_add(needs + smaller(need, int{Needs::most}), 1);
  }
};

/// Writes a plane of bytes for each modulus. Both operands' terms are shuffled alike, which changes
/// no product, so that a slot stores four at once.
template <Real T, int Limbs>
struct TakeResidues {
  using Scratch = LineTile<T>;
  /// A team loads its whole tile before it computes, so others must be there to fill the wait.
  static constexpr int resident_teams = Limbs == 2 ? 4 : 2;
  static constexpr int slot_terms = 4;
  static constexpr int line_slots = Scratch::terms / slot_terms;

  Matrices<const T> from;
  Line* lines;
  int bits;
  const Tables* tables;
  /// An item for each modulus, padded to whole tiles.
  Matrices<std::int8_t> planes;

  [[nodiscard]] Index league() const {
    return planes.rows / Scratch::lines * (planes.columns / Scratch::terms);
  }

  template <class Member>
  SAMESUM_INLINE void operator()(const Member& team, Scratch& tile) const {
    const auto across = static_cast<int>(planes.columns / Scratch::terms);
    const Index first_line = Index{team.league_rank() / across} * Scratch::lines;
    const Index first_term = Index{team.league_rank() % across} * Scratch::terms;
    tile.read(team, from, first_line, first_term);
    for_slots(team, Scratch::lines * line_slots, [&](int slot) {
      const Index line = first_line + slot / line_slots;
      const int scale = line < from.rows ? bits - lines[line].exponent : 0;
      double limbs[slot_terms][Limbs];
      unsigned long long rounded = 0;
      SAMESUM_UNROLL
      for (int t = 0; t < slot_terms; ++t) {
        const T element = tile.at[slot / line_slots][t * line_slots + slot % line_slots];
        rounded += cut_into_limbs(element, scale, limbs[t]) ? 0 : 1;
      }
      if (rounded > 0) Kokkos::atomic_add(&lines[line].rounded, rounded);
      write(limbs, &planes(line, first_term + slot % line_slots * slot_terms));
    });
  }

 private:
  /// Of the integer nearest to x * 2^scale. Returns whether that is the same number.
  SAMESUM_INLINE static bool cut_into_limbs(double x, int scale, double (&limbs)[Limbs]) {
    const double scaled = multiply(multiply(x, two_to(scale / 2)), two_to(scale - scale / 2));
    double rest = scaled;
    SAMESUM_UNROLL
    for (int l = Limbs - 1; l >= 0; --l) {
      limbs[l] = nearest_integer(rest, two_to(-l * limb_bits));
      rest = detail::fma(-limbs[l], two_to(l * limb_bits), rest);
    }
    return rest == 0 && (scaled != 0 || x == 0);
  }

  /// Only 256 has the residue 128, and for it the byte -128 is the same.
  SAMESUM_INLINE void write(const double (&limbs)[slot_terms][Limbs], std::int8_t* to) const {
    const auto moduli = static_cast<int>(planes.batch);
    SAMESUM_UNROLL_BY(2)
    for (int j = 0; j < moduli; ++j, to += planes.batch_stride) {
      const Modulus modulus = tables->moduli[j];
      std::uint32_t bytes = 0;
      SAMESUM_UNROLL
      for (int t = 0; t < slot_terms; ++t) {
        double congruent = limbs[t][0];
        SAMESUM_UNROLL
        for (int l = 1; l < Limbs; ++l)
          congruent = detail::fma(limbs[t][l], modulus.units[l], congruent);
        const auto word = bit_cast<std::uint64_t>(residue_of(congruent, modulus) + integer_shift);
        bytes |= (static_cast<std::uint32_t>(word) & 255U) << (8 * t);
      }
      *reinterpret_cast<std::uint32_t*>(to) = bytes;
    }
  }
};

}  // namespace samesum::detail::residues
