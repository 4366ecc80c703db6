#pragma once
// A launch with all the shared memory that an NVIDIA GPU has. Kokkos 3 stops at 48 KiB.

#include <stdexcept>
#include <string>

#include "samesum/device/teams.hpp"

namespace samesum::detail::cuda {

inline void check(cudaError_t status) {
  if (status != cudaSuccess)
    throw std::runtime_error(std::string("samesum: CUDA says: ") + cudaGetErrorString(status));
}

inline int attribute_of(const Kokkos::Cuda& space, cudaDeviceAttr attribute) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, attribute, space.cuda_device()));
  return value;
}

/// What the kernels use of a Kokkos team.
struct Team {
  int rank;
  int size;
  int block;
  int blocks;

  [[nodiscard]] SAMESUM_INLINE int team_rank() const { return rank; }
  [[nodiscard]] SAMESUM_INLINE int team_size() const { return size; }
  [[nodiscard]] SAMESUM_INLINE int league_rank() const { return block; }
  [[nodiscard]] SAMESUM_INLINE int league_size() const { return blocks; }
  SAMESUM_INLINE void team_barrier() const {
#ifdef __CUDA_ARCH__
    __syncthreads();
#endif
  }
};

template <class Kernel>
__global__ void __launch_bounds__(team_slots, 1) on_teams(const Kernel kernel) {
  extern __shared__ __align__(16) char scratch[];
  kernel(Team{static_cast<int>(threadIdx.x), team_slots, static_cast<int>(blockIdx.x),
              static_cast<int>(gridDim.x)},
         *reinterpret_cast<typename Kernel::Scratch*>(scratch));
}

/// As Teams::run. A kernel's limit is shared by all host threads, so it is always set to the most.
template <class Kernel>
void run(const Kokkos::Cuda& space, const char* label, Index league, const Kernel& kernel,
         int scratch_bytes) {
  void (*const typed)(Kernel) = on_teams<Kernel>;
  const auto* const function = reinterpret_cast<const void*>(typed);
  check(cudaSetDevice(space.cuda_device()));
  check(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             attribute_of(space, cudaDevAttrMaxSharedMemoryPerBlockOptin)));
  Kernel copy = kernel;
  void* arguments[] = {&copy};
  Kokkos::Profiling::pushRegion(label);
  const cudaError_t status =
      cudaLaunchKernel(function, dim3(static_cast<unsigned>(league)), dim3(team_slots), arguments,
                       static_cast<std::size_t>(scratch_bytes), space.cuda_stream());
  Kokkos::Profiling::popRegion();
  check(status);
}

}  // namespace samesum::detail::cuda
