#pragma once
// Sparse matvec with a matrix's rows split among ranks. docs/sparse.md is its manual.

#include "samesum/mpi/sparse_plan.hpp"
#include "samesum/sparse.hpp"

namespace samesum::mpi {

/// This rank's rows of a sparse matrix, and the plan for fetching the elements of x that they need.
/// Making one is collective. The communicator must outlive it.
template <Real T>
class SparseMatrix : public detail::Planned<detail::SparsePlanOnRanks<T>> {
 public:
  /// As samesum::SparseMatrix, with global column indices. The ranks hold consecutive pieces of x,
  /// and this one's has `x_count` elements. A rank may have no rows, or no piece.
  template <class Space, detail::IsView Starts, detail::IsView Columns, detail::IsView Values>
  SparseMatrix(MPI_Comm comm, const Space& space, Index x_count, const Starts& row_starts,
               const Columns& column_indices, const Values& values)
      : SparseMatrix::Planned(
            {"samesum::mpi::SparseMatrix", comm, *detail::sparse_engine_for<T>(space),
             detail::as_csr<T, Space>(x_count, row_starts, column_indices, values)}) {}

  template <class Space, detail::IsCrsMatrix A>
  SparseMatrix(MPI_Comm comm, const Space& space, Index x_count, const A& a)
      : SparseMatrix(comm, space, x_count, a.graph.row_map, a.graph.entries, a.values) {}
};

template <class Space, class Starts, class Columns, class Values>
SparseMatrix(MPI_Comm, const Space&, Index, const Starts&, const Columns&, const Values&)
    -> SparseMatrix<detail::ElementOf<Values>>;
template <class Space, class A>
SparseMatrix(MPI_Comm, const Space&, Index, const A&)
    -> SparseMatrix<detail::ElementOf<decltype(A::values)>>;

inline namespace SAMESUM_TARGET {

/// y = alpha A x + beta y, with the bits of samesum::matvec on the whole. It is collective over the
/// matrix's communicator. Each rank passes its piece of x, and the elements of y for its rows.
/// Returns how many of those needed the exact fallback.
template <class Space, Real T, detail::IsView X, detail::IsView Y>
Index matvec(const Space& space, detail::ElementOf<Y> alpha, const SparseMatrix<T>& a, const X& x,
             detail::ElementOf<Y> beta, const Y& y, Mode mode = exact,
             Workspace* workspace = nullptr) {
  return a.plan().matvec("samesum::mpi::matvec", *detail::sparse_engine_for<T>(space, workspace),
                         mode, detail::as_sparse_product<T, Space>(alpha, x, beta, y));
}

/// y = A x.
template <class Space, Real T, detail::IsView X, detail::IsView Y>
Index matvec(const Space& space, const SparseMatrix<T>& a, const X& x, const Y& y,
             Mode mode = exact, Workspace* workspace = nullptr) {
  return mpi::matvec(space, 1, a, x, 0, y, mode, workspace);
}

}  // namespace SAMESUM_TARGET
}  // namespace samesum::mpi
