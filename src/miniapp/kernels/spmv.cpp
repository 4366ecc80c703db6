// Sparse matvec, by the library or by its baseline, in one process or on the call's ranks.

#include "miniapp/kernels/runtime.hpp"
#include "miniapp/kernels/spaces.hpp"
#include "samesum/sparse.hpp"

#ifdef MINIAPP_WITH_BLAS
#include "samesum/blas/sparse.hpp"
#endif
#ifdef MINIAPP_WITH_MPI
#include "miniapp/kernels/partition.hpp"
#include "samesum/mpi/grid.hpp"
#include "samesum/mpi/sparse.hpp"
#endif
#if defined(MINIAPP_WITH_BLAS) && defined(MINIAPP_WITH_MPI)
#include "samesum/blas/sparse_mpi.hpp"
#endif

namespace miniapp {
namespace {

/// The library's copy of the call's matrix, made at its first use. `ranks` is a communicator, or
/// nothing.
template <template <class> class Matrix, class Space, class T, class... Ranks>
const Matrix<T>& plan_of(const Call& call, const Space& space, const Views<Space, T>& on,
                         Ranks... ranks) {
  if (const auto* const kept = std::any_cast<Matrix<T>>(&call.plan)) return *kept;
  call.plan.reset();
  std::vector<std::shared_ptr<void>> copies;
  const auto view_of = [&](const std::vector<Index>& indices) {
    const void* data = indices.data();
    if (!is_host_space<Space>)
      data = copies.emplace_back(copy_to_device(std::as_bytes(std::span(indices)))).get();
    return Kokkos::View<const Index*, typename Space::memory_space, Kokkos::MemoryUnmanaged>(
        static_cast<const Index*>(data), indices.size());
  };
  return call.plan.emplace<Matrix<T>>(ranks..., space, call.b.block.size(),
                                      view_of(call.rows->starts), view_of(call.rows->columns),
                                      on.vector(call.a));
}

}  // namespace

Index run_spmv(const Call& call) {
  return with_views(call, [&](const auto& space, const auto& on) {
    const auto x = on.vector(call.b);
    const auto y = on.vector(call.result);
    const samesum::Mode mode = library_mode(call.mode);
#ifdef MINIAPP_WITH_MPI
    if (call.partition != nullptr) {
      MPI_Comm comm = call.partition->grid().all();
      return samesum::mpi::matvec(space, plan_of<samesum::mpi::SparseMatrix>(call, space, on, comm),
                                  x, y, mode, call.workspace);
    }
#endif
    return samesum::matvec(space, plan_of<samesum::SparseMatrix>(call, space, on), x, y, mode,
                           call.workspace);
  });
}

#ifdef MINIAPP_WITH_BLAS
Index run_sparse_blas(const Call& call) {
  namespace blas = samesum::blas;
  return with_views(call, [&](const auto& space, const auto& on) {
    const auto multiply = [&](const auto& matrix) {
      blas::matvec(space, 1, matrix, on.vector(call.b), 0, on.vector(call.result));
      return Index{0};
    };
#ifdef MINIAPP_WITH_MPI
    if (call.partition != nullptr) {
      return multiply(
          plan_of<blas::SparseMatrixOnRanks>(call, space, on, call.partition->grid().all()));
    }
#endif
    return multiply(plan_of<blas::SparseMatrix>(call, space, on));
  });
}
#endif

}  // namespace miniapp
