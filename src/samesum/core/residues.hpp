#pragma once
// The moduli of GEMM by residues, and the choice of how many to take. docs/residues.md proves the
// bounds used here.

#include <cstdint>

#include "samesum/core/compiler.hpp"

namespace samesum::detail::residues {

/// From 256 down, each number that is coprime to those before it. 1 would be the next.
inline constexpr int most_moduli = 49;

/// Long integers are held in doubles, with each limb at most 2^(limb_bits - 1) in size.
inline constexpr int limb_bits = 40;
inline constexpr int most_limbs = 9;

/// So many moduli serve sums that do not cancel, and so many limbs hold their product.
template <Real T>
inline constexpr int usual_moduli = std::is_same_v<T, float> ? 15 : 24;
template <Real T>
inline constexpr int usual_limbs = std::is_same_v<T, float> ? 3 : 5;

struct alignas(16) Modulus {
  double value;
  double inverse;
  /// The residue of each limb's unit, from -128 to 128.
  double units[most_limbs];
  /// The limbs of the number below the product that is 1 for this modulus, and 0 for the others.
  double weight[most_limbs];
};

/// For the first so many moduli.
struct Tables {
  Modulus moduli[most_moduli];
  double product[most_limbs];
  double inverse_product;
  /// 2^bits is at most 0.48 of the product.
  int bits;
};

SAMESUM_EXPORT const Tables& tables_for(int moduli);

/// For A and for B, how many lines need so many bits, from their 2-norm down to their lowest bit,
/// to lose nothing. The last count includes all that need more.
struct Needs {
  static constexpr int most = 511;
  int lines[2][most + 1];
};

struct Plan {
  int moduli;
  /// Each line of A, and of B, is scaled to a 2-norm below 2^bits.
  int bits[2];
};

/// The fewest moduli, up to `most`, that lose nothing or are likely to leave few outputs undecided.
/// `digits` is the precision to decide, and may be infinite. The choice affects only the speed.
SAMESUM_EXPORT Plan plan_for(const Needs& needs, Index depth, double digits, int most);

}  // namespace samesum::detail::residues
