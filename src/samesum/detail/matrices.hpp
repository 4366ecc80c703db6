#pragma once
// The operands and outputs of matvec and GEMM, whatever views they came from.

#include <stdexcept>
#include <string>

#include "samesum/detail/engine.hpp"
#include "samesum/modes.hpp"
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
    T* const corner = i.count == 0 || j.count == 0 ? data : &(*this)(i.first, j.first);
    return {corner, i.count, j.count, row_stride, column_stride, batch, batch_stride};
  }
  [[nodiscard]] SAMESUM_INLINE Matrices with_rows(Range i) const { return block(i, {0, columns}); }
  [[nodiscard]] SAMESUM_INLINE Matrices with_columns(Range j) const { return block({0, rows}, j); }
  [[nodiscard]] SAMESUM_INLINE Index size() const { return batch * rows * columns; }
};

/// A view of `Rank` axes, or of those behind a leading batch axis.
template <class T, int Rank, class View>
Matrices<T> as_matrices(const View& view) {
  constexpr int lead = rank_of<View> - Rank;
  static_assert(lead == 0 || lead == 1, "a view has the wrong rank for this operation");
  const auto stride = [&](int axis) { return static_cast<Index>(view.stride(axis)); };
  Matrices<T> matrices{view.data(), extent_of(view, lead), 1, stride(lead), 1};
  if constexpr (Rank == 2) {
    matrices.columns = extent_of(view, lead + 1);
    matrices.column_stride = stride(lead + 1);
  }
  if constexpr (lead == 1) {
    matrices.batch = extent_of(view);
    matrices.batch_stride = stride(0);
  }
  return matrices;
}

/// One output that the exact fallback must compute.
struct Cell {
  int item;
  int row;
  int column;
};

/// Where sums go: c = fma(alpha, sum, beta * c), or alpha * sum if beta is zero.
template <SumMode Mode, Real T>
struct Output {
  Matrices<T> c;
  T alpha;
  T beta;

  [[nodiscard]] SAMESUM_INLINE Output into(const Matrices<T>& part) const {
    return {part, alpha, beta};
  }

  /// The new value of an output. `read_old` is not called if beta is zero.
  SAMESUM_CALLS_HOST_OR_DEVICE
  template <class V, class Read>
  SAMESUM_INLINE V updated(V sum, const Read& read_old) const {
    const V scale = broadcast<V>(alpha);
    return canonical<Mode>(beta == 0 ? multiply(scale, sum)
                                     : detail::fma(scale, sum, broadcast<V>(beta) * read_old()));
  }

  /// Updates width<V> elements that are adjacent in memory.
  template <class V>
  SAMESUM_INLINE void write(T* at, V sum) const {
    store(at, updated(sum, [at] { return load<V>(at); }));
  }

  /// Whether a rounded sum may be written. If not, the exact sum replaces it.
  template <class V>
  SAMESUM_INLINE static bool accepts(V sum) {
    return !is_reproducible<Mode> || all_finite(sum);
  }
};

template <class T>
std::string shape_of(const Matrices<T>& m) {
  const std::string item = std::to_string(m.rows) + " x " + std::to_string(m.columns);
  return m.batch == 1 ? item : std::to_string(m.batch) + " of " + item;
}

/// Why c cannot be the product a b, or nothing.
template <class T>
std::string shape_mismatch(const Matrices<const T>& a, const Matrices<const T>& b,
                           const Matrices<T>& c) {
  if (a.columns == b.rows && a.rows == c.rows && b.columns == c.columns && a.batch == c.batch &&
      b.batch == c.batch) {
    return {};
  }
  return "cannot multiply " + shape_of(a) + " by " + shape_of(b) + " into " + shape_of(c);
}

/// The operands of c = alpha a b + beta c.
template <SumMode Mode, Real T>
struct MatrixProduct {
  Matrices<const T> a;
  Matrices<const T> b;
  Output<Mode, T> out;

  [[nodiscard]] SAMESUM_INLINE MatrixProduct items(Range range) const {
    return {a.items(range), b.items(range), out.into(out.c.items(range))};
  }
  [[nodiscard]] SAMESUM_INLINE MatrixProduct with_rows(Range rows) const {
    return {a.with_rows(rows), b, out.into(out.c.with_rows(rows))};
  }
  /// Products commute, so this has the same bits.
  [[nodiscard]] MatrixProduct transposed() const {
    return {b.transposed(), a.transposed(), out.into(out.c.transposed())};
  }
};

/// `Rank` is 1 for matvec and 2 for GEMM.
template <SumMode Mode, class Space, int Rank, class A, class B, class C>
auto as_product(ElementOf<C> alpha, const A& a, const B& b, ElementOf<C> beta, const C& c) {
  using T = ElementOf<C>;
  require_operands<Space, A, B, C>();
  static_assert(!std::is_const_v<typename C::value_type>, "the output must be writable");
  return MatrixProduct<Mode, T>{as_matrices<const T, 2>(a),
                                as_matrices<const T, Rank>(b),
                                {as_matrices<T, Rank>(c), alpha, beta}};
}

template <SumMode Mode, Real T>
void require_shapes(const char* function, const MatrixProduct<Mode, T>& product) {
  const std::string mismatch = shape_mismatch(product.a, product.b, product.out.c);
  if (!mismatch.empty()) throw std::invalid_argument(function + (": " + mismatch));
}

}  // namespace samesum::detail
