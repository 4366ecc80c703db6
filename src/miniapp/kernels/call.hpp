#pragma once
// One call of a kernel, described with no templates and no Kokkos.

#include <any>
#include <memory>

#include "miniapp/model/sparse.hpp"
#include "miniapp/model/tensor.hpp"
#include "samesum/modes.hpp"

namespace samesum {
class Workspace;
}

namespace miniapp {

struct Integral;
class Partition;

struct Call {
  Backend backend = Backend::serial;
  Kernel kernel = Kernel::sum;
  Mode mode = Mode::exact;
  /// One that the whole batch shares has one item, and a batch stride of 0.
  Tensor a;
  Tensor b;
  /// Where the back end can reach it if the kernel writes an array, and otherwise on the host.
  Tensor result;
  /// For spmv, whose `a` holds the entries' values.
  std::shared_ptr<const SparseRows> rows;
  /// What the first call prepares from `a`, for the later ones. Reset it when `a` changes.
  mutable std::any plan;
  const Integral* integral = nullptr;
  Index points = 0;
  /// A copy of the integrand's instructions, which `set_integral` makes for a GPU.
  std::shared_ptr<void> program_on_device;
  /// Null if this process works alone.
  const Partition* partition = nullptr;
  /// Null to use the library's pool.
  samesum::Workspace* workspace = nullptr;
};

/// `blas` has the bound of `naive`, and its own way to run.
constexpr samesum::Mode library_mode(Mode mode) {
  static_assert(static_cast<int>(Mode::exact) == static_cast<int>(samesum::Mode::exact));
  return mode == Mode::blas ? samesum::Mode::naive : static_cast<samesum::Mode>(mode);
}

// Each returns how many of an array's outputs needed the exact fallback.
Index run_integration(const Call& call);
Index run_sum(const Call& call);
Index run_dot(const Call& call);
Index run_matvec(const Call& call);
Index run_gemm(const Call& call);
Index run_spmv(const Call& call);
Index run_sum_along(const Call& call);
Index run_blas(const Call& call);
Index run_sparse_blas(const Call& call);

}  // namespace miniapp
