// The exact fallback of matvec and GEMM on a CPU: recomputes chosen outputs in long accumulators.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "samesum/core/lanes.hpp"
#include "samesum/core/output.hpp"
#include "samesum/driver/panels.hpp"
#include "samesum/host/engine.hpp"
#include "samesum/host/extraction.hpp"

namespace samesum::detail::inline SAMESUM_TARGET {
namespace {

/// A run of one row of A or one column of B, as doubles, contiguous and padded with zeros.
struct Line {
  static constexpr int capacity = 2 * Extractor::capacity;
  static constexpr int mask_bits = 64;

  alignas(tuning::cache_line) double values[capacity];
  std::uint64_t nonzero[capacity / mask_bits];
  Spread spread;
  double norm;  // Euclidean, or more
  bool is_dense;

  void describe(int count) {
    const auto padded = static_cast<int>(round_up(count, mask_bits));
    std::fill(values + count, values + padded, 0.0);
    const Arrays<double, 1> all{{values}};
    spread = Extractor::measure(all, padded);
    const double squares = Extractor::sum_of_squares(values, padded);
    const bool may_underflow = spread.least < 0x1p-500;
    norm = may_underflow ? spread.sum : smaller(std::sqrt(squares), spread.sum);
    for (int w = 0; w < padded / mask_bits; ++w) {
      nonzero[w] = ~std::uint64_t{0};
      for (int i = 0; i < mask_bits && spread.has_zeros; ++i)
        nonzero[w] ^= static_cast<std::uint64_t>(values[w * mask_bits + i] == 0) << i;
    }
    int present = 0;
    for (int w = 0; w < padded / mask_bits; ++w) present += std::popcount(nonzero[w]);
    is_dense = present == count;
  }
};

/// Adds the products of two lines of T. Sparse lines meet in few places, and only those are
/// visited.
template <Real T>
void add_lines(const Line& a, const Line& b, int count, Extractor& extractor,
               accumulators::LongAccumulator& total) {
  const auto masks = static_cast<int>(ceil_div(count, Line::mask_bits));
  const bool are_dense = a.is_dense && b.is_dense;
  int meetings = 0;
  for (int w = 0; w < masks && !are_dense; ++w)
    meetings += std::popcount(a.nonzero[w] & b.nonzero[w]);
  if (meetings > 4 + count / 16 || are_dense || !all_finite(a.spread.sum + b.spread.sum)) {
    // The lines' own spreads save a pass over the products, by Cauchy and Schwarz.
    const Spread bound{a.norm * b.norm, a.spread.least * b.spread.least, true};
    const auto padded = static_cast<int>(round_up(count, Extractor::step));
    for (int done = 0; done < padded; done += Extractor::capacity) {
      const Arrays<double, 2> terms{{a.values + done, b.values + done}};
      const int some = smaller(padded - done, Extractor::capacity);
      if (!extractor.try_add<T>(terms, some, bound, total)) extractor.add(terms, some, total);
    }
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
        const bool are_adjacent = matrix.row_stride == 1 && group.count == together &&
                                  rows[group.end() - 1] - rows[group.first] == together - 1;
        const int turned = are_adjacent ? turn(matrix.with_rows({rows[group.first], together}),
                                               lines + group.first)
                                        : 0;
        for (int j = turned; j < count; ++j) {
          for (Index p = group.first; p < group.end(); p += 8)
            prefetch(&matrix(rows[p], j), 8 * matrix.column_stride * Index{sizeof(T)});
          for (Index p = group.first; p < group.end(); ++p) lines[p].values[j] = matrix(rows[p], j);
        }
      }
      for (Index p = group.first; p < group.end(); ++p) lines[p].describe(count);
    }
  }

 private:
  /// Copies whole squares of contiguous columns, and returns how many columns that is.
  template <Real T>
  static int turn(const Matrices<const T>& matrix, Line* lines) {
    using V = Pack<double>;
    int j = 0;
    for (; j + width<V> <= matrix.columns; j += width<V>) {
      for (int i = 0; i < matrix.rows; i += width<V>) {
        V square[width<V>];
        unrolled<width<V>>([&](int c) SAMESUM_INLINE_LAMBDA {
          prefetch(&matrix(i, j + c), 16 * matrix.column_stride * Index{sizeof(T)});
          square[c] = load<V>(&matrix(i, j + c));
        });
        transpose(square);
        unrolled<width<V>>(
            [&](int r) SAMESUM_INLINE_LAMBDA { store(lines[i + r].values + j, square[r]); });
      }
    }
    return j;
  }

  static constexpr int absent = -1;
  std::vector<int> places_;
  std::vector<int> rows_;
};

constexpr Index round_side = 128;
constexpr Index most_cells = round_side * round_side;
constexpr Index most_lines = 2 * round_side + 1;

/// A round's buffers. Sums that end within one line need no accumulator to outlive it.
struct Room {
  Room(Arena& arena, Index line_count, Index cells, bool outlive_a_line)
      : lines(arena.take<Line>(line_count)),
        totals(arena.take<accumulators::LongAccumulator>(outlive_a_line ? cells : 0)) {}

  Line* lines;
  accumulators::LongAccumulator* totals;
};

/// A round's accumulators do not fit in the cache.
void prefetch_whole(const accumulators::LongAccumulator& total) {
  for (Index at = 0; at < Index{sizeof(total)}; at += tuning::cache_line) prefetch(&total, at);
}

/// Every cell of a block, in an order in which neighbours share their rows and columns.
std::vector<Cell> all_cells(Index rows, Index columns) {
  std::vector<Cell> cells;
  cells.reserve(static_cast<std::size_t>(rows * columns));
  for_each_block(rows, columns, rows, 16, [&](Range down, Range across) {
    for (Index i = down.first; i < down.end(); ++i) {
      for (Index j = across.first; j < across.end(); ++j)
        cells.push_back({0, static_cast<int>(i), static_cast<int>(j)});
    }
  });
  return cells;
}

}  // namespace

Index HostEngine::side_of_a_round() const { return round_side; }

Index HostEngine::sum_cells(Panels<T>& panels, Cells cells, const Output<T>& out) {
  const Index run = panels.longest_run(Line::capacity);
  const bool one_line = panels.depth() <= run;
  const Arena::Scope scope(arena());
  if (workspace().is_measuring()) {
    const Room most(arena(), smaller(out.c.rows + out.c.columns, most_lines + 1),
                    smaller(cells.count, most_cells), !one_line);
    return cells.count;
  }
  std::vector<Cell> every;
  if (cells.list == nullptr && cells.count > 0)
    cells.list = (every = all_cells(out.c.rows, out.c.columns)).data();
  ChosenRows rows(out.c.rows);
  ChosenRows columns(out.c.columns);
  Range round;
  const Index item = cells.count > 0 ? cells.list[0].item : 0;
  for (; round.count < smaller(cells.count, most_cells) &&
         rows.size() + columns.size() < most_lines && cells.list[round.count].item == item;
       ++round.count) {
    rows.choose(cells.list[round.count].row);
    columns.choose(cells.list[round.count].column);
  }
  rows.close();
  columns.close();

  const Workers workers = workers_.for_work(round.count * run, tuning::terms_per_worker);
  const Room room(arena(), rows.size() + columns.size(), round.count, !one_line);
  Line* const a = room.lines;
  Line* const b = a + rows.size();
  panels.for_each(run, [&](const PanelPair<T>& panel, Range terms) {
    workers.run("samesum::fallback_gather", [&](int worker) {
      rows.copy(panel.a[item], Range{0, rows.size()}.share(worker, workers.size()), a);
      columns.copy(panel.b[item].transposed(),
                   Range{0, columns.size()}.share(worker, workers.size()), b);
    });
    workers.run("samesum::fallback", [&](int worker) {
      Extractor extractor;
      accumulators::LongAccumulator reused;
      const Range mine = round.share(worker, workers.size());
      for (Index i = mine.first; i < mine.end(); ++i) {
        const Cell cell = cells.list[i];
        if (!one_line && i + 1 < mine.end()) prefetch_whole(room.totals[i + 1]);
        if (!one_line && terms.first == 0) std::construct_at(room.totals + i);
        accumulators::LongAccumulator& total = one_line ? reused : room.totals[i];
        add_lines<T>(a[rows.place_of(cell.row)], b[columns.place_of(cell.column)],
                     static_cast<int>(terms.count), extractor, total);
        if (terms.end() == panels.depth())
          write(out, &out.c[item](cell.row, cell.column), total.take<T>());
      }
    });
  });
  return round.count;
}

}  // namespace samesum::detail::inline SAMESUM_TARGET
