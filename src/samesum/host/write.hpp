#pragma once

#include <vector>

#include "samesum/core/output.hpp"

namespace samesum::detail::inline SAMESUM_TARGET {

/// Updates the first `count` of width<V> adjacent outputs with sums that were accepted.
template <Real T, class V>
SAMESUM_HOST_INLINE void write_first(const Output<T>& out, T* at, V sums, int count) {
  if (!is_plain(out)) sums = updated(out, sums, [&] { return load_first<V>(at, count); });
  count == width<V> ? store(at, sums) : store_first(at, sums, count);
}

/// Writes a pack of sums to the elements of row `row` from `column` on that exist. Sums that
/// must be recomputed become cells instead.
template <Real T, class V>
SAMESUM_HOST_INLINE void write_or_defer(const Output<T>& out, Index row, Index column, V sums,
                                        std::vector<Cell>& deferred) {
  const Index present = smaller<Index>(out.c.columns - column, width<V>);
  if (present <= 0) return;
  if (accepts(out, sums)) {
    T* const at = &out.c(row, column);
    const Index stride = out.c.column_stride;
    if (stride == 1) return write_first(out, at, sums, static_cast<int>(present));
    const V values = updated(out, sums, [&] { return gather<V>(at, stride, present); });
    SAMESUM_UNROLL
    for (int i = 0; i < width<V>; ++i) {
      if (i < present) at[i * stride] = lane(values, i);
    }
    return;
  }
  for (int i = 0; i < present; ++i) {
    if (accepts(out, lane(sums, i))) {
      write(out, &out.c(row, column + i), lane(sums, i));
    } else {
      deferred.push_back({0, static_cast<int>(row), static_cast<int>(column + i)});
    }
  }
}

}  // namespace samesum::detail::inline SAMESUM_TARGET
