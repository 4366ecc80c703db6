#pragma once
// The baseline for sparse matvec: Kokkos Kernels' spmv, whose bits are not reproducible. It runs on
// the default instance of `space`, and waits as the rest of the baseline does.

#include "samesum/kokkos/sparse.hpp"

namespace samesum::detail {

/// sparse.cpp compiles it for each execution space that Kokkos has.
template <class Space, Real T>
std::shared_ptr<const PackedRows<T>> pack_for_blas(SparseEngine<T>& engine,
                                                   const SortedRows<T>& rows);

}  // namespace samesum::detail

namespace samesum::blas {

/// As samesum::SparseMatrix, copied into the types that Kokkos Kernels is compiled for.
template <Real T>
class SparseMatrix : public detail::Planned<detail::SparsePlan<T>> {
 public:
  template <class Space, detail::IsView Starts, detail::IsView Columns, detail::IsView Values>
  SparseMatrix(const Space& space, Index column_count, const Starts& row_starts,
               const Columns& column_indices, const Values& values)
      : SparseMatrix::Planned(
            {"samesum::blas::SparseMatrix", *detail::sparse_engine_for<T>(space),
             detail::as_csr<T, Space>(column_count, row_starts, column_indices, values),
             detail::pack_for_blas<Space, T>}) {}
};

inline namespace SAMESUM_TARGET {

template <class Space, Real T, detail::IsView X, detail::IsView Y>
void matvec(const Space& space, detail::ElementOf<Y> alpha, const SparseMatrix<T>& a, const X& x,
            detail::ElementOf<Y> beta, const Y& y) {
  a.plan().matvec("samesum::blas::matvec", *detail::sparse_engine_for<T>(space), naive,
                  detail::as_sparse_product<T, Space>(alpha, x, beta, y));
}

}  // namespace SAMESUM_TARGET
}  // namespace samesum::blas
