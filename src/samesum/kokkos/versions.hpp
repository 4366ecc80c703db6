#pragma once
// The differences between Kokkos's versions and back ends that the library cares about.

#include <Kokkos_Core.hpp>

#include "samesum/core/compiler.hpp"

// Its reducers differ: see exact_sum.hpp.
#if KOKKOS_VERSION < 40000
#define SAMESUM_KOKKOS_3
#endif

namespace samesum::detail {

template <class Space>
inline constexpr bool runs_on_host =
    Kokkos::SpaceAccessibility<Space, Kokkos::HostSpace>::accessible;

template <class View>
inline constexpr int rank_of = static_cast<int>(View::rank);

/// The number of the GPU that an instance runs on.
template <class Space>
int device_of([[maybe_unused]] const Space& space) {
  if constexpr (runs_on_host<Space>) {
    return 0;
  } else {
#if defined(KOKKOS_ENABLE_CUDA)
    return space.cuda_device();
#elif defined(KOKKOS_ENABLE_HIP)
    return space.hip_device();
#endif
  }
}

}  // namespace samesum::detail
