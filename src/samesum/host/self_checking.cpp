// Sums that check themselves, on a CPU: for reductions, and for the cells that a certificate left.

#include "samesum/core/accumulators/self_checking.hpp"

#include <algorithm>

#include "samesum/core/node.hpp"
#include "samesum/core/output.hpp"
#include "samesum/driver/checked_words.hpp"
#include "samesum/driver/panels.hpp"
#include "samesum/host/engine.hpp"
#include "samesum/host/shares.hpp"
#include "samesum/host/term_reader.hpp"

namespace samesum::detail::inline SAMESUM_TARGET {
namespace {

using State = SelfCheckingOf<Value>;
using V = Pack<double>;

/// A long sum that has rounded at all is hardly ever a tie, and the long accumulator is then the
/// quicker way. So unless it `must_finish`, it stops after the first run that leaves a residue.
template <int Factors>
State sum_along(const Terms<Value>& terms, Range range, bool must_finish = false) {
  constexpr int run = tuning::self_checked_run;
  TermReader<Value, Factors, run> reader(terms);
  Packed<State> sum{};
  for (Index done = 0; done < range.count; done += run) {
    if (done > 0 && !must_finish && any(sum.residue != 0)) return State::unknown();
    const Range part = range.slice(done, run);
    const Arrays<Value, Factors> arrays = reader.read(part);
    int i = 0;
    for (; i + width<V> <= part.count; i += width<V>) arrays.template add_to<V>(sum, i);
    if (i == part.count) continue;
    arrays.add_to(sum, i, [&](const Value* at) SAMESUM_INLINE_LAMBDA {
      return load_first<V>(at, static_cast<int>(part.count - i));
    });
  }
  return lane_of(fold_packs<1>(&sum), 0);
}

/// Adds a panel's terms to up to a pack of cells. They go side by side if the terms are few, or if
/// the cells are rare and their lines run across memory, where neighbours share cache lines.
void add_cells(const PanelPair<Value>& panel, std::span<const Cell> cells, bool are_rare,
               Packed<State>& sums) {
  const Matrices<const Value>& a = panel.a;
  const Matrices<const Value>& b = panel.b;
  const bool share_lines =
      are_rare && std::ssize(cells) == width<V> && (a.column_stride != 1 || b.row_stride != 1);
  if (a.columns > tuning::few_terms && !share_lines) {
    for (int l = 0; l < std::ssize(cells); ++l) {
      State sum = lane_of(sums, l);
      if (!all_finite(sum.residue)) continue;
      const Cell cell = cells.data()[l];
      sum.merge(sum_along<2>({2,
                              {&a[cell.item](cell.row, 0), &b[cell.item](0, cell.column)},
                              {a.column_stride, b.row_stride}},
                             {0, a.columns}, are_rare));
      set_lane(sums, l, sum);
    }
    return;
  }
  const Value* rows[width<V>];
  const Value* columns[width<V>];
  for (int l = 0; l < width<V>; ++l) {
    const Cell cell = cells.data()[smaller<Index>(l, std::ssize(cells) - 1)];
    rows[l] = &a[cell.item](cell.row, 0);
    columns[l] = &b[cell.item](0, cell.column);
  }
  Packed<State> held = sums;
  for (Index j = 0; j < a.columns; ++j) {
    held.add_product(generate<V>([&](int l) -> double { return rows[l][j * a.column_stride]; }),
                     generate<V>([&](int l) -> double { return columns[l][j * b.row_stride]; }));
  }
  assign(sums, held);
}

}  // namespace

State HostEngine::sum_self_checking(const Terms<T>& terms, Range range) {
  State total{};
  reduce_shares(
      workers_, "samesum::reduce_self_checking", terms, range, total,
      [&](auto factors, Range share, State& mine) { mine = sum_along<factors>(terms, share); },
      [](State& left, const State& right) { left.merge(right); });
  return total;
}

Cells HostEngine::check_cells(Panels<T>& panels, Cells cells, const Output<T>& out) {
  Cell* const left = arena().take<Cell>(cells.count);
  const Arena::Scope scope(arena());
  const Range packs{0, ceil_div(cells.count, width<V>)};
  auto* const sums = arena().take<Packed<State>>(packs.count);
  if (workspace().is_measuring()) return cells;

  const Workers workers =
      workers_.for_work(cells.count * smaller<Index>(panels.depth(), tuning::self_checked_run),
                        tuning::terms_per_worker / 4);
  // Where a certificate fails only now and then, the sums lie near a border by chance, and a
  // measured error nearly always decides them.
  const bool are_rare = cells.count < out.c.size() / 256;
  if (are_rare) {
    // This makes neighbours of the cells whose lines share cache lines.
    const auto across = panels.mine().b.row_stride != 1 ? &Cell::column : &Cell::row;
    std::copy_n(cells.list, cells.count, left);
    std::sort(left, left + cells.count, [across](const Cell& a, const Cell& b) {
      return std::pair(a.item, a.*across) < std::pair(b.item, b.*across);
    });
    cells.list = left;
  }
  panels.for_each(panels.depth(), [&](const PanelPair<T>& panel, Range terms) {
    workers.run("samesum::check_cells", [&](int worker) {
      const Range mine = packs.share(worker, workers.size());
      for (Index p = mine.first; p < mine.end(); ++p) {
        if (terms.first == 0) assign(sums[p], Packed<State>{});
        const Range some = Range{0, cells.count}.slice(p * width<V>, width<V>);
        add_cells(panel, {cells.list + some.first, cells.list + some.end()}, are_rare, sums[p]);
      }
    });
  });
  Index count = 0;
  for (Index p = 0; p < packs.count; ++p) {
    const auto values = rounded<T>(sums[p]);
    for (int l = 0; l < smaller<Index>(cells.count - p * width<V>, width<V>); ++l) {
      const Cell cell = cells.list[p * width<V> + l];
      if (all_finite(lane(values, l))) {
        write(out, &out.c[cell.item](cell.row, cell.column), lane(values, l));
      } else {
        left[count++] = cell;
      }
    }
  }
  return {left, count};
}

}  // namespace samesum::detail::inline SAMESUM_TARGET

namespace samesum::detail {

template <Real T, CpuTarget Target>
void CheckedLoops<T, Target>::merge(const CheckedWords<T> left, const CheckedWords<T> right) {
  const auto merge_all = [&]<bool LeftIsPlain, bool RightIsPlain>() SAMESUM_INLINE_LAMBDA {
    for (Index i = 0; i < left.count; ++i) {
      State sum = left.template get<LeftIsPlain>(i);
      RightIsPlain ? sum.add(right.words[i]) : sum.merge(right.get(i));
      left.set(i, sum);
    }
  };
  if (!right.are_plain) return merge_all.template operator()<false, false>();
  if (!left.are_plain) return merge_all.template operator()<false, true>();
  merge_all.template operator()<true, true>();
}

template <Real T, CpuTarget Target>
bool CheckedLoops<T, Target>::round(const CheckedWords<T> sums, T* __restrict results) {
  Bits<T> undecided = 0;
  for (Index i = 0; i < sums.count; ++i) {
    results[i] = rounded<T>(sums.get(i));
    undecided |= bit_cast<Bits<T>>(results[i] - results[i]);
  }
  return undecided == 0;
}

template struct CheckedLoops<Value, CpuTarget::SAMESUM_CPU>;

}  // namespace samesum::detail
