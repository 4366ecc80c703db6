#include "samesum/blas/sparse.hpp"

#include <limits>
#include <optional>
#include <stdexcept>

#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv.hpp>

#include "samesum/core/output.hpp"
#include "samesum/driver/sparse_rows.hpp"

namespace samesum::detail {

template <Real T>
struct CopyStrided {
  Strided<const T> from;
  T* to;

  SAMESUM_INLINE void operator()(Index i) const { to[i] = from[i]; }
};

/// Updates the output of each row with its sum.
template <Real T>
struct WriteRowSums {
  const T* sums;
  const Index* outputs;  // If null, they are consecutive.
  Index first_output;
  Output<T> out;

  SAMESUM_INLINE void operator()(Index i) const {
    write(out, &out.c(outputs != nullptr ? outputs[i] : first_output + i, 0), sums[i]);
  }
};

/// Compressed rows in ints, which is the form that Kokkos Kernels hands to a vendor.
template <class Space, Real T>
class BlasRows final : public PackedRows<T> {
 public:
  BlasRows(SparseEngine<T>& engine, const SortedRows<T>& rows) {
    if (rows.entries.size() > std::numeric_limits<int>::max()) {
      throw std::invalid_argument("samesum::blas: BLAS cannot take " +
                                  std::to_string(rows.entries.size()) + " entries");
    }
    if (rows.rows() == 0) return;
    std::vector<int> columns;
    std::vector<T> values;
    columns.reserve(rows.entries.size());
    values.reserve(rows.entries.size());
    for (const auto& entry : rows.entries) {
      columns.push_back(static_cast<int>(entry.column));
      values.push_back(entry.value);
    }
    const std::size_t entries = values.size();
    const std::vector<int> starts(rows.starts.begin(), rows.starts.end());
    a_.emplace("samesum::blas", static_cast<int>(rows.rows()), static_cast<int>(rows.columns),
               static_cast<int>(entries),
               typename Matrix::values_type(kept_.keep(engine, std::move(values)), entries),
               typename Matrix::row_map_type(kept_.keep(engine, starts), starts.size()),
               typename Matrix::index_type(kept_.keep(engine, std::move(columns)), entries));
    first_output_ = rows.output_of(0);
    if (rows.output_of(rows.rows() - 1) - first_output_ >= rows.rows())
      outputs_ = kept_.keep(engine, rows.outputs);
  }

  /// Other strides than 1, and outputs with gaps, cost a copy.
  Index multiply(SparseEngine<T>& engine, Mode /*mode*/, Strided<const T> x,
                 const Output<T>& out) const override {
    if (!a_) return 0;
    const Index rows = a_->numRows();
    const Arena::Scope scope(engine.arena());
    engine.finish();
    if (x.stride != 1) {
      T* const copy = engine.arena().template take<T>(x.count);
      for_each(x.count, CopyStrided<T>{x, copy});
      x.data = copy;
    }
    const bool is_in_place = outputs_ == nullptr && out.c.row_stride == 1;
    T* const y = is_in_place ? &out.c(first_output_, 0) : engine.arena().template take<T>(rows);
    KokkosSparse::spmv("N", is_in_place ? out.alpha : 1, *a_, View<const T>(x.data, x.count),
                       is_in_place ? out.beta : 0, View<T>(y, rows));
    if (!is_in_place) for_each(rows, WriteRowSums<T>{y, outputs_, first_output_, out});
    Space().fence();
    return 0;
  }

 private:
  using Device = Kokkos::Device<Space, typename Space::memory_space>;
  using Matrix =
      KokkosSparse::CrsMatrix<const T, const int, Device, Kokkos::MemoryUnmanaged, const int>;
  template <class Element>
  using View = Kokkos::View<Element*, Kokkos::LayoutLeft, Device, Kokkos::MemoryUnmanaged>;

  template <class Kernel>
  static void for_each(Index count, const Kernel& kernel) {
    Kokkos::parallel_for("samesum::copy",
                         Kokkos::RangePolicy<Space, Kokkos::IndexType<Index>>(0, count), kernel);
  }

  KeptArrays kept_;
  std::optional<Matrix> a_;  // None if there are no rows.
  const Index* outputs_ = nullptr;
  Index first_output_ = 0;
};

template <class Space, Real T>
std::shared_ptr<const PackedRows<T>> pack_for_blas(SparseEngine<T>& engine,
                                                   const SortedRows<T>& rows) {
  return std::make_shared<BlasRows<Space, T>>(engine, rows);
}

#define SAMESUM_COMPILE_FOR(Space)                                         \
  template std::shared_ptr<const PackedRows<float>> pack_for_blas<Space>(  \
      SparseEngine<float>&, const SortedRows<float>&);                     \
  template std::shared_ptr<const PackedRows<double>> pack_for_blas<Space>( \
      SparseEngine<double>&, const SortedRows<double>&);
#include "samesum/blas/each_space.hpp"

}  // namespace samesum::detail
