#pragma once
// How a team's slots hand values to each other, and copy into scratch. On CUDA these are shuffles
// and asynchronous copies. HIP and the host take the portable form, which needs no warps.

#include "samesum/core/lanes.hpp"
#include "samesum/device/cuda/instructions.hpp"
#include "samesum/device/teams.hpp"

// For a loop whose body already fills a GPU's registers.
#ifdef SAMESUM_DEVICE_PASS
#define SAMESUM_KEEP_ROLLED SAMESUM_UNROLL_BY(1)
#else
#define SAMESUM_KEEP_ROLLED
#endif

namespace samesum::detail {

/// What one instruction loads.
template <class T>
struct alignas(16) Wide {
  static constexpr int count = 16 / static_cast<int>(sizeof(T));
  T at[count];
};

template <class T>
SAMESUM_INLINE bool is_aligned(const T* address) {
  return reinterpret_cast<std::uintptr_t>(address) % sizeof(Wide<T>) == 0;
}

template <class T>
SAMESUM_INLINE const Wide<T>& wide_at(const T* aligned) {
  return *reinterpret_cast<const Wide<T>*>(aligned);
}

/// One accumulator for each value of a wide load.
template <class Acc, Real T>
struct Several {
  Acc at[Wide<T>::count];

  SAMESUM_INLINE void merge(const Several& other) {
    SAMESUM_UNROLL
    for (int i = 0; i < Wide<T>::count; ++i) at[i].merge(other.at[i]);
  }
};

/// Scratch through which the slots of a team merge their sums.
template <class Acc, int Slots>
class Exchange {
 public:
  /// Each slot whose number lacks the bit `distance` merges the sum of the slot that has it. The
  /// others' sums are left unspecified. The whole team must call it.
  template <class Member>
  SAMESUM_INLINE void merge_from_above(const Member& team, PerSlot<Acc>& sums, int distance) {
#ifdef __CUDA_ARCH__
    if (distance < cuda::warp_slots) return sums[0].merge(cuda::from_above(sums[0], distance));
#endif
    const auto pair_of = [&](int slot) { return (slot / 2 & -distance) | (slot & (distance - 1)); };
    each_slot<Slots>(team, [&](int slot) {
      if ((slot & distance) != 0) sent_[pair_of(slot)] = sums[slot];
    });
    team.team_barrier();
    each_slot<Slots>(team, [&](int slot) {
      if ((slot & distance) == 0) sums[slot].merge(sent_[pair_of(slot)]);
    });
    team.team_barrier();
  }

  /// Folds each run of `Lanes` slots, `stride` apart, into its first.
  template <int Lanes, class Member>
  SAMESUM_INLINE void fold(const Member& team, PerSlot<Acc>& sums, int stride = 1) {
    fold_steps<Lanes>([&]<int Half>(std::integral_constant<int, Half>)
                          SAMESUM_INLINE_LAMBDA { merge_from_above(team, sums, Half * stride); });
  }

 private:
  Acc sent_[Slots / 2];
};

/// The same number. What is computed from it stays in its loop, and so takes no register outside.
SAMESUM_INLINE int unhoisted(int number) {
#ifdef __CUDA_ARCH__
  asm volatile("" : "+r"(number));
#elif defined(SAMESUM_DEVICE_PASS)
  asm volatile("" : "+v"(number));
#endif
  return number;
}

/// Starts a copy from global memory to scratch.
template <class T>
SAMESUM_INLINE void start_copy(Wide<T>& to, const Wide<T>& from) {
#ifdef __CUDA_ARCH__
  __pipeline_memcpy_async(&to, &from, sizeof(to));
#else
  to = from;
#endif
}

/// Makes a batch of the copies that this slot has started since the last batch.
SAMESUM_INLINE void end_batch_of_copies() {
#ifdef __CUDA_ARCH__
  __pipeline_commit();
#endif
}

/// Waits for this slot's batches, but for the latest if that may go on.
SAMESUM_INLINE void wait_for_copies([[maybe_unused]] bool latest_may_go_on) {
#ifdef __CUDA_ARCH__
  if (latest_may_go_on) {
    __pipeline_wait_prior(1);
  } else {
    __pipeline_wait_prior(0);
  }
#endif
}

}  // namespace samesum::detail
