#include "samesum/blas/blas.hpp"

#include "miniapp/kernels/spaces.hpp"

#ifdef MINIAPP_WITH_MPI
#include "miniapp/kernels/partition.hpp"
#include "samesum/blas/mpi.hpp"
#endif

#ifdef KOKKOS_ENABLE_OPENMP
#include <omp.h>
#endif

namespace miniapp {
namespace {

/// A threaded BLAS takes its threads from OpenMP, whichever space Kokkos Kernels is given.
class SerialBlas {
 public:
#ifdef KOKKOS_ENABLE_OPENMP
  explicit SerialBlas(bool is_serial) : before_(omp_get_max_threads()) {
    if (is_serial) omp_set_num_threads(1);
  }
  ~SerialBlas() { omp_set_num_threads(before_); }
  SerialBlas(const SerialBlas&) = delete;
  SerialBlas& operator=(const SerialBlas&) = delete;

 private:
  int before_;
#else
  explicit SerialBlas(bool /*is_serial*/) {}
#endif
};

template <class Space, class T>
void run_on(const Space& space, const Views<Space, T>& on, const Call& call) {
  namespace blas = samesum::blas;
#ifdef MINIAPP_WITH_MPI
  if (call.partition != nullptr) {
    const samesum::mpi::Grid& grid = call.partition->grid();
    if (call.kernel == Kernel::gemm)
      return blas::gemm(grid, space, 1, on.matrix(call.a), on.matrix(call.b), 0,
                        on.matrix(call.result));
    if (call.kernel == Kernel::matvec)
      return blas::matvec(grid.same_row(), space, 1, on.matrix(call.a), on.vector(call.b), 0,
                          on.vector(call.result));
    *call.result.data<T>() = blas::dot(grid.all(), space, on.vector(call.a), on.vector(call.b));
    return;
  }
#endif
  if (call.kernel == Kernel::gemm)
    return blas::gemm(space, 1, on.matrices(call.a), on.matrices(call.b), 0,
                      on.matrices(call.result));
  if (call.kernel == Kernel::matvec)
    return blas::matvec(space, 1, on.matrices(call.a), on.vectors(call.b), 0,
                        on.vectors(call.result));
  *call.result.data<T>() = blas::dot(space, on.vector(call.a), on.vector(call.b));
}

}  // namespace

Index run_blas(const Call& call) {
  [[maybe_unused]] const SerialBlas threads(call.backend == Backend::serial);
  return with_views(call, [&](const auto& space, const auto& views) {
    run_on(space, views, call);
    return Index{0};
  });
}

}  // namespace miniapp
