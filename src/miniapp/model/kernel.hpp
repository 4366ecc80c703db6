#pragma once
// What the program knows about each kernel: one row of a table. The call itself is in kernels/.

#include <algorithm>
#include <array>
#include <string_view>

namespace miniapp {

/// In the order of the table.
enum class Kernel { integrate, sum, dot, matvec, gemm, spmv, sum_along };

/// A number that a problem fixes.
enum class Extent {
  zero,
  one,
  batch,
  m,
  n,
  k,
  // Of a sparse matrix.
  entries,
  longest_row,
  // Of an array that is summed along an axis. The axes on either side of it count as one.
  before_axis,
  along_axis,
  after_axis,
};

/// The extents of an operand's or a result's three axes.
using Form = std::array<Extent, 3>;

/// What a kernel's rate counts.
enum class Work { points, bytes, flops };

/// What the ranks share among themselves, unless a batch has an item for each.
enum class Split { terms, rows_and_terms, blocks, sparse_rows, outputs };

struct KernelInfo {
  std::string_view name;
  Form a;
  Form b;
  Form result;
  Extent terms;  // the most in one output
  Work work;
  Split split;
  /// The deck's keys that it takes, besides those that are for every kernel.
  std::array<std::string_view, 8> keys;
  /// The key that makes a deck mean this kernel, and not the earlier one of the same name.
  std::string_view chosen_by{};

  [[nodiscard]] constexpr bool takes(std::string_view key) const {
    return std::ranges::find(keys, key) != keys.end();
  }
};

namespace kernel_table {

using enum Extent;
inline constexpr Form absent{one, zero, one};
inline constexpr Form scalar{one, one, one};

// clang-format off
inline constexpr KernelInfo rows[] = {
    {"integrate", absent, absent, scalar, n,
     Work::points, Split::terms, {"integrand", "interval", "integral"}},
    {"sum", {one, n, one}, absent, scalar, n,
     Work::bytes, Split::terms, {"a", "data", "rounds", "visit"}},
    {"dot", {one, n, one}, {one, n, one}, scalar, n,
     Work::bytes, Split::terms, {"a", "b", "data", "rounds", "visit"}},
    {"matvec", {batch, m, n}, {batch, n, one}, {batch, m, one}, n,
     Work::bytes, Split::rows_and_terms, {"a", "b", "data", "rounds", "visit", "batch", "m"}},
    {"gemm", {batch, m, k}, {batch, k, n}, {batch, m, n}, k,
     Work::flops, Split::blocks, {"a", "b", "data", "rounds", "visit", "batch", "m", "k"}},
    {"spmv", {one, entries, one}, {one, n, one}, {one, m, one}, longest_row,
     Work::flops, Split::sparse_rows, {"a", "b", "data", "rounds", "visit"}},
    {"sum", {before_axis, along_axis, after_axis}, absent, {before_axis, one, after_axis}, along_axis,
     Work::bytes, Split::outputs, {"a", "data", "rounds", "visit", "m", "axis"}, "axis"},
};
// clang-format on

}  // namespace kernel_table

constexpr const KernelInfo& info_of(Kernel kernel) {
  return kernel_table::rows[static_cast<int>(kernel)];
}
constexpr Kernel kernel_of(const KernelInfo& row) {
  return static_cast<Kernel>(&row - kernel_table::rows);
}

constexpr const Form& form_of(Kernel kernel, int operand) {
  return operand == 0 ? info_of(kernel).a : info_of(kernel).b;
}

constexpr int operands_of(Kernel kernel) {
  return info_of(kernel).a == kernel_table::absent   ? 0
         : info_of(kernel).b == kernel_table::absent ? 1
                                                     : 2;
}

/// The axis of a dense operand along which an output's terms lie.
constexpr int terms_axis(Kernel kernel, int operand) {
  return form_of(kernel, operand)[2] == info_of(kernel).terms ? 2 : 1;
}

constexpr bool has_products(Kernel kernel) { return operands_of(kernel) == 2; }
/// Dense ones, which have a layout and may come in a batch.
constexpr bool has_matrices(Kernel kernel) { return info_of(kernel).a[0] == Extent::batch; }
constexpr bool has_sparse_matrix(Kernel kernel) { return info_of(kernel).a[1] == Extent::entries; }
constexpr bool has_axis(Kernel kernel) { return info_of(kernel).terms == Extent::along_axis; }
/// Whether the library writes the result to a View, and does not return it.
constexpr bool writes_array(Kernel kernel) {
  return info_of(kernel).result != kernel_table::scalar;
}

}  // namespace miniapp
