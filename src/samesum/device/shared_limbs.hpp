#pragma once

#include <cstdint>

#include "samesum/core/accumulators/long_accumulator.hpp"
#include "samesum/device/teams.hpp"

namespace samesum::detail {

/// A long accumulator's limbs that a whole team adds to. The atomics are on integers, so their
/// order decides nothing. It holds 2^29 terms.
struct SharedLimbs {
  static constexpr Index capacity = Index{1} << 29;

  std::int64_t limbs[accumulators::Digits::limbs];

  template <class Member>
  SAMESUM_INLINE void clear(const Member& team) {
    for_slots(team, accumulators::Digits::limbs, [&](int i) { limbs[i] = 0; });
  }

  SAMESUM_INLINE void add(double x) { accumulators::Digits::of(x, *this); }
  SAMESUM_INLINE void add_product(double a, double b) {
    accumulators::Digits::of_product(a, b, *this);
  }

  SAMESUM_INLINE void operator()(int limb, std::int64_t d0, std::int64_t d1, std::int64_t d2) {
    add_to(limbs[limb], d0);
    add_to(limbs[limb + 1], d1);
    add_to(limbs[limb + 2], d2);
  }

  SAMESUM_INLINE static void add_to(std::int64_t& limb, std::int64_t amount) {
    if (amount != 0)
      Kokkos::atomic_add(reinterpret_cast<Counter*>(&limb), static_cast<Counter>(amount));
  }
};

}  // namespace samesum::detail
