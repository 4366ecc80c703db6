#pragma once
// The library's kernels behind an interface with no templates and no Kokkos.

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "miniapp/model/problem.hpp"
#include "miniapp/model/tensor.hpp"
#include "samesum/bounds.hpp"

namespace miniapp {

class Partition;

struct Target {
  Backend backend = Backend::serial;
  /// If not zero, a host back end runs the GPU's kernels, in teams of so many threads.
  int team_size = 0;
};

/// Each built back end, and the GPU's kernels on OpenMP in teams of up to 8 threads.
std::vector<Target> all_targets();

struct Call {
  Target target;
  Kernel kernel = Kernel::sum;
  Mode mode = Mode::exact;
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

/// Runs the call to its end. Returns how many of a matrix result's outputs needed the exact
/// fallback.
Index execute(const Call& call);

/// A pattern with its usual parameter. Throws InputError for an unknown name.
Operand pattern_operand(const std::string& name);

/// Fills operand 0 or 1 of a problem from its pattern, where the tensor is.
void generate(Backend backend, const Problem& problem, int operand, const Tensor& tensor);

/// A call with room for the given blocks of a, b and the result.
Call allocate_call(Target target, const Problem& problem, Layout layout,
                   const std::array<Block, 3>& blocks);

/// A call on the whole of a problem whose operands are patterns, in this process alone.
Call prepare_alone(Target target, const Problem& problem, Layout layout);

/// Calls `use` while the dense operands of a call are replaced, in place, by their magnitudes.
void without_signs(const Call& call, const std::function<void()>& use);

/// A formula's value at x in each precision, to the bit as an integration computes it.
Constant evaluate(const Formula& formula, Constant x = {});

samesum::ErrorBound error_bound(Mode mode, const Problem& problem);

}  // namespace miniapp
