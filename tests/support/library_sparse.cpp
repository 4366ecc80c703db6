#include "samesum/scatter.hpp"
#include "samesum/sparse.hpp"
#include "support/spaces.hpp"
#include "support/sparse.hpp"

#ifdef TEST_WITH_BLAS
#include "samesum/blas/sparse.hpp"
#endif
#ifdef TEST_WITH_MPI
#include "samesum/mpi/grid.hpp"
#include "samesum/mpi/sparse.hpp"
#endif
#if defined(TEST_WITH_BLAS) && defined(TEST_WITH_MPI)
#include "samesum/blas/sparse_mpi.hpp"
#endif

#ifdef TEST_WITH_BLAS
#include <KokkosSparse_CrsMatrix.hpp>
#endif

namespace test::library {
namespace {

/// A vector as elements of type T, `gap` apart, where a space can reach it.
template <class T, class Where>
class Spread {
 public:
  using Memory = typename samesum::detail::SpaceTraits<Where>::Execution::memory_space;

  template <class From>
  Spread(const std::vector<From>& values, Index gap)
      : gap_(gap), on_host_("spread", values.size() * gap) {
    for (std::size_t i = 0; i < values.size(); ++i) on_host_(i * gap) = static_cast<T>(values[i]);
    memory_ = Kokkos::create_mirror_view_and_copy(Memory(), on_host_);
    view = decltype(view)(memory_.data(), Kokkos::LayoutStride(values.size(), gap));
  }

  void copy_to(std::vector<T>& values) const {
    Kokkos::deep_copy(on_host_, memory_);
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = std::exchange(on_host_(i * gap_), 0);
    for (std::size_t i = 0; i < on_host_.size(); ++i) ASSERT_EQ(on_host_(i), 0) << "in a gap";
  }

  Kokkos::View<T*, Kokkos::LayoutStride, Memory> view;

 private:
  std::size_t gap_;
  Kokkos::View<T*, Kokkos::HostSpace> on_host_;
  Kokkos::View<T*, Memory> memory_;
};

template <class F>
auto with_index_type(Storage storage, const F& f) {
  return storage.is_narrow ? f(int{}) : f(std::size_t{});
}

/// The members of Kokkos Kernels' CrsMatrix that the library reads.
template <class Indices, class Values>
struct Crs {
  struct {
    Indices row_map;
    Indices entries;
  } graph;
  Values values;
  Index columns;

  [[nodiscard]] Index numCols() const { return columns; }  // NOLINT(readability-identifier-naming)
};

template <class Where, class A, class Vector, class T>
Index multiply(const Where& space, [[maybe_unused]] Target target, Mode mode, const A& a,
               const Vector& x, const Vector& y, Scaling<T> by, samesum::Workspace* workspace) {
#ifdef TEST_WITH_BLAS
  if constexpr (Kokkos::is_execution_space<Where>::value) {
    const auto& [starts, indices] = a.graph;
#ifdef TEST_WITH_MPI
    if (target.is_blas && target.grid != nullptr) {
      const samesum::blas::SparseMatrixOnRanks<T> mine(target.grid->all(), space, a.columns, starts,
                                                       indices, a.values);
      return samesum::blas::matvec(space, by.alpha, mine, x, by.beta, y), 0;
    }
#endif
    if (target.is_blas) {
      const samesum::blas::SparseMatrix<T> whole(space, a.columns, starts, indices, a.values);
      return samesum::blas::matvec(space, by.alpha, whole, x, by.beta, y), 0;
    }
  }
#endif
#ifdef TEST_WITH_MPI
  if (target.grid != nullptr) {
    const samesum::mpi::SparseMatrix mine(target.grid->all(), space, a.columns, a);
    return samesum::mpi::matvec(space, by.alpha, mine, x, by.beta, y, mode, workspace);
  }
#endif
  const samesum::SparseMatrix whole(space, a);
  return samesum::matvec(space, by.alpha, whole, x, by.beta, y, mode, workspace);
}

}  // namespace

template <class T>
Index SparseLibrary<T>::matvec(Target target, Mode mode, const Sparse<T>& a,
                               const std::vector<T>& x, std::vector<T>& y, Scaling<T> scaling,
                               Storage storage, samesum::Workspace* workspace) {
  return with_space(target, [&]<class Where>(const Where& space) {
    return with_index_type(storage, [&]<class I>(I) {
      const Spread<I, Where> starts(a.starts, storage.gap);
      const Spread<I, Where> indices(a.indices, storage.gap);
      const Spread<T, Where> values(a.values, storage.gap);
      const Spread<T, Where> in(x, storage.gap);
      const Spread<T, Where> out(y, storage.gap);
      const Crs<decltype(starts.view), decltype(values.view)> crs{
          {starts.view, indices.view}, values.view, a.columns};
      const Index fallbacks =
          multiply(space, target, mode, crs, in.view, out.view, scaling, workspace);
      out.copy_to(y);
      return fallbacks;
    });
  });
}

template <class T>
void SparseLibrary<T>::scatter_add(Target target, const std::vector<Index>& index,
                                   const std::vector<T>& values, std::vector<T>& out,
                                   Storage storage, samesum::Workspace* workspace) {
  with_space(target, [&]<class Where>(const Where& space) {
    with_index_type(storage, [&]<class I>(I) {
      const Spread<T, Where> sums(out, storage.gap);
      try {
        samesum::scatter_add(space, Spread<I, Where>(index, storage.gap).view,
                             Spread<T, Where>(values, storage.gap).view, sums.view, workspace);
      } catch (...) {
        sums.copy_to(out);
        throw;
      }
      sums.copy_to(out);
    });
  });
}

template struct SparseLibrary<float>;
template struct SparseLibrary<double>;

std::vector<double> crs_matrix_product([[maybe_unused]] const Sparse<double>& a,
                                       [[maybe_unused]] const std::vector<double>& x) {
  std::vector<double> y;
#ifdef TEST_WITH_BLAS
  using Matrix = KokkosSparse::CrsMatrix<double, Index, Host, void, Index>;
  Sparse<double> copy = a;
  const Matrix crs("a", a.rows(), a.columns, std::ssize(a.values),
                   Matrix::values_type(copy.values.data(), a.values.size()),
                   Matrix::row_map_type(copy.starts.data(), a.starts.size()),
                   Matrix::index_type(copy.indices.data(), a.indices.size()));
  y.resize(a.rows());
  samesum::matvec(Host(), samesum::SparseMatrix(Host(), crs), Spread<double, Host>(x, 1).view,
                  Kokkos::View<double*, Host>(y.data(), y.size()));
#endif
  return y;
}

}  // namespace test::library
