#pragma once
// What the engine asks of the device that it was compiled for, beyond what Kokkos tells.

#include <map>
#include <mutex>

#include "samesum/device/teams.hpp"

namespace samesum::detail {

using Device = Teams<Kokkos::DefaultExecutionSpace>;

struct Hardware {
  int multiprocessors;
  /// The most that a team may ask for.
  int scratch_bytes;
};

inline Hardware hardware_of([[maybe_unused]] const Device& device) {
#if defined(KOKKOS_ENABLE_CUDA)
  return {cuda::attribute_of(device.space, cudaDevAttrMultiProcessorCount),
          cuda::attribute_of(device.space, cudaDevAttrMaxSharedMemoryPerBlockOptin)};
#elif defined(KOKKOS_ENABLE_HIP)
  // A compute unit holds 2048 threads or more, and 64 KiB, of which Kokkos keeps a little.
  return {larger(static_cast<int>(device.space.concurrency()) / 2048, 1), 60 << 10};
#else
  // The tests' teams stand in for a small H100, and those of one thread for an AMD GPU.
  return {8, (device.team_size > 1 ? 227 : 60) << 10};
#endif
}

/// Runs a self-test once on each device. Each lambda is a test of its own.
template <class Test>
bool passes_once(const Device& device, const Test& test) {
  static std::mutex mutex;
  static std::map<int, bool> results;
  const std::lock_guard lock(mutex);
  const int number = device_of(device.space);
  if (!results.contains(number)) results.emplace(number, test());
  return results[number];
}

}  // namespace samesum::detail
