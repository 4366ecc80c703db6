#pragma once
// The baseline for sparse matvec across ranks: the same halo exchange, and Kokkos Kernels' spmv.

#include "samesum/blas/sparse.hpp"
#include "samesum/mpi/sparse_plan.hpp"

namespace samesum::blas {

/// As samesum::mpi::SparseMatrix.
template <Real T>
class SparseMatrixOnRanks : public detail::Planned<detail::SparsePlanOnRanks<T>> {
 public:
  template <class Space, detail::IsView Starts, detail::IsView Columns, detail::IsView Values>
  SparseMatrixOnRanks(MPI_Comm comm, const Space& space, Index x_count, const Starts& row_starts,
                      const Columns& column_indices, const Values& values)
      : SparseMatrixOnRanks::Planned(
            {"samesum::blas::SparseMatrixOnRanks", comm, *detail::sparse_engine_for<T>(space),
             detail::as_csr<T, Space>(x_count, row_starts, column_indices, values),
             detail::pack_for_blas<Space, T>}) {}
};

inline namespace SAMESUM_TARGET {

template <class Space, Real T, detail::IsView X, detail::IsView Y>
void matvec(const Space& space, detail::ElementOf<Y> alpha, const SparseMatrixOnRanks<T>& a,
            const X& x, detail::ElementOf<Y> beta, const Y& y) {
  a.plan().matvec("samesum::blas::matvec", *detail::sparse_engine_for<T>(space), naive,
                  detail::as_sparse_product<T, Space>(alpha, x, beta, y));
}

}  // namespace SAMESUM_TARGET
}  // namespace samesum::blas
