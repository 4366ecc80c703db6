#pragma once
// GEMM by residues, from the products of bytes to correctly rounded sums. docs/residues.md proves
// the bounds used here.

#include "samesum/core/accumulators/self_checking.hpp"
#include "samesum/device/outputs.hpp"
#include "samesum/device/residue_lines.hpp"
#include "samesum/device/warps.hpp"
#include "samesum/driver/engine.hpp"

namespace samesum::detail::residues {

/// A GPU's own conversion runs at a quarter of the rate of this addition.
SAMESUM_INLINE double as_double(std::int32_t integer) {
  return bit_cast<double>(std::uint64_t{0x43300000} << 32 |
                          (static_cast<std::uint32_t>(integer) ^ 0x80000000U)) -
         (0x1p52 + 0x1p31);
}

/// Makes room in the planes for more terms.
struct ReducePlanes {
  Matrices<std::int32_t> planes;
  const Tables* tables;

  SAMESUM_INLINE void operator()(Index i) const {
    planes.data[i] = static_cast<std::int32_t>(
        residue_of(as_double(planes.data[i]), tables->moduli[i / planes.batch_stride]));
  }
};

/// The Chinese remainder theorem gives the scaled and rounded lines' product exactly, and what the
/// lines lost bounds its distance from the true sum. A thread takes four neighbouring outputs.
template <Real T, int Limbs>
struct RebuildSums {
  static constexpr int together = Wide<std::int32_t>::count;

  /// An item for each modulus.
  Matrices<const std::int32_t> planes;
  const Tables* tables;
  Plan plan;
  const Line* rows;
  const Line* columns;
  Matrices<T> sums;
  unsigned long long* undecided;

  [[nodiscard]] Index threads() const { return sums.rows * (planes.columns / together); }

  SAMESUM_INLINE void operator()(Index thread) const {
    const Index row = thread * together / planes.columns;
    const Index column = thread * together % planes.columns;
    double limbs[together][Limbs] = {};
    SAMESUM_UNROLL_BY(4)
    for (int j = 0; j < plan.moduli; ++j) {
      const Wide<std::int32_t> products = wide_at(&planes[j](row, column));
      const Modulus modulus = tables->moduli[j];
      SAMESUM_UNROLL
      for (int o = 0; o < together; ++o) {
        const double residue = residue_of(as_double(products.at[o]), modulus);
        SAMESUM_UNROLL
        for (int l = 0; l < Limbs; ++l)
          limbs[o][l] = detail::fma(residue, modulus.weight[l], limbs[o][l]);
      }
    }
    SAMESUM_UNROLL
    for (int o = 0; o < together; ++o) {
      if (column + o >= sums.columns) continue;
      const Line a = rows[row];
      const Line b = columns[column + o];
      T sum = not_a_number<T>;
      if (a.is_finite && b.is_finite) {
        take_nearest_to_zero(limbs[o]);
        sum = decide(limbs[o], a, b);
        if (sum != sum) Kokkos::atomic_add(undecided, 1ULL);
      }
      sums(row, column + o) = sum;
    }
  }

 private:
  /// Subtracts the nearest multiple of the moduli's product, and carries.
  SAMESUM_INLINE void take_nearest_to_zero(double (&limbs)[Limbs]) const {
    double rough = 0;
    SAMESUM_UNROLL
    for (int l = Limbs - 1; l >= 0; --l) rough = detail::fma(rough, two_to(limb_bits), limbs[l]);
    const double multiple = nearest_integer(rough, tables->inverse_product);
    double carry = 0;
    SAMESUM_UNROLL
    for (int l = 0; l < Limbs; ++l) {
      const double limb = detail::fma(-multiple, tables->product[l], limbs[l]) + carry;
      carry = l + 1 < Limbs ? nearest_integer(limb, two_to(-limb_bits)) : 0;
      limbs[l] = detail::fma(-carry, two_to(limb_bits), limb);
    }
  }

  /// Each rounded element lost at most 1/2.
  SAMESUM_INLINE static double loss_of(const Line& line) {
    return line.rounded == 0 ? 0 : multiply(detail::sqrt(static_cast<double>(line.rounded)), 0.5);
  }

  [[nodiscard]] SAMESUM_INLINE T decide(const double (&limbs)[Limbs], const Line& a,
                                        const Line& b) const {
    const double loss_a = loss_of(a);
    const double loss_b = loss_of(b);
    const double bound =
        detail::fma(loss_a, two_to(plan.bits[1]) + loss_b, multiply(loss_b, two_to(plan.bits[0])));
    const int bits = plan.bits[0] + plan.bits[1];
    if (bound > two_to(bits - 7)) return not_a_number<T>;  // The product may have wrapped around.

    // Doubles hold any sum of floats at its true scale. Sums of doubles are scaled once rounded.
    const int exponent = a.exponent + b.exponent - bits;
    const double unit = std::is_same_v<T, float> ? two_to(exponent) : 1;
    SelfCheckingOf<T> sum{};
    SAMESUM_UNROLL
    for (int l = Limbs - 1; l >= 0; --l)
      sum.add(multiply(multiply(limbs[l], two_to(l * limb_bits)), unit));
    sum.residue += multiply(bound, unit);
    if constexpr (std::is_same_v<T, float>) {
      return rounded<T>(sum);
    } else {
      return unscaled(rounded<T>(sum), exponent) + 0.0;
    }
  }

  /// x is a rounded integer. Its product with 2^exponent rounds again only if it is subnormal, and
  /// then stands only if x's neighbours agree.
  SAMESUM_INLINE static double unscaled(double x, int exponent) {
    const int exact_part = larger(-1000, smaller(exponent, 600));
    const double near = multiply(x, two_to(exact_part));
    const double rest = two_to(larger(-1000, smaller(exponent - exact_part, 1000)));
    const double result = multiply(near, rest);
    if (detail::abs(result) > 0x1p-1022) return result;
    return accumulators::if_equal(multiply(multiply(near, 1 - 0x1p-52), rest),
                                  multiply(multiply(near, 1 + 0x1p-52), rest));
  }
};

template <Real T>
struct WriteDecided {
  Matrices<const T> sums;
  DeferringOutput<T> output;

  SAMESUM_INLINE void operator()(Index i) const {
    const Cell cell{0, static_cast<int>(i / sums.columns), static_cast<int>(i % sums.columns)};
    const T sum = sums(cell.row, cell.column);
    if (sum == sum) {
      write(output.out, &output.out.c(cell.row, cell.column), sum);
    } else {
      output.defer(cell);
    }
  }
};

}  // namespace samesum::detail::residues
