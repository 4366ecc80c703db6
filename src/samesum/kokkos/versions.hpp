#pragma once
// The differences between Kokkos's versions and back ends that the library cares about.

#include <cstring>
#include <stdexcept>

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

#if defined(KOKKOS_ENABLE_CUDA)
using PinnedForDevice = Kokkos::CudaHostPinnedSpace;
#elif defined(KOKKOS_ENABLE_HIP) && defined(SAMESUM_KOKKOS_3)
using PinnedForDevice = Kokkos::Experimental::HIPHostPinnedSpace;
#elif defined(KOKKOS_ENABLE_HIP)
using PinnedForDevice = Kokkos::HIPHostPinnedSpace;
#else
using PinnedForDevice = Kokkos::HostSpace;
#endif

/// Memory that both the host and an execution space can reach.
template <class Space>
using PinnedMemory = std::conditional_t<runs_on_host<Space>, Kokkos::HostSpace, PinnedForDevice>;

/// In the instance's turn. Kokkos 3 would compile and launch a kernel for this.
template <class Space>
void zero_bytes([[maybe_unused]] const Space& space, void* data, std::size_t bytes) {
  if (bytes == 0) return;
  if constexpr (runs_on_host<Space>) {
    std::memset(data, 0, bytes);
  } else {
#if defined(KOKKOS_ENABLE_CUDA)
    if (cudaSetDevice(space.cuda_device()) == cudaSuccess &&
        cudaMemsetAsync(data, 0, bytes, space.cuda_stream()) == cudaSuccess)
      return;
#elif defined(KOKKOS_ENABLE_HIP)
    if (hipSetDevice(space.hip_device()) == hipSuccess &&
        hipMemsetAsync(data, 0, bytes, space.hip_stream()) == hipSuccess)
      return;
#endif
    throw std::runtime_error("samesum: the device could not clear its memory");
  }
}

}  // namespace samesum::detail
