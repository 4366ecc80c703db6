#pragma once
// The exact fallback of matvec and GEMM on a CPU: recomputes chosen outputs in long accumulators.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "samesum/detail/host/extraction.hpp"
#include "samesum/detail/host/workers.hpp"
#include "samesum/detail/panels.hpp"
#include "samesum/workspace.hpp"

namespace samesum::detail {

/// A run of one row of A or one column of B, as doubles, contiguous and padded with zeros.
struct Line {
  static constexpr int capacity = Extractor::capacity;
  static constexpr int mask_bits = 64;

  alignas(tuning::cache_line) double values[capacity];
  std::uint64_t nonzero[capacity / mask_bits];
  Spread spread;
  double norm;  // Euclidean, or more

  void describe(int count) {
    const auto padded = static_cast<int>(round_up(count, mask_bits));
    std::fill(values + count, values + padded, 0.0);
    const Arrays<double, 1> all{{values}};
    spread = Extractor::measure(all, padded);
    const double squares = Extractor::measure(Arrays<double, 2>{{values, values}}, padded).sum;
    const bool may_underflow = spread.least < 0x1p-500;
    norm = may_underflow ? spread.sum : smaller(std::sqrt(squares), spread.sum);
    for (int w = 0; w < padded / mask_bits; ++w) {
      nonzero[w] = ~std::uint64_t{0};
      for (int i = 0; i < mask_bits && spread.has_zeros; ++i)
        nonzero[w] ^= static_cast<std::uint64_t>(values[w * mask_bits + i] == 0) << i;
    }
  }
};

/// Adds the products of two lines of T. Sparse lines meet in few places, and only those are
/// visited.
template <Real T>
void add_lines(const Line& a, const Line& b, int count, Extractor& extractor,
               accumulators::LongAccumulator& total) {
  const auto masks = static_cast<int>(ceil_div(count, Line::mask_bits));
  int meetings = 0;
  for (int w = 0; w < masks; ++w) meetings += std::popcount(a.nonzero[w] & b.nonzero[w]);
  if (meetings > 4 + count / 16 || !all_finite(a.spread.sum + b.spread.sum)) {
    // The lines' own spreads save a pass over the products, by Cauchy and Schwarz.
    const Spread bound{a.norm * b.norm, a.spread.least * b.spread.least, true};
    const Arrays<double, 2> terms{{a.values, b.values}};
    const auto padded = static_cast<int>(round_up(count, Extractor::step));
    if (!extractor.try_add<T>(terms, padded, bound, total)) extractor.add(terms, padded, total);
    return;
  }
  for (int w = 0; w < masks && meetings > 0; ++w) {
    for (std::uint64_t both = a.nonzero[w] & b.nonzero[w]; both != 0; both &= both - 1) {
      const int i = w * Line::mask_bits + std::countr_zero(both);
      total.add_product(a.values[i], b.values[i]);
    }
  }
}

/// The rows of a matrix that a round of cells needs, each copied once.
class ChosenRows {
 public:
  explicit ChosenRows(Index rows) : places_(static_cast<std::size_t>(rows), absent) {}

  void choose(int row) {
    if (std::exchange(places_[static_cast<std::size_t>(row)], 0) == absent) rows_.push_back(row);
  }
  /// Ascending rows share cache lines when the matrix is column-major.
  void close() {
    std::sort(rows_.begin(), rows_.end());
    int place = 0;
    for (const int row : rows_) places_[static_cast<std::size_t>(row)] = place++;
  }
  void clear() {
    for (const int row : rows_) places_[static_cast<std::size_t>(row)] = absent;
    rows_.clear();
  }
  [[nodiscard]] Index size() const { return std::ssize(rows_); }
  [[nodiscard]] int place_of(int row) const { return places_[static_cast<std::size_t>(row)]; }

  template <Real T>
  void copy(const Matrices<const T>& matrix, Range places, Line* lines) const {
    constexpr Index together = 32;
    const auto count = static_cast<int>(matrix.columns);
    const int* const rows = rows_.data();
    for (Index done = 0; done < places.count; done += together) {
      const Range group = places.slice(done, together);
      if (matrix.column_stride == 1) {
        for (Index p = group.first; p < group.end(); ++p) {
          std::copy_n(&matrix(rows[p], 0), count, lines[p].values);
        }
      } else {
        for (int j = 0; j < count; ++j) {
          for (Index p = group.first; p < group.end(); p += 8)
            prefetch(&matrix(rows[p], j), 8 * matrix.column_stride * Index{sizeof(T)});
          for (Index p = group.first; p < group.end(); ++p) lines[p].values[j] = matrix(rows[p], j);
        }
      }
      for (Index p = group.first; p < group.end(); ++p) lines[p].describe(count);
    }
  }

 private:
  static constexpr int absent = -1;
  std::vector<int> places_;
  std::vector<int> rows_;
};

/// Calls write(cell, sum) with the correctly rounded sum of each cell of a block of `rows` by
/// `columns` outputs. Cells go in rounds, which bounds the memory.
template <Real T>
class Repair {
 public:
  Repair(const Workers& workers, Workspace& workspace, Index rows, Index columns)
      : workers_(workers), workspace_(workspace), rows_(rows), columns_(columns) {}

  template <SumMode Mode>
  void run(Panels<T>& panels, std::span<const Cell> cells, const Output<Mode, T>& out) {
    do {
      const std::span<const Cell> round = choose_round(cells);
      cells = cells.subspan(round.size());
      const T* sums = sum_round(panels, round);
      for (const Cell& cell : round) out.write(&out.c(cell.row, cell.column), *sums++);
    } while (panels.any(!cells.empty()));
  }

 private:
  using LongAccumulator = accumulators::LongAccumulator;
  static constexpr std::size_t most_cells = 16384;
  static constexpr Index most_lines = 1024;

  std::span<const Cell> choose_round(std::span<const Cell> cells) {
    rows_.clear();
    columns_.clear();
    std::size_t taken = 0;
    for (; taken < smaller(cells.size(), most_cells) && rows_.size() + columns_.size() < most_lines;
         ++taken) {
      rows_.choose(cells[taken].row);
      columns_.choose(cells[taken].column);
    }
    rows_.close();
    columns_.close();
    return cells.first(taken);
  }

  SAMESUM_NOINLINE const T* sum_round(Panels<T>& panels, std::span<const Cell> round) {
    const Range all_terms{0, panels.depth()};
    const Range all_cells{0, std::ssize(round)};
    const Workers workers =
        workers_.for_work(all_cells.count * smaller<Index>(all_terms.count, Line::capacity),
                          tuning::terms_per_worker);
    auto* const a = workspace_.reserve<Line>(Use::lines, rows_.size() + columns_.size());
    auto* const b = a + rows_.size();
    // Sums that end within one line need no accumulator to outlive it.
    const bool one_line = all_terms.count <= Line::capacity;
    auto* const totals =
        workspace_.reserve<LongAccumulator>(Use::limbs, one_line ? 0 : all_cells.count);
    // A round leaves its accumulators empty, and only one with more cells can have moved them.
    const bool are_empty = all_cells.count <= most_totals_;
    most_totals_ = larger(most_totals_, all_cells.count);
    sums_.assign(round.size(), 0);

    for (Index done = 0; done < all_terms.count; done += Line::capacity) {
      const Range terms = all_terms.slice(done, Line::capacity);
      const PanelPair<T> panel = panels.fetch(terms);
      workers.run("samesum::fallback_gather", [&](int worker) {
        rows_.copy(panel.a, Range{0, rows_.size()}.share(worker, workers.size()), a);
        columns_.copy(panel.b.transposed(), Range{0, columns_.size()}.share(worker, workers.size()),
                      b);
      });
      workers.run("samesum::fallback", [&](int worker) {
        Extractor extractor;
        LongAccumulator reused;
        const Range mine = all_cells.share(worker, workers.size());
        for (Index i = mine.first; i < mine.end(); ++i) {
          const auto at = static_cast<std::size_t>(i);
          if (!one_line && !are_empty && done == 0) std::construct_at(totals + i);
          LongAccumulator& total = one_line ? reused : totals[i];
          add_lines<T>(a[rows_.place_of(round[at].row)], b[columns_.place_of(round[at].column)],
                       static_cast<int>(terms.count), extractor, total);
          if (terms.end() == all_terms.end()) sums_[at] = total.take<T>();
        }
      });
    }
    return sums_.data();
  }

  const Workers& workers_;
  Workspace& workspace_;
  ChosenRows rows_;
  ChosenRows columns_;
  std::vector<T> sums_;
  Index most_totals_ = 0;
};

/// Every cell of a block, in an order in which neighbours share their rows and columns.
inline std::vector<Cell> all_cells(Index rows, Index columns) {
  std::vector<Cell> cells;
  cells.reserve(static_cast<std::size_t>(rows * columns));
  for_each_block(rows, columns, rows, 128, [&](Range /*all*/, Range band) {
    for_each_block(band.count, rows, 16, 128, [&](Range across, Range down) {
      for (Index i = down.first; i < down.end(); ++i) {
        for (Index j = across.first; j < across.end(); ++j)
          cells.push_back({0, static_cast<int>(i), static_cast<int>(band.first + j)});
      }
    });
  });
  return cells;
}

/// Recomputes the cells, if any rank has some.
template <SumMode Mode, Real T>
void repair(const Workers& workers, Workspace& workspace, Panels<T>& panels,
            std::span<const Cell> cells, const Output<Mode, T>& out) {
  if constexpr (is_reproducible<Mode>) {
    if (!panels.any(!cells.empty())) return;
    Repair<T>(workers, workspace, out.c.rows, out.c.columns).run(panels, cells, out);
  }
}

/// Writes a pack of sums to the elements of row `row` from `column` on that exist. Sums that
/// must be recomputed become cells instead.
template <SumMode Mode, Real T, class V>
SAMESUM_HOST_INLINE void write_or_defer(const Output<Mode, T>& out, Index row, Index column, V sums,
                                        std::vector<Cell>& deferred) {
  const Index present = smaller<Index>(out.c.columns - column, width<V>);
  if (present <= 0) return;
  if (out.accepts(sums)) {
    T* const at = &out.c(row, column);
    const Index stride = out.c.column_stride;
    if (present == width<V> && stride == 1) return out.write(at, sums);
    const V values = out.updated(sums, [&] { return gather<V>(at, stride, present); });
    SAMESUM_UNROLL
    for (int i = 0; i < width<V>; ++i) {
      if (i < present) at[i * stride] = lane(values, i);
    }
    return;
  }
  for (int i = 0; i < present; ++i) {
    if (out.accepts(lane(sums, i))) {
      out.write(&out.c(row, column + i), lane(sums, i));
    } else {
      deferred.push_back({0, static_cast<int>(row), static_cast<int>(column + i)});
    }
  }
}

}  // namespace samesum::detail
