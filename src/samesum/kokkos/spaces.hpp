#pragma once
// From an execution space to its engine: the threads of a CPU, or the teams of a GPU.

#include <memory>

#include "samesum/driver/driver.hpp"
#include "samesum/kokkos/versions.hpp"

namespace samesum::detail {

/// Passing Teams where a space is expected runs the GPU's engine on that space, even a host one.
template <class Space>
struct Teams;

template <Real T, class Space>
std::unique_ptr<Engine<T>> device_engine(const Teams<Space>& teams, Workspace* workspace);

template <class Space>
struct SpaceTraits {
  static_assert(Kokkos::is_execution_space<Space>::value,
                "the first argument must be a Kokkos execution space");
#if !defined(KOKKOS_ENABLE_CUDA) && !defined(KOKKOS_ENABLE_HIP)
  static_assert(runs_on_host<Space>, "samesum runs on host spaces, CUDA and HIP");
#endif
  using Execution = Space;
  static constexpr bool uses_teams = !runs_on_host<Space>;
};
template <class Space>
struct SpaceTraits<Teams<Space>> {
  using Execution = Space;
  static constexpr bool uses_teams = true;
};

template <class Space>
using TeamsOf = Teams<typename SpaceTraits<Space>::Execution>;

inline namespace SAMESUM_TARGET {

template <class Space>
Workers workers_of(const Space& space) {
  const Workers::Launch launch = [](const void* erased, const char* label, int size,
                                    Workers::Task task) {
    const auto& instance = *static_cast<const Space*>(erased);
    Kokkos::parallel_for(label, Kokkos::RangePolicy<Space>(instance, 0, size), task);
    instance.fence();
  };
  return {static_cast<int>(space.concurrency()), launch, &space,
          Kokkos::Profiling::profileLibraryLoaded()};
}

/// `space` must outlive the engine.
template <Real T, class Space>
std::unique_ptr<Engine<T>> engine_for(const Space& space, Workspace* workspace = nullptr) {
  if constexpr (SpaceTraits<Space>::uses_teams) {
    return device_engine<T>(TeamsOf<Space>{space}, workspace);
  } else {
    return host_engine<T>(workers_of(space), workspace);
  }
}

}  // namespace SAMESUM_TARGET
}  // namespace samesum::detail

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
#include "samesum/device/teams.hpp"
#endif
