#pragma once
// The teams of an execution space: what the GPU engines run on.
//
// A team's work is cut into a fixed number of slots, one for each thread on a GPU. A smaller
// team takes several slots each, so the same kernels run on host spaces with the same bits.

#include <cstddef>
#include <memory>
#include <mutex>
#include <string>

#include "samesum/core/environment.hpp"
#include "samesum/kokkos/versions.hpp"
#include "samesum/workspace.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include "samesum/device/cuda/launch.hpp"
#endif

namespace samesum::detail {

inline constexpr int team_slots = 256;

/// Devices have native 64-bit atomics for this type alone.
using Counter = unsigned long long;

/// A kernel may ask for fewer.
template <class Kernel>
constexpr int slots_of() {
  if constexpr (requires { Kernel::slots; })
    return Kernel::slots;
  else
    return team_slots;
}

template <class Space>
struct Teams {
  using Memory = typename Space::memory_space;

  Space space;
  int team_size = team_slots;  // On a device, no less than any kernel's slots.

  /// The workspace's memory on this instance's own device.
  Arena& arena_in(Workspace& workspace) const {
    return arena_of<Memory>(workspace, device_of(space));
  }
  /// Host memory that kernels can write. The host may read it after a fence, with no copy.
  Arena& pinned_arena_in(Workspace& workspace) const {
    return arena_of<PinnedMemory<Space>>(workspace, -1 - device_of(space));
  }

  template <class T>
  void clear(T* data, Index count) const {
    zero_bytes(space, data, static_cast<std::size_t>(count) * sizeof(T));
  }

  /// Each of these waits for the work so far, and for the copy.
  template <class T>
  void download(const T* from, T* to, Index count) const {
    copy<Kokkos::HostSpace, Memory>(from, to, count);
  }
  template <class T>
  void upload(const T* from, T* to, Index count) const {
    copy<Memory, Kokkos::HostSpace>(from, to, count);
  }

  /// Calls kernel(team, scratch) for each of `league` teams, with a Kernel::Scratch of its own that
  /// starts so many bytes of scratch.
  template <class Kernel>
  void run(const char* label, Index league, const Kernel& kernel,
           int bytes = sizeof(typename Kernel::Scratch)) const {
#ifdef KOKKOS_ENABLE_CUDA
    if constexpr (!runs_on_host<Space> && sizeof(Kernel) <= cuda::most_argument_bytes)
      cuda::run<slots_of<Kernel>()>(space, label, league, kernel, bytes);
    else
#endif
      run_through_kokkos(label, league, kernel, bytes);
  }

  /// Calls kernel(i) for each i below `count`.
  template <class Kernel>
  void for_each(const char* label, Index count, const Kernel& kernel) const {
    Kokkos::parallel_for(label, indices(count), OnIndices<Kernel>{kernel});
  }

  [[nodiscard]] auto indices(Index count) const {
    return Kokkos::RangePolicy<Space, Kokkos::IndexType<Index>>(space, 0, count);
  }

  template <class Kernel>
  struct OnTeams {
    Kernel kernel;

    KOKKOS_FUNCTION void operator()(
        const typename Kokkos::TeamPolicy<Space>::member_type& team) const {
      using Scratch = typename Kernel::Scratch;
      [[maybe_unused]] const ThreadEnvironment environment;
      void* scratch = team.team_scratch(int{scratch_level})
                          .get_shmem_aligned(sizeof(Scratch), alignof(Scratch));
      kernel(team, *static_cast<Scratch*>(scratch));
    }
  };

  template <class Kernel>
  struct OnIndices {
    Kernel kernel;

    KOKKOS_FUNCTION void operator()(Index i) const {
      [[maybe_unused]] const ThreadEnvironment environment;
      kernel(i);
    }
  };

 private:
  /// A host's first level is smaller than a GPU's.
  static constexpr int scratch_level = runs_on_host<Space> ? 1 : 0;

  template <class Kernel>
  void run_through_kokkos(const char* label, Index league, const Kernel& kernel, int bytes) const {
    constexpr int slots = slots_of<Kernel>();
    Kokkos::TeamPolicy<Space, Kokkos::LaunchBounds<slots, 1>> policy(
        space, static_cast<int>(league), smaller(team_size, slots));
    policy.set_scratch_size(scratch_level,
                            Kokkos::PerTeam(bytes + 2 * int{alignof(typename Kernel::Scratch)}));
    Kokkos::parallel_for(label, policy, OnTeams<Kernel>{kernel});
  }

  template <class In>
  Arena& arena_of(Workspace& workspace, int key) const {
    // The pool must not hold Kokkos's memory when Kokkos ends.
    static std::once_flag once;
    std::call_once(once, [] { Kokkos::push_finalize_hook(release_pooled_workspaces); });
    return workspace.on_device(key, [instance = space](std::size_t bytes) {
      const std::string label = "samesum::workspace";
      const auto view = [&] {
        using Bytes = Kokkos::View<char*, In>;
        if constexpr (std::is_same_v<In, Memory>) {
          return std::make_shared<Bytes>(
              Kokkos::view_alloc(instance, Kokkos::WithoutInitializing, label), bytes);
        } else {
          return std::make_shared<Bytes>(Kokkos::view_alloc(Kokkos::WithoutInitializing, label),
                                         bytes);
        }
      }();
      return std::shared_ptr<void>(view, view->data());
    });
  }

  template <class In, class T>
  static auto flat(T* data, Index count) {
    return Kokkos::View<T*, In, Kokkos::MemoryUnmanaged>(data, static_cast<std::size_t>(count));
  }

  template <class To, class From, class T>
  void copy(const T* from, T* to, Index count) const {
    const Index bytes = count * Index{sizeof(T)};
    Kokkos::deep_copy(space, flat<To>(reinterpret_cast<char*>(to), bytes),
                      flat<From>(reinterpret_cast<const char*>(from), bytes));
    space.fence();
  }
};

/// Calls f(slot) for each of `count` slots, spread over the team, and waits for them all.
template <class Member, class F>
SAMESUM_INLINE void for_slots(const Member& team, int count, const F& f) {
  for (int slot = team.team_rank(); slot < count; slot += team.team_size()) f(slot);
  team.team_barrier();
}

/// Calls f(slot) for each of a kernel's slots, and does not wait.
template <int Slots, class Member, class F>
SAMESUM_INLINE void each_slot(const Member& team, const F& f) {
#ifdef SAMESUM_DEVICE_PASS
  f(team.team_rank());
#else
  for (int slot = team.team_rank(); slot < Slots; slot += team.team_size()) f(slot);
#endif
}

/// A value that each of the team_slots slots keeps across barriers: registers, on a device.
template <class T>
class PerSlot {
 public:
  SAMESUM_INLINE T& operator[](int slot) { return values_[slot % held]; }

 private:
#ifdef SAMESUM_DEVICE_PASS
  static constexpr int held = 1;
#else
  static constexpr int held = team_slots;
#endif
  T values_[held];
};

}  // namespace samesum::detail
