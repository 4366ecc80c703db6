#pragma once
// Kokkos itself: starting it, what it was built with, and its memory.

#include <span>
#include <string>
#include <vector>

#include "miniapp/model/attributes.hpp"
#include "miniapp/model/pieces.hpp"
#include "miniapp/model/tensor.hpp"

namespace miniapp {

/// Kokkos runs for as long as this lives.
class Runtime {
 public:
  /// `node_rank` is this rank's number on its node, which picks its GPU.
  /// `threads` applies unless it is zero, or `options` for Kokkos say otherwise. Throws InputError
  /// if the build is for a GPU and there is none, or Kokkos does not know an option.
  explicit Runtime(std::vector<std::string> options = {}, int threads = 0, int node_rank = 0);
  ~Runtime();
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
};

/// From the slowest to the fastest.
std::vector<Backend> built_backends();
bool has_blas();

struct DeviceFacts {
  std::string name;
  std::string bus_id;
  int count = 0;  // that this process can see
  double free_bytes = 0;
};
/// Empty if no GPU back end is built.
DeviceFacts device_facts();

int threads_of(Backend backend);

/// A ForEachPiece. Each thread takes a run of pieces, as it does in the kernels.
void on_host_threads(Index count, Index piece, const PieceOfWork& work);

/// The CPUs in OpenMP's places, if it binds threads. Kokkos need not be running.
std::vector<int> openmp_cpus();

/// Commit, compiler, flags, and the versions of samesum and Kokkos.
Attributes build_facts();

/// Names a phase for Kokkos Tools.
class Region {
 public:
  explicit Region(const std::string& name);
  ~Region();
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
};

/// A dense tensor, uninitialised.
Tensor allocate(const std::string& label, const Block& block, Precision precision,
                Layout layout = Layout::right, bool on_device = false);

/// The tensor itself if it is on the host, and otherwise a host tensor of the same form.
Tensor host_twin(const Tensor& tensor);

std::shared_ptr<void> copy_to_device(std::span<const std::byte> bytes);

/// Between a dense tensor and its `host_twin`, in either direction.
void copy(const Tensor& from, const Tensor& to);

inline Tensor on_host(const Tensor& tensor) {
  Tensor twin = host_twin(tensor);
  copy(tensor, twin);
  return twin;
}

}  // namespace miniapp
