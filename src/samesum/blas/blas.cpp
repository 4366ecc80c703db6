#include "samesum/blas/blas.hpp"

#include <limits>
#include <stdexcept>
#include <vector>

#include <KokkosBlas1_dot.hpp>
#include <KokkosBlas2_gemv.hpp>
#include <KokkosBlas3_gemm.hpp>

#if defined(SAMESUM_KOKKOS_3) && defined(KOKKOSKERNELS_ENABLE_TPL_BLAS)
#include <KokkosBlas_Host_tpl.hpp>
#endif

#include "samesum/driver/panels.hpp"

namespace samesum::detail {
namespace {

/// A matrix as BLAS wants it: dense and column-major, perhaps after transposing. Every version of
/// Kokkos Kernels hands that form to the vendor. Other strides cost a copy.
template <class Space, class T>
class BlasMatrix {
 public:
  using Value = std::remove_const_t<T>;

  BlasMatrix(Engine<Value>& engine, const Matrices<T>& given, bool is_read)
      : engine_(engine), given_(given), dense_(given) {
    if (given.rows > std::numeric_limits<int>::max() ||
        given.columns > std::numeric_limits<int>::max()) {
      throw std::invalid_argument("samesum::blas: BLAS cannot take " + shape_of(given));
    }
    if (is_column_major(given) || is_column_major(given.transposed())) return;
    const Matrices<Value> copy =
        dense_like(given, engine.arena().template take<Value>(given.size()));
    if (is_read) engine.copy(given.read_only(), copy);
    dense_ = {copy.data, copy.rows, copy.columns, copy.row_stride, copy.column_stride};
  }

  [[nodiscard]] bool is_transposed() const { return !is_column_major(dense_); }
  [[nodiscard]] const char* operation(bool flip = false) const {
    return is_transposed() != flip ? "T" : "N";
  }

  [[nodiscard]] auto matrix() const {
    const Matrices<T> stored = is_transposed() ? dense_.transposed() : dense_;
    return View<T**>(stored.data, stored.rows, stored.columns);
  }
  [[nodiscard]] auto vector() const { return View<T*>(dense_.data, dense_.rows); }

  void write_back() const {
    if (dense_.data != given_.data) engine_.copy(dense_.read_only(), given_);
  }

 private:
  template <class Data>
  using View =
      Kokkos::View<Data, Kokkos::LayoutLeft, Kokkos::Device<Space, typename Space::memory_space>,
                   Kokkos::MemoryUnmanaged>;

  static bool is_column_major(const Matrices<T>& m) {
    return (m.row_stride == 1 || m.rows == 1) && (m.column_stride == m.rows || m.columns == 1);
  }

  static Matrices<Value> dense_like(const Matrices<T>& m, Value* data) {
    if (m.column_stride < m.row_stride) return {data, m.rows, m.columns, m.columns, 1};
    return {data, m.rows, m.columns, 1, m.rows};
  }

  Engine<Value>& engine_;
  Matrices<T> given_;
  Matrices<T> dense_;
};

/// `Rank` is 1 for matvec and 2 for GEMM. Kokkos Kernels runs on the default instance, so each
/// instance waits for the other.
template <int Rank, class Space, Real T>
void multiply(Engine<T>& engine, const MatrixProduct<T>& product) {
  const T alpha = product.out.alpha;
  const T beta = product.out.beta;
  for (Index item = 0; item < product.a.batch && product.out.c.size() > 0; ++item) {
    const Arena::Scope scope(engine.arena());
    const BlasMatrix<Space, const T> a(engine, product.a[item], true);
    const BlasMatrix<Space, const T> b(engine, product.b[item], true);
    const BlasMatrix<Space, T> c(engine, product.out.c[item], beta != 0);
    engine.finish();
    // Kokkos Kernels' own kernels multiply a stale NaN by beta = 0.
    if (beta == 0) Kokkos::deep_copy(Space(), c.matrix(), T{0});
    if constexpr (Rank == 1) {
      KokkosBlas::gemv(a.operation(), alpha, a.matrix(), b.vector(), beta, c.vector());
    } else if (c.is_transposed()) {
      KokkosBlas::gemm(b.operation(true), a.operation(true), alpha, b.matrix(), a.matrix(), beta,
                       c.matrix());
    } else {
      KokkosBlas::gemm(a.operation(), b.operation(), alpha, a.matrix(), b.matrix(), beta,
                       c.matrix());
    }
    Space().fence();
    c.write_back();
    engine.finish();
  }
}

/// Kokkos Kernels 3 calls no BLAS for a dot product on a CPU, and adds floats in f64 everywhere. So
/// there, a CPU's BLAS is called directly, and a GPU's floats are one column of a matvec.
template <class Space, Real T>
T dot_of_part(Engine<T>& engine, const Matrices<const T>& x, const Matrices<const T>& y) {
  const Arena::Scope scope(engine.arena());
  const BlasMatrix<Space, const T> left(engine, x, true);
  const BlasMatrix<Space, const T> right(engine, y, true);
  engine.finish();
#ifdef SAMESUM_KOKKOS_3
#ifdef KOKKOSKERNELS_ENABLE_TPL_BLAS
  if constexpr (runs_on_host<Space>) {
    return KokkosBlas::Impl::HostBlas<T>::dot(static_cast<int>(x.rows), left.vector().data(), 1,
                                              right.vector().data(), 1);
  }
#endif
  if constexpr (!runs_on_host<Space> && std::is_same_v<T, float>) {
    const BlasMatrix<Space, T> product(engine, {engine.arena().template take<T>(1), 1, 1, 1, 1},
                                       false);
    Kokkos::deep_copy(Space(), product.vector(), T{0});
    KokkosBlas::gemv("T", T{1}, left.matrix(), right.vector(), T{0}, product.vector());
    Space().fence();
    T sum = 0;
    engine.download(product.vector().data(), &sum, 1);
    return sum;
  }
#endif
  return KokkosBlas::dot(left.vector(), right.vector());
}

}  // namespace

template <class Space, Real T>
T Blas<Space, T>::dot(const Space& space, const Peers& peers, const Matrices<const T>& x,
                      const Matrices<const T>& y) {
  const std::string mismatch = length_mismatch(x, y);
  const auto engine = engine_for<T>(space);
  constexpr Index most = Index{1} << 30;  // BLAS counts in ints.
  // The count of mistakes travels with the sum, so that the baseline takes one collective.
  T sums[] = {0, mismatch.empty() ? T{0} : T{1}};
  for (Index done = 0; done < x.rows && mismatch.empty(); done += most)
    sums[0] += dot_of_part<Space>(*engine, x.with_rows({done, most}), y.with_rows({done, most}));
  peers.add(sums);
  if (sums[1] != 0) peers.agree({"samesum::blas::dot", mismatch});
  return sums[0];
}

template <class Space, Real T>
void Blas<Space, T>::matvec(const Space& space, const Peers& peers, MatrixProduct<T> product) {
  const auto engine = engine_for<T>(space);
  const Driver<T> driver{"samesum::blas::matvec", *engine, Mode::naive};
  const Matrices<T>& y = product.out.c;
  peers.agree(Agreement{driver.function, product.mismatch(), {y.rows}, "the number of rows"});
  product.out.is_reproducible = false;
  if (peers.rank() > 0) product.out.beta = 0;
  if (!driver.write_if_trivial(product.out, product.a.columns))
    multiply<1, Space>(*engine, product);
  if (peers.size() == 1) return;

  const Arena::Scope scope(engine->arena());
  const Matrices<T> dense{engine->arena().template take<T>(y.rows), y.rows, 1, 1, 1};
  std::vector<T> sums(static_cast<std::size_t>(y.rows));
  engine->copy(y.read_only(), dense);
  engine->download(dense.data, sums.data(), y.rows);
  peers.add(sums);
  engine->upload(sums.data(), dense.data, y.rows);
  engine->copy(dense.read_only(), y);
  engine->finish();
}

template <class Space, Real T>
void Blas<Space, T>::gemm(const Space& space, const PeerGrid& grid, MatrixProduct<T> product) {
  const auto engine = engine_for<T>(space);
  const Driver<T> driver{"samesum::blas::gemm", *engine, Mode::naive};
  const Index depth = driver.check_gemm(grid, product).k;
  product.out.is_reproducible = false;
  if (depth == 0 || product.out.alpha == 0) {
    static_cast<void>(driver.write_if_trivial(product.out, depth));
    return;
  }
  constexpr Index panel_depth = 256;
  const Arena::Scope scope(engine->arena());
  Panels<T>(*engine, grid, product, depth, panel_depth)
      .for_each(depth, [&](const PanelPair<T>& panel, Range) {
        multiply<2, Space>(*engine, MatrixProduct<T>{panel.a, panel.b, product.out});
        product.out.beta = 1;
      });
}

#define SAMESUM_COMPILE_FOR(Space)    \
  template struct Blas<Space, float>; \
  template struct Blas<Space, double>;
#include "samesum/blas/each_space.hpp"

}  // namespace samesum::detail
