// Checks the arguments of sparse matvec and scatter-add, and hands them to an engine.

#include "samesum/driver/sparse.hpp"

#include <algorithm>
#include <limits>

#include "samesum/core/environment.hpp"
#include "samesum/core/pack.hpp"
#include "samesum/driver/peers.hpp"
#include "samesum/driver/sparse_rows.hpp"

namespace samesum::detail {
namespace {

using std::to_string;

/// Arrays of an engine's that the host can read for as long as this lives.
template <Real T>
class HostCopies {
 public:
  explicit HostCopies(SparseEngine<T>& engine) : engine_(engine) {}

  Indices of(Indices indices) {
    indices.data = bytes_of(indices.data, indices.count, indices.stride, indices.bytes);
    return indices;
  }
  Strided<const T> of(Strided<const T> values) {
    values.data =
        static_cast<const T*>(bytes_of(values.data, values.count, values.stride, sizeof(T)));
    return values;
  }

 private:
  /// On a device the arrays are Views, whose strides are not negative.
  const void* bytes_of(const void* data, Index count, Index stride, Index each) {
    if (engine_.place() == engine_.on_host || count == 0) return data;
    const Index bytes = ((count - 1) * stride + 1) * each;
    void* const copy = copies_.emplace_back(static_cast<std::size_t>(bytes)).data();
    engine_.download(data, copy, bytes);
    return copy;
  }

  SparseEngine<T>& engine_;
  std::vector<std::vector<std::byte>> copies_;
};

/// A number as the caller wrote it.
std::string text_of(const Indices& indices, Index i) {
  const std::uint64_t bits = indices.bits_of(i);
  return indices.is_signed ? to_string(static_cast<Index>(bits)) : to_string(bits);
}

std::string there_are(Index count, const char* things, Index base) {
  return ", and there are " + to_string(count) + " " + things + ", counted from " + to_string(base);
}

std::string complaint_of_starts(const Indices& starts, Index entries) {
  for (Index i = 0; i < starts.count; ++i) {
    const bool falls = i > 0 && starts[i] < starts[i - 1];
    if (!falls && starts[i] >= 0 && starts[i] <= entries) continue;
    return "row start " + to_string(i + starts.base) + " is " + text_of(starts, i) +
           (falls ? ", which is less than the one before"
                  : there_are(entries, "entries", starts.base));
  }
  return {};
}

/// Values are compared by their bits, so that NaN has a place too.
template <Real T>
Bits<T> rank_of_value(T value) {
  const auto bits = bit_cast<Bits<T>>(value);
  return bits < 0 ? bits ^ std::numeric_limits<Bits<T>>::max() : bits;
}

}  // namespace

std::string size_complaint(Index count, const char* things) {
  if (count >= 0 && count <= most_rows_or_columns) return {};
  return "one process can hold 0 to " + to_string(most_rows_or_columns) + " " + things + ", not " +
         to_string(count);
}

template <Real T>
std::string sort_rows(SparseEngine<T>& engine, const Csr<T>& a, SortedRows<T>& rows) {
  using Entry = typename SortedRows<T>::Entry;
  if (a.column_indices.count != a.values.count) {
    return "there are " + to_string(a.column_indices.count) + " column indices and " +
           to_string(a.values.count) + " values";
  }
  const Index count = larger<Index>(a.row_starts.count - 1, 0);
  if (std::string why = size_complaint(count, "rows"); !why.empty()) return why;
  HostCopies<T> copies(engine);
  const Indices starts = copies.of(a.row_starts);
  if (std::string why = complaint_of_starts(starts, a.values.count); !why.empty()) return why;
  const Indices columns = copies.of(a.column_indices);
  const Strided<const T> values = copies.of(a.values);

  rows.columns = a.columns;
  if (count == 0) return {};
  rows.starts.reserve(static_cast<std::size_t>(count + 1));
  rows.entries.reserve(static_cast<std::size_t>(starts[count] - starts[0]));
  const auto comes_first = [](const Entry& left, const Entry& right) {
    return left.column != right.column ? left.column < right.column
                                       : rank_of_value(left.value) < rank_of_value(right.value);
  };
  for (Index i = 0; i < count; ++i) {
    for (Index e = starts[i], end = starts[i + 1]; e < end; ++e) {
      const Index column = columns[e];
      if (column < 0 || column >= a.columns) {
        return "row " + to_string(i + columns.base) + " has an entry in column " +
               text_of(columns, e) + there_are(a.columns, "columns", columns.base);
      }
      rows.entries.push_back({column, values[e]});
    }
    const auto first = rows.entries.begin() + rows.starts.back();
    if (!std::is_sorted(first, rows.entries.end(), comes_first))
      std::sort(first, rows.entries.end(), comes_first);
    rows.starts.push_back(std::ssize(rows.entries));
  }
  return {};
}

template <Real T>
std::string product_complaint(const SparseShape& shape, SparseEngine<T>& engine,
                              const SparseProduct<T>& product) {
  if (shape.place != engine.place()) return "the matrix was made for another execution space";
  if (product.x.data == product.y.data && shape.rows > 0 && shape.columns > 0 &&
      !engine.workspace().is_measuring())
    return "x and y must be different arrays";
  if (product.x.count == shape.columns && product.y.count == shape.rows) return {};
  return "the matrix takes an x of " + to_string(shape.columns) + " elements and a y of " +
         to_string(shape.rows) + ", not " + to_string(product.x.count) + " and " +
         to_string(product.y.count);
}

template <Real T>
SparsePlan<T>::SparsePlan(const char* function, SparseEngine<T>& engine, const Csr<T>& a,
                          PackRows<T> pack) {
  const DefaultEnvironment environment;
  alone.agree({function, size_complaint(a.columns, "columns")});
  SortedRows<T> rows;
  alone.agree({function, sort_rows(engine, a, rows)});
  shape_ = {rows.rows(), rows.columns, std::ssize(rows.entries), engine.place()};
  rows_ = pack(engine, rows);
}

template <Real T>
Index SparsePlan<T>::matvec(const char* function, SparseEngine<T>& engine, Mode mode,
                            const SparseProduct<T>& product) const {
  alone.agree({function, product_complaint(shape_, engine, product)});
  return in_default_environment([&] {
    const Output<T> out = output_of(product, mode);
    if (write_if_trivial(engine, out)) return Index{0};
    const Index fallbacks = rows_->multiply(engine, mode, product.x, out);
    engine.finish();
    return fallbacks;
  });
}

template <Real T>
void scatter_add(const char* function, SparseEngine<T>& engine, const Scatter<T>& scatter) {
  const Indices& index = scatter.index;
  if (index.count != scatter.values.count) {
    alone.agree({function, "there are " + to_string(index.count) + " indices and " +
                               to_string(scatter.values.count) + " values"});
  }
  if (engine.workspace().is_measuring())
    alone.agree({function, "its memory depends on the indices, so a workspace cannot measure it"});
  if (index.count == 0) return;
  if (scatter.values.data == scatter.out.data && scatter.out.count > 0)
    alone.agree({function, "the values and the output must be different arrays"});
  const Index done = in_default_environment([&] { return engine.scatter_add(scatter); });
  engine.finish();
  if (done == index.count) return;
  Indices bad = index;
  bad.data = static_cast<const std::byte*>(index.data) + done * index.stride * index.bytes;
  bad.count = 1;
  alone.agree({function, "term " + to_string(done + index.base) + " has the index " +
                             text_of(HostCopies<T>(engine).of(bad), 0) +
                             there_are(scatter.out.count, "outputs", index.base)});
}

template <Real T>
std::unique_ptr<SparseEngine<T>> host_sparse_engine(const Workers& workers, Workspace* workspace) {
  return with_cpu_target(
      [&](auto target) { return sparse_engine_of<T, target>(workers, workspace); });
}

template class SparsePlan<float>;
template class SparsePlan<double>;
template std::string sort_rows(SparseEngine<float>&, const Csr<float>&, SortedRows<float>&);
template std::string sort_rows(SparseEngine<double>&, const Csr<double>&, SortedRows<double>&);
template std::string product_complaint(const SparseShape&, SparseEngine<float>&,
                                       const SparseProduct<float>&);
template std::string product_complaint(const SparseShape&, SparseEngine<double>&,
                                       const SparseProduct<double>&);
template void scatter_add(const char*, SparseEngine<float>&, const Scatter<float>&);
template void scatter_add(const char*, SparseEngine<double>&, const Scatter<double>&);
template std::unique_ptr<SparseEngine<float>> host_sparse_engine(const Workers&, Workspace*);
template std::unique_ptr<SparseEngine<double>> host_sparse_engine(const Workers&, Workspace*);

}  // namespace samesum::detail
