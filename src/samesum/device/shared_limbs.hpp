#pragma once

#include <cstdint>

#include "samesum/core/accumulators/long_accumulator.hpp"
#include "samesum/device/teams.hpp"
#include "samesum/range.hpp"

namespace samesum::detail {

/// Scratch in which a team sums terms exactly. The atomics are on integers, so their order decides
/// nothing. NVIDIA's scratch has them only for 32 bits, so each digit is added in two halves. Like
/// terms meet in the same limbs, so neighbouring slots add to copies in different banks.
class SharedLimbs {
  using Digits = accumulators::Digits;
  static constexpr int copies = 32;
  static constexpr int half_bits = Digits::bits / 2;

 public:
  /// A term makes two deposits at most, so no half passes 2^30 in size.
  static constexpr int slot_terms = (1 << (29 - half_bits)) / (team_slots / copies);

  /// What one slot adds its terms to.
  struct Sum {
    std::int32_t* halves;

    SAMESUM_INLINE void add(double x) const { Digits::of(x, *this); }
    SAMESUM_INLINE void add_product(double a, double b) const { Digits::of_product(a, b, *this); }

    SAMESUM_INLINE void operator()(int limb, std::int64_t d0, std::int64_t d1,
                                   std::int64_t d2) const {
      std::int32_t* half = halves + 2 * copies * limb;
      for (const std::int64_t digit : {d0, d1, d2}) {
        Kokkos::atomic_add(half, static_cast<std::int32_t>(digit & ((1 << half_bits) - 1)));
        Kokkos::atomic_add(half + copies, static_cast<std::int32_t>(digit >> half_bits));
        half += 2 * copies;
      }
    }
  };

  /// add_terms(sum, slot) may add `slot_terms` terms. Returns the limbs of the team's total.
  template <class Member, class AddTerms>
  SAMESUM_INLINE const std::int64_t* sum(const Member& team, const AddTerms& add_terms) {
    for_slots(team, 2 * Digits::limbs * copies, [&](int i) { halves_[i] = 0; });
    for_slots(team, team_slots, [&](int slot) {
      Sum mine{halves_ + slot % copies};
      add_terms(mine, slot);
    });
    for_slots(team, Digits::limbs, [&](int limb) {
      std::int64_t total = 0;
      for (int copy = 0; copy < copies; ++copy) {
        const std::int32_t* const half = halves_ + 2 * copies * limb + (limb + copy) % copies;
        total += half[0] + half[copies] * (std::int64_t{1} << half_bits);
      }
      limbs_[limb] = total;
    });
    return limbs_;
  }

  /// Calls add_term(sum, k) for each k below `count`. The team's first thread adds to `total`.
  template <class Member, class AddTerm>
  SAMESUM_INLINE void add_to(accumulators::LongAccumulator& total, const Member& team, Index count,
                             const AddTerm& add_term) {
    constexpr Index together = Index{slot_terms} * team_slots;
    for (Index first = 0; first < count; first += together) {
      const std::int64_t* const limbs = sum(team, [&](Sum& mine, int slot) {
        const Index end = smaller(first + together, count);
        for (Index k = first + slot; k < end; k += team_slots) add_term(mine, k);
      });
      if (team.team_rank() == 0) total.add_limbs(limbs);
    }
  }

 private:
  std::int32_t halves_[2 * Digits::limbs * copies];
  std::int64_t limbs_[Digits::limbs];
};

}  // namespace samesum::detail
