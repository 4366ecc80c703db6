#pragma once
// One call of a kernel, described with no templates and no Kokkos.

#include <array>
#include <optional>

#include "miniapp/model/tensor.hpp"

namespace miniapp {

struct Integral;
class Partition;

struct Target {
  Backend backend = Backend::serial;
  /// If not zero, a host back end runs the GPU's kernels, in teams of so many threads.
  int team_size = 0;
};

struct Call {
  Target target;
  Kernel kernel = Kernel::sum;
  Mode mode = Mode::exact;
  /// One that the whole batch shares has one item, and a batch stride of 0.
  Tensor a;
  Tensor b;
  /// Where the target can reach it for matvec and GEMM, and otherwise on the host.
  Tensor result;
  const Integral* integral = nullptr;
  Index points = 0;
  /// Null if this process works alone.
  const Partition* partition = nullptr;
  double alpha = 1;
  double beta = 0;
  /// The fields of samesum::Blocking, in their order.
  std::optional<std::array<Index, 5>> blocking;
};

}  // namespace miniapp
