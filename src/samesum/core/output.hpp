#pragma once
// How a finished sum becomes an output of matvec or GEMM.

#include "samesum/core/arithmetic.hpp"
#include "samesum/core/matrices.hpp"

namespace samesum::detail {

/// Whether a rounded sum may be written. If not, the exact sum replaces it.
template <Real T, class V>
SAMESUM_INLINE bool accepts(const Output<T>& out, V sum) {
  return !out.is_reproducible || all_finite(sum);
}

/// The new value of an output. `read_old` is not called if beta is zero.
SAMESUM_CALLS_HOST_OR_DEVICE
template <Real T, class V, class Read>
SAMESUM_INLINE V updated(const Output<T>& out, V sum, const Read& read_old) {
  const V scale = broadcast<V>(out.alpha);
  const V value = out.beta == 0 ? multiply(scale, sum)
                                : detail::fma(scale, sum, broadcast<V>(out.beta) * read_old());
  return out.is_reproducible ? canonical(value) : value;
}

/// Whether an output simply becomes its sum, once that is rounded and accepted.
template <Real T>
SAMESUM_INLINE bool is_plain(const Output<T>& out) {
  return out.alpha == 1 && out.beta == 0;
}

/// Updates width<V> outputs that are adjacent in memory.
template <Real T, class V>
SAMESUM_INLINE void write(const Output<T>& out, T* at, V sum) {
  store(at, updated(out, sum, [at] { return load<V>(at); }));
}

/// Updates output number i, in row-major order, with the element of `sums` in the same place.
template <Real T>
struct WriteSums {
  Matrices<const T> sums;
  Output<T> out;

  SAMESUM_INLINE void operator()(Index i) const {
    const Matrices<T>& c = out.c;
    const Index item = i / c.columns / c.rows;
    const Index row = i / c.columns % c.rows;
    write(out, &c[item](row, i % c.columns), sums[item](row, i % c.columns));
  }
};

}  // namespace samesum::detail
