#include "samesum/core/residues.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

namespace samesum::detail::residues {
namespace {

constexpr std::array<int, most_moduli> all_moduli = [] {
  std::array<int, most_moduli> found{};
  auto* end = found.begin();
  for (int p = 256; p > 1; --p) {
    if (std::all_of(found.begin(), end, [p](int q) { return std::gcd(p, q) == 1; })) *end++ = p;
  }
  return found;
}();
static_assert(all_moduli.back() > 0);

/// x less the nearest multiple of the modulus.
std::int64_t centred(std::int64_t x, std::int64_t modulus) {
  const std::int64_t rest = (x % modulus + modulus) % modulus;
  return 2 * rest > modulus ? rest - modulus : rest;
}

void write_product(std::span<const int> factors, std::span<double, most_limbs> limbs) {
  constexpr std::int64_t base = std::int64_t{1} << limb_bits;
  std::array<std::int64_t, most_limbs> product{1};
  for (const int factor : factors) {
    std::int64_t carry = 0;
    for (std::int64_t& limb : product) {
      carry += limb * factor;
      limb = centred(carry, base);
      carry = (carry - limb) / base;
    }
  }
  std::copy(product.begin(), product.end(), limbs.begin());
}

Tables make_tables(std::span<const int> moduli) {
  Tables tables{};
  write_product(moduli, tables.product);
  const double product = std::accumulate(moduli.begin(), moduli.end(), 1.0, std::multiplies());
  tables.inverse_product = 1 / product;
  tables.bits = std::ilogb(0.48 * product);
  for (std::size_t j = 0; j < moduli.size(); ++j) {
    const int p = moduli[j];
    Modulus& modulus = tables.moduli[j];
    modulus.value = p;
    modulus.inverse = 1.0 / p;
    std::int64_t unit = 1;
    for (double& residue : modulus.units) {
      residue = static_cast<double>(unit);
      unit = centred(unit * (std::int64_t{1} << limb_bits), p);
    }
    // The weight is the product of the others, times its own inverse modulo this one.
    std::vector<int> factors(moduli.begin(), moduli.end());
    factors[j] = 1;
    int others = 1;
    for (const int factor : factors) others = others * factor % p;
    while (others * factors[j] % p != 1) ++factors[j];
    write_product(factors, modulus.weight);
  }
  return tables;
}

/// The lines of one operand.
class Losses {
 public:
  Losses(std::span<const int> lines, Index depth) : depth_(static_cast<double>(depth)) {
    const double all = std::accumulate(lines.begin(), lines.end(), 0.0);
    for (std::size_t need = 1; need < lines.size(); ++need) {
      if (lines[need] > 0) shares_.push_back({static_cast<int>(need), lines[need] / all});
    }
  }

  [[nodiscard]] int lossless_bits() const { return shares_.empty() ? 0 : shares_.back().need; }

  /// The likely 2-norm of what a line loses, over its own. Each bit that it lacks is taken to
  /// double the number of its elements that are rounded.
  [[nodiscard]] double mean_at(int bits) const {
    double mean = 0;
    for (const auto [need, share] : shares_) {
      if (need > bits)
        mean += share * std::sqrt(std::min(depth_, std::ldexp(1.0, need - bits))) / 2;
    }
    return std::ldexp(mean, -bits);
  }

 private:
  struct Share {
    int need;
    double of_lines;
  };

  double depth_;
  std::vector<Share> shares_;
};

}  // namespace

const Tables& tables_for(int moduli) {
  static const std::vector<Tables> all = [] {
    std::vector<Tables> made;
    for (std::size_t count = 1; count <= most_moduli; ++count)
      made.push_back(make_tables(std::span(all_moduli).first(count)));
    return made;
  }();
  return all[static_cast<std::size_t>(moduli - 1)];
}

Plan plan_for(const Needs& needs, Index depth, double digits, int most) {
  const Losses a(needs.lines[0], depth);
  const Losses b(needs.lines[1], depth);
  // With random signs an output is 1 / sqrt(depth) of its lines' norms, and some are far smaller.
  const double undecided_per_loss = 32 * std::exp2(digits) * std::sqrt(static_cast<double>(depth));
  constexpr double tolerable_share = 1e-4;
  for (int moduli = 1;; ++moduli) {
    const int bits = tables_for(moduli).bits;
    if (a.lossless_bits() + b.lossless_bits() <= bits)
      return {moduli, {a.lossless_bits(), b.lossless_bits()}};
    if (bits < digits && moduli < most) continue;
    Plan best{};
    double least = std::numeric_limits<double>::infinity();
    for (const int wanted :
         {bits / 2, bits - bits / 2, a.lossless_bits(), bits - b.lossless_bits()}) {
      const int for_a = std::clamp(wanted, 0, bits);
      const double loss = a.mean_at(for_a) + b.mean_at(bits - for_a);
      if (loss >= least) continue;
      least = loss;
      best = {moduli, {for_a, bits - for_a}};
    }
    if (least * undecided_per_loss <= tolerable_share || moduli == most) return best;
  }
}

}  // namespace samesum::detail::residues
