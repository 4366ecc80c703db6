#pragma once
// Sparse matrices as test data, their products by the oracles, and the library's calls on them.

#include <stdexcept>

#include "support/library.hpp"

namespace test::library {

template <class T>
struct Sparse {
  Index columns = 0;
  std::vector<Index> starts{0};
  std::vector<Index> indices{};
  std::vector<T> values{};

  [[nodiscard]] Index rows() const { return std::ssize(starts) - 1; }
  void add(Index column, T value) {
    indices.push_back(column);
    values.push_back(value);
  }
  void end_row() { starts.push_back(std::ssize(values)); }

  /// The terms of a row, in the order of docs/order.md.
  [[nodiscard]] Terms<T> terms(Index row, const std::vector<T>& x) const {
    std::vector<std::pair<Index, T>> entries;
    for (Index e = starts[row]; e < starts[row + 1]; ++e)
      entries.emplace_back(indices[e], values[e]);
    std::sort(entries.begin(), entries.end());
    Terms<T> sorted;
    for (const auto& [column, value] : entries) {
      sorted.a.push_back(value);
      sorted.b.push_back(x[column]);
    }
    return sorted;
  }

  [[nodiscard]] std::vector<T> expected(Mode mode, const std::vector<T>& x) const {
    std::vector<T> y;
    for (Index row = 0; row < rows(); ++row)
      y.push_back(oracle::expected_sum(mode, terms(row, x), Kernel::gemm));
    return y;
  }
};

enum class Rows { banded, even, uneven, mixed };
inline constexpr Rows all_rows[] = {Rows::banded, Rows::even, Rows::uneven, Rows::mixed};

/// Rows are unsorted and repeat columns. Bands have holes, and uneven rows may be empty or long.
/// `entry` draws a value.
template <class T, class Entry>
Sparse<T> random_sparse(Random& random, Rows kind, Index rows, Index columns, const Entry& entry) {
  Sparse<T> a{columns};
  for (Index row = 0; row < rows; ++row, a.end_row()) {
    const Rows here = kind == Rows::mixed ? all_rows[row / 40 % 3] : kind;
    if (here == Rows::banded) {
      for (const Index offset : {17, 0, -1, 1, 0, -17, 5}) {
        if (row + offset >= 0 && row + offset < columns && between(random, 0, 15) != 0)
          a.add(row + offset, entry());
      }
      continue;
    }
    const Index count = here == Rows::even ? between(random, 11, 12)
                                           : between(random, 0, Index{1} << between(random, 0, 8));
    for (Index e = 0; e < count; ++e) a.add(between(random, 0, columns - 1), entry());
  }
  return a;
}

template <class T>
Sparse<T> normal_sparse(Random& random, Rows kind, Index rows, Index columns) {
  return random_sparse<T>(random, kind, rows, columns,
                          [&] { return random_values<T>(random, 1, -3, 3)[0]; });
}

/// How a call's arrays lie in memory.
struct Storage {
  /// The distance between elements.
  Index gap = 1;
  /// Indices are int and not std::size_t.
  bool is_narrow = true;
};

template <class T>
struct SparseLibrary {
  /// Updates y, and returns how many outputs fell back. Across ranks, `a.columns` is the length of
  /// this rank's piece of x.
  static Index matvec(Target target, Mode mode, const Sparse<T>& a, const std::vector<T>& x,
                      std::vector<T>& y, Scaling<T> scaling = {}, Storage storage = {},
                      samesum::Workspace* workspace = nullptr);
  static void scatter_add(Target target, const std::vector<Index>& index,
                          const std::vector<T>& values, std::vector<T>& out, Storage storage = {},
                          samesum::Workspace* workspace = nullptr);
};

/// The exact product, by way of Kokkos Kernels' own matrix. It is empty if that is not built in.
std::vector<double> crs_matrix_product(const Sparse<double>& a, const std::vector<double>& x);

template <class T>
std::vector<T> sparse_product(Target target, Mode mode, const Sparse<T>& a, const std::vector<T>& x,
                              Storage storage = {}) {
  std::vector<T> y(a.rows(), std::numeric_limits<T>::quiet_NaN());
  SparseLibrary<T>::matvec(target, mode, a, x, y, {}, storage);
  return y;
}

/// The message of the std::invalid_argument that f throws.
template <class F>
std::string refusal_of(const F& f) {
  try {
    f();
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
  return "nothing was thrown";
}

}  // namespace test::library
