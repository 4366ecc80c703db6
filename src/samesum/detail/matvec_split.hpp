#pragma once
// The last step of a matvec whose rows were split among threads or ranks.

#include <vector>

#include "samesum/accumulators/long_accumulator.hpp"
#include "samesum/detail/lanes.hpp"
#include "samesum/detail/matrices.hpp"
#include "samesum/detail/terms.hpp"

namespace samesum::detail {

/// Rounds and writes each row's total. A row that falls back is a dot product for the whole
/// engine, and `combine` adds the other ranks' parts of it. Returns how many fell back.
template <class Engine, SumMode Mode, Real T, class Combine>
Index finish_rows(const Engine& engine, Workspace& workspace, const MatrixProduct<Mode, T>& product,
                  const std::vector<AccumulatorOf<Mode, T>>& totals, const Combine& combine) {
  const Matrices<const T>& a = product.a;
  Index fallbacks = 0;
  std::vector<T> sums;
  for (const auto& total : totals) {
    T sum = rounded<T>(total);
    if (!product.out.accepts(sum)) {
      const StridedArrays<T, 2> terms{{{a.with_rows({std::ssize(sums), 1}).data, product.b.data}},
                                      {a.column_stride, product.b.row_stride}};
      accumulators::LongAccumulator exactly = sum_exactly(engine, terms, {0, a.columns});
      combine(exactly);
      sum = exactly.take<T>();
      ++fallbacks;
    }
    sums.push_back(sum);
  }
  write_sums(engine, workspace, sums, product.out);
  return fallbacks;
}

}  // namespace samesum::detail
