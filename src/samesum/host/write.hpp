#pragma once

#include <vector>

#include "samesum/core/lanes.hpp"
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

/// The same for a register tile of sums, whose rows have `Packs` packs each.
template <int Packs, class Acc, int Size, Real T>
SAMESUM_HOST_INLINE void write_tile(const Acc (&sums)[Size], const Output<T>& out, Index row,
                                    Index column, std::vector<Cell>& deferred) {
  using Sums = Like<T, Word<Acc>>;
  Sums values[Size];
  Sums checks[2] = {};
  unrolled<Size>([&](int t)
                     SAMESUM_INLINE_LAMBDA { checks[t % 2] += values[t] = rounded<T>(sums[t]); });
  if (out.c.column_stride != 1 || !accepts(out, checks[0] + checks[1])) [[unlikely]] {
    Sums kept[Size];  // Only this path needs them in memory.
    unrolled<Size>([&](int t) SAMESUM_INLINE_LAMBDA { kept[t] = values[t]; });
    for (int t = 0; t < Size && row + t / Packs < out.c.rows; ++t)
      write_or_defer(out, row + t / Packs, column + t % Packs * width<Sums>, kept[t], deferred);
    return;
  }
  T* const corner = &out.c(row, column);
  const Index stride = out.c.row_stride;
  const Index my_rows = out.c.rows - row;
  const Index my_columns = out.c.columns - column;
  const auto for_outputs = [&](const auto& use) SAMESUM_INLINE_LAMBDA {
    unrolled<Size>([&](int t) SAMESUM_INLINE_LAMBDA {
      const int first = t % Packs * width<Sums>;
      if (t / Packs < my_rows && (first == 0 || first < my_columns))
        use(corner + t / Packs * stride + first, values[t],
            static_cast<int>(smaller<Index>(my_columns - first, width<Sums>)));
    });
  };
  if (!is_plain(out)) {
    for_outputs([copy = out](T* at, Sums value, int count)
                    SAMESUM_INLINE_LAMBDA { write_first(copy, at, value, count); });
  } else if (my_columns >= Packs * width<Sums>) {
    for_outputs([](T* at, Sums value, int /*count*/) SAMESUM_INLINE_LAMBDA { store(at, value); });
  } else {
    for_outputs([](T* at, Sums value, int count)
                    SAMESUM_INLINE_LAMBDA { store_first(at, value, count); });
  }
}

}  // namespace samesum::detail::inline SAMESUM_TARGET
