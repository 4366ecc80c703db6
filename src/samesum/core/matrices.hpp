#pragma once
// The operands and outputs of matvec and GEMM, whatever views they came from.

#include <string>

#include "samesum/range.hpp"

namespace samesum::detail {

/// A batch of matrices with any strides. A vector is a matrix of one column.
template <class T>
struct Matrices {
  T* data;
  Index rows;
  Index columns;
  Index row_stride;
  Index column_stride;
  Index batch = 1;
  Index batch_stride = 0;

  SAMESUM_INLINE T& operator()(Index i, Index j) const {
    return data[i * row_stride + j * column_stride];
  }
  [[nodiscard]] SAMESUM_INLINE Matrices items(Range range) const {
    return {data + range.first * batch_stride,
            rows,
            columns,
            row_stride,
            column_stride,
            range.count,
            batch_stride};
  }
  SAMESUM_INLINE Matrices operator[](Index item) const { return items({item, 1}); }
  [[nodiscard]] SAMESUM_INLINE Matrices transposed() const {
    return {data, columns, rows, column_stride, row_stride, batch, batch_stride};
  }
  [[nodiscard]] Matrices<const T> read_only() const {
    return {data, rows, columns, row_stride, column_stride, batch, batch_stride};
  }
  /// The part of the given rows and columns that exists.
  [[nodiscard]] SAMESUM_INLINE Matrices block(Range i, Range j) const {
    i = Range{0, rows}.slice(i.first, i.count);
    j = Range{0, columns}.slice(j.first, j.count);
    // A call that only measures may have no data.
    T* const corner =
        i.count == 0 || j.count == 0 || data == nullptr ? data : &(*this)(i.first, j.first);
    return {corner, i.count, j.count, row_stride, column_stride, batch, batch_stride};
  }
  [[nodiscard]] SAMESUM_INLINE Matrices with_rows(Range i) const { return block(i, {0, columns}); }
  [[nodiscard]] SAMESUM_INLINE Matrices with_columns(Range j) const { return block({0, rows}, j); }
  [[nodiscard]] SAMESUM_INLINE Index size() const { return batch * rows * columns; }
};

template <class T>
std::string shape_of(const Matrices<T>& m) {
  const std::string item = std::to_string(m.rows) + " x " + std::to_string(m.columns);
  return m.batch == 1 ? item : std::to_string(m.batch) + " of " + item;
}

/// Why the first columns of x and y have no dot product, or nothing.
template <class T>
std::string length_mismatch(const Matrices<T>& x, const Matrices<T>& y) {
  if (x.rows == y.rows) return {};
  return "x has " + std::to_string(x.rows) + " elements and y has " + std::to_string(y.rows);
}

/// Where sums go: c = fma(alpha, sum, beta * c), or alpha * sum if beta is zero.
template <Real T>
struct Output {
  Matrices<T> c;
  T alpha = 1;
  T beta = 0;
  bool is_reproducible = true;

  [[nodiscard]] SAMESUM_INLINE Output into(const Matrices<T>& part) const {
    return {part, alpha, beta, is_reproducible};
  }
};

/// The operands of c = alpha a b + beta c.
template <Real T>
struct MatrixProduct {
  Matrices<const T> a;
  Matrices<const T> b;
  Output<T> out;

  [[nodiscard]] MatrixProduct items(Range range) const {
    const auto items_of = [&](const auto& m) {
      return m.items({m.data == nullptr ? 0 : range.first, range.count});
    };
    return {items_of(a), items_of(b), out.into(items_of(out.c))};
  }
  [[nodiscard]] MatrixProduct with_rows(Range rows) const {
    return {a.with_rows(rows), b, out.into(out.c.with_rows(rows))};
  }
  [[nodiscard]] MatrixProduct block(Range rows, Range columns) const {
    return {a.with_rows(rows), b.with_columns(columns), out.into(out.c.block(rows, columns))};
  }
  /// Products commute, so this has the same bits.
  [[nodiscard]] MatrixProduct transposed() const {
    return {b.transposed(), a.transposed(), out.into(out.c.transposed())};
  }

  /// Why c cannot be the product a b, or nothing.
  [[nodiscard]] std::string mismatch() const {
    const Matrices<T>& c = out.c;
    if (a.columns == b.rows && a.rows == c.rows && b.columns == c.columns && a.batch == c.batch &&
        b.batch == c.batch) {
      return {};
    }
    return "cannot multiply " + shape_of(a) + " by " + shape_of(b) + " into " + shape_of(c);
  }
};

/// The place of one output.
struct Cell {
  int item;
  int row;
  int column;
};

/// Outputs that a first method left unwritten, listed in the engine's memory.
struct Cells {
  const Cell* list = nullptr;  // Null stands for every output.
  Index count = 0;

  [[nodiscard]] Cells slice(Index offset, Index limit) const {
    const Range part = Range{0, count}.slice(offset, limit);
    return {list == nullptr ? nullptr : list + part.first, part.count};
  }
};

/// Calls f(rows, columns) for each block of a grid of near-equal blocks within the limits.
template <class F>
void for_each_block(Index rows, Index columns, Index row_limit, Index column_limit, const F& f) {
  if (rows <= row_limit && columns <= column_limit) return f(Range{0, rows}, Range{0, columns});
  constexpr Index grain = 16;
  const Index down = ceil_div(rows, row_limit);
  const Index across = ceil_div(columns, column_limit);
  for (Index j = 0; j < across; ++j) {
    for (Index i = 0; i < down; ++i) {
      f(Range{0, rows}.share(i, down, row_limit % grain == 0 ? grain : 1),
        Range{0, columns}.share(j, across, column_limit % grain == 0 ? grain : 1));
    }
  }
}

}  // namespace samesum::detail
