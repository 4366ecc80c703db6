#pragma once
// From Views and execution spaces to the operands and engines of sparse matvec and scatter-add.

#include "samesum/driver/sparse.hpp"
#include "samesum/kokkos/views.hpp"

namespace samesum::detail {

template <Real T, class Space>
std::unique_ptr<SparseEngine<T>> device_sparse_engine(const Teams<Space>& teams,
                                                      Workspace* workspace);

/// Kokkos Kernels' CrsMatrix, or anything with the same members.
template <class A>
concept IsCrsMatrix = requires(const A& a) {
  a.graph.row_map;
  a.graph.entries;
  a.values;
  a.numCols();
};

inline namespace SAMESUM_TARGET {

/// `space` must outlive the engine.
template <Real T, class Space>
std::unique_ptr<SparseEngine<T>> sparse_engine_for(const Space& space,
                                                   Workspace* workspace = nullptr) {
  if constexpr (SpaceTraits<Space>::uses_teams) {
    return device_sparse_engine<T>(TeamsOf<Space>{space}, workspace);
  } else {
    return host_sparse_engine<T>(workers_of(space), workspace);
  }
}

template <class T, class Space, class View>
Strided<T> as_strided(const View& view) {
  static_assert(rank_of<View> == 1, "this operation takes views of rank 1");
  const Matrices<T> column = as_matrices<T, 1, Space>(view);
  return {column.data, column.rows, column.row_stride};
}

template <class Space, class View>
Indices as_indices(const View& view) {
  static_assert(rank_of<View> == 1 && std::is_integral_v<ElementOf<View>>,
                "indices must be a view of integers, of rank 1");
  require_reach<Space, typename View::memory_space>();
  return Indices::of<ElementOf<View>>(view.data(), static_cast<Index>(view.extent(0)), 0,
                                      static_cast<Index>(view.stride(0)));
}

template <Real T, class Space, class Starts, class Columns, class Values>
Csr<T> as_csr(Index columns, const Starts& row_starts, const Columns& column_indices,
              const Values& values) {
  return {columns, as_indices<Space>(row_starts), as_indices<Space>(column_indices),
          as_strided<const T, Space>(values)};
}

template <Real T, class Space, class X, class Y>
SparseProduct<T> as_sparse_product(T alpha, const X& x, T beta, const Y& y) {
  return {alpha, as_strided<const T, Space>(x), beta, as_strided<T, Space>(y)};
}

}  // namespace SAMESUM_TARGET

/// What the public classes of sparse matrices share.
template <class Plan>
class Planned {
 public:
  // Across ranks, these three are of this rank's part.
  [[nodiscard]] Index rows() const { return plan_.shape().rows; }
  /// The length of x.
  [[nodiscard]] Index columns() const { return plan_.shape().columns; }
  [[nodiscard]] Index entries() const { return plan_.shape().entries; }

  [[nodiscard]] const Plan& plan() const { return plan_; }

 protected:
  explicit Planned(Plan plan) : plan_(std::move(plan)) {}

 private:
  Plan plan_;
};

}  // namespace samesum::detail
