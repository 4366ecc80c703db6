#pragma once
// Copies one matrix to another of the same shape and any strides.

#include <algorithm>

#include "samesum/detail/matrices.hpp"

namespace samesum::detail {

template <class T>
struct CopyElement {
  Matrices<const T> from;
  Matrices<T> to;

  SAMESUM_INLINE void operator()(Index e) const {
    const bool by_rows = to.column_stride == 1;
    const Index i = by_rows ? e / to.columns : e % to.rows;
    const Index j = by_rows ? e % to.columns : e / to.rows;
    to(i, j) = from(i, j);
  }
};

template <class Space, class T>
void copy_matrix(const Teams<Space>& teams, const Matrices<const T>& from, const Matrices<T>& to) {
  teams.for_each("samesum::copy", to.size(), CopyElement<T>{from, to});
}

template <class T>
void copy_matrix(const Workers& all, Matrices<const T> from, Matrices<T> to) {
  if (to.column_stride != 1 || to.columns == 1) {
    from = from.transposed();
    to = to.transposed();
  }
  const Workers workers = all.for_work(to.size(), Index{1} << 15);
  workers.run("samesum::copy", [&](int worker) {
    const Range rows = Range{0, to.rows}.share(worker, workers.size());
    if (from.column_stride == 1 && to.column_stride == 1) {
      for (Index i = rows.first; i < rows.end(); ++i)
        std::copy_n(&from(i, 0), to.columns, &to(i, 0));
      return;
    }
    constexpr Index tile = 32;  // A transposing copy must use each cache line while it has it.
    for (Index i0 = rows.first; i0 < rows.end(); i0 += tile) {
      for (Index j0 = 0; j0 < to.columns; j0 += tile) {
        for (Index i = i0; i < smaller(i0 + tile, rows.end()); ++i) {
          for (Index j = j0; j < smaller(j0 + tile, to.columns); ++j) to(i, j) = from(i, j);
        }
      }
    }
  });
}

}  // namespace samesum::detail
