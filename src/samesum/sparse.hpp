#pragma once
// Sparse matvec. docs/sparse.md is its manual.

#include "samesum/kokkos/sparse.hpp"

namespace samesum {

/// A copy of a sparse matrix, checked and packed for one execution space. It serves every mode.
/// Copies of this object share the entries. Destroy them before Kokkos::finalize.
template <Real T>
class SparseMatrix : public detail::Planned<detail::SparsePlan<T>> {
 public:
  /// From compressed sparse rows, counted from 0 in any integer types: row i has the entries from
  /// row_starts(i) up to row_starts(i + 1). They may be in any order, and a column may repeat.
  template <class Space, detail::IsView Starts, detail::IsView Columns, detail::IsView Values>
  SparseMatrix(const Space& space, Index column_count, const Starts& row_starts,
               const Columns& column_indices, const Values& values)
      : SparseMatrix::Planned(
            {"samesum::SparseMatrix", *detail::sparse_engine_for<T>(space),
             detail::as_csr<T, Space>(column_count, row_starts, column_indices, values)}) {}

  /// From Kokkos Kernels' CrsMatrix.
  template <class Space, detail::IsCrsMatrix A>
  SparseMatrix(const Space& space, const A& a)
      : SparseMatrix(space, a.numCols(), a.graph.row_map, a.graph.entries, a.values) {}
};

template <class Space, class Starts, class Columns, class Values>
SparseMatrix(const Space&, Index, const Starts&, const Columns&, const Values&)
    -> SparseMatrix<detail::ElementOf<Values>>;
template <class Space, class A>
SparseMatrix(const Space&, const A&) -> SparseMatrix<detail::ElementOf<decltype(A::values)>>;

inline namespace SAMESUM_TARGET {

/// y = alpha A x + beta y, with alpha and beta as for a dense matrix. y must not overlap x. Waits
/// for the result, and returns how many outputs needed the exact fallback.
template <class Space, Real T, detail::IsView X, detail::IsView Y>
Index matvec(const Space& space, detail::ElementOf<Y> alpha, const SparseMatrix<T>& a, const X& x,
             detail::ElementOf<Y> beta, const Y& y, Mode mode = exact,
             Workspace* workspace = nullptr) {
  return a.plan().matvec("samesum::matvec", *detail::sparse_engine_for<T>(space, workspace), mode,
                         detail::as_sparse_product<T, Space>(alpha, x, beta, y));
}

/// y = A x.
template <class Space, Real T, detail::IsView X, detail::IsView Y>
Index matvec(const Space& space, const SparseMatrix<T>& a, const X& x, const Y& y,
             Mode mode = exact, Workspace* workspace = nullptr) {
  return samesum::matvec(space, 1, a, x, 0, y, mode, workspace);
}

}  // namespace SAMESUM_TARGET
}  // namespace samesum
