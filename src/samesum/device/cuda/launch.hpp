#pragma once
// Launches teams on an NVIDIA GPU. Kokkos 3 would give a team at most 48 KiB of shared memory, and
// would turn most of the L1 cache into shared memory for teams that need hardly any.

#include <stdexcept>
#include <string>

#include "samesum/kokkos/versions.hpp"

namespace samesum::detail::cuda {

inline constexpr std::size_t most_argument_bytes = 4096;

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
template <int Slots>
struct Team {
  int rank;
  int block;
  int blocks;

  [[nodiscard]] SAMESUM_INLINE int team_rank() const { return rank; }
  [[nodiscard]] SAMESUM_INLINE static int team_size() { return Slots; }
  [[nodiscard]] SAMESUM_INLINE int league_rank() const { return block; }
  [[nodiscard]] SAMESUM_INLINE int league_size() const { return blocks; }
  SAMESUM_INLINE static void team_barrier() {
#ifdef __CUDA_ARCH__
    __syncthreads();
#endif
  }
};

/// How many of a kernel's teams must fit a multiprocessor. Unless told that one will do, ptxas
/// spills to make room for more.
template <class Kernel>
constexpr int resident_teams_of() {
  if constexpr (requires { Kernel::resident_teams; })
    return Kernel::resident_teams;
  else
    return 1;
}

template <class Kernel, int Slots, int ResidentTeams>
__global__ void __launch_bounds__(Slots, ResidentTeams) on_teams(const Kernel kernel) {
  extern __shared__ __align__(16) char scratch[];
  kernel(Team<Slots>{static_cast<int>(threadIdx.x), static_cast<int>(blockIdx.x),
                     static_cast<int>(gridDim.x)},
         *reinterpret_cast<typename Kernel::Scratch*>(scratch));
}

/// As Teams::run.
template <int Slots, class Kernel>
void run(const Kokkos::Cuda& space, const char* label, Index league, Kernel kernel,
         int scratch_bytes) {
  if (league == 0) return;
  void (*const typed)(Kernel) = on_teams<Kernel, Slots, resident_teams_of<Kernel>()>;
  const auto* const function = reinterpret_cast<const void*>(typed);
  check(cudaSetDevice(space.cuda_device()));
  // A kernel's limit is shared by all host threads, so it is always raised to the most.
  if (scratch_bytes > 48 << 10) {
    check(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               attribute_of(space, cudaDevAttrMaxSharedMemoryPerBlockOptin)));
  }
  namespace tools = Kokkos::Tools;
  std::uint64_t number = 0;
  if (tools::profileLibraryLoaded())
    tools::beginParallelFor(label, tools::Experimental::device_id(space), &number);
  void* arguments[] = {&kernel};
  const cudaError_t status =
      cudaLaunchKernel(function, dim3(static_cast<unsigned>(league)), dim3(Slots), arguments,
                       static_cast<std::size_t>(scratch_bytes), space.cuda_stream());
  if (tools::profileLibraryLoaded()) tools::endParallelFor(number);
  check(status);
}

}  // namespace samesum::detail::cuda
