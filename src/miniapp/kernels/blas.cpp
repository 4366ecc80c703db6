#include "samesum/blas/blas.hpp"

#include "miniapp/kernels/spaces.hpp"

#ifdef MINIAPP_WITH_MPI
#include "miniapp/kernels/partition.hpp"
#include "miniapp/kernels/runtime.hpp"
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

template <class T, class Space>
void run_locally(const Space& space, const Call& call) {
  const auto alpha = static_cast<T>(call.alpha);
  const auto beta = static_cast<T>(call.beta);
  if (call.kernel == Kernel::dot) {
    *call.result.data<T>() = samesum::blas::dot(space, view_of<const T*, 1>(space, call.a),
                                                view_of<const T*, 1>(space, call.b));
  } else if (call.kernel == Kernel::matvec) {
    samesum::blas::matvec(space, alpha, view_of<const T***, 0, 1, 2>(space, call.a),
                          view_of<const T**, 0, 1>(space, call.b), beta,
                          view_of<T**, 0, 1>(space, call.result));
  } else {
    samesum::blas::gemm(space, alpha, view_of<const T***, 0, 1, 2>(space, call.a),
                        view_of<const T***, 0, 1, 2>(space, call.b), beta,
                        view_of<T***, 0, 1, 2>(space, call.result));
  }
}

#ifdef MINIAPP_WITH_MPI
template <class T, class Space>
void run_jointly(const Space& space, const Call& call) {
  const samesum::mpi::Grid& grid = call.partition->grid();
  if (call.kernel == Kernel::gemm) {
    return samesum::blas::gemm(grid, space, static_cast<T>(call.alpha),
                               view_of<const T**, 1, 2>(space, call.a),
                               view_of<const T**, 1, 2>(space, call.b), static_cast<T>(call.beta),
                               view_of<T**, 1, 2>(space, call.result));
  }
  Call mine = call;
  if (grid.column() != 0) mine.beta = 0;
  run_locally<T>(space, mine);
  if (grid.shape().columns == 1) return;
  const Tensor sums = on_host(call.result);
  const auto count = static_cast<int>(sums.block.size());
  samesum::detail::communicate(sizeof(T) * static_cast<std::size_t>(count), [&] {
    return MPI_Allreduce(MPI_IN_PLACE, sums.data<T>(), count, samesum::detail::mpi_type<T>(),
                         MPI_SUM, grid.same_row());
  });
  copy(sums, call.result);
}
#endif

}  // namespace

Index run_blas(const Call& call) {
  [[maybe_unused]] const SerialBlas threads(call.target.backend == Backend::serial);
  with_precision(call.result.precision, [&](auto zero) {
    using T = decltype(zero);
    with_space(call.target.backend, [&](const auto& space) {
#ifdef MINIAPP_WITH_MPI
      if (call.partition != nullptr) return run_jointly<T>(space, call);
#endif
      run_locally<T>(space, call);
    });
  });
  return 0;
}

}  // namespace miniapp
