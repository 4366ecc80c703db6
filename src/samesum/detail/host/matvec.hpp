#pragma once
// The matvec engine for CPUs.

#include <atomic>
#include <vector>

#include "samesum/detail/host/batch.hpp"
#include "samesum/detail/host/matvec_columns.hpp"
#include "samesum/detail/host/matvec_rows.hpp"
#include "samesum/detail/host/matvec_short_columns.hpp"
#include "samesum/detail/host/reduce.hpp"
#include "samesum/detail/host/repair.hpp"
#include "samesum/detail/matvec_split.hpp"

namespace samesum::detail {

/// Sums tiles of rows of a batch of matrices, on each of several workers.
template <class Acc, Real T>
class RowTiles {
 public:
  static constexpr int rows_per_pack = pack_width<Word<Acc>>;

  RowTiles(const Workers& workers, Workspace& workspace, const Matrices<const T>& a,
           const Matrices<const T>& x)
      : a_(a), x_(x) {
    const bool along_rows = !is_naive && a.column_stride == 1 && !(a.row_stride == 1 && a.rows > 1);
    const bool streams = a.size() * Index{sizeof(T)} >= tuning::streaming_bytes * workers.size();
    if constexpr (is_naive) {
      kernel_ = {sum_rows_naively<T>, 0, tuning::matvec_tile_rows};
    } else {
      kernel_ = along_rows ? row_kernel(a, streams) : column_kernel(a, streams);
    }
    packs_each_ =
        (1 + kernel_.spare_arrays) * ceil_div(smaller(a.rows, kernel_.tile_rows), rows_per_pack);
    sums_ = workspace.reserve<Packed<Acc>>(Use::private_sums, workers.size() * packs_each_);
    if (along_rows && x.row_stride != 1) {
      T* const copy = workspace.reserve<T>(Use::packed_b, x.size());
      for (Index item = 0; item < x.batch; ++item) {
        for (Index j = 0; j < x.rows; ++j) copy[item * x.rows + j] = x[item](j, 0);
      }
      x_ = {copy, x.rows, 1, 1, 1, x.batch, x.rows};
    }
  }

  /// Calls use(item, rows, sums) for each tile of the rows, with their sums over the columns.
  template <class Use>
  void sum(int worker, Range rows, Range columns, const Use& use) const {
    Packed<Acc>* const sums = sums_ + worker * packs_each_;
    const Matrices<const T> x = x_.with_rows(columns);
    for (Index item = 0; item < x.batch; ++item) {
      for (Index done = 0; done < rows.count; done += kernel_.tile_rows) {
        const Range tile = rows.slice(done, kernel_.tile_rows);
        kernel_.sum(a_[item].block(tile, columns), x[item], sums);
        use(item, tile, sums);
      }
    }
  }

 private:
  static constexpr bool is_naive = std::is_same_v<Acc, accumulators::Naive<T>>;

  // Where the sums are much of the work, they should stay in L1.
  static constexpr Index small_tile = tuning::matvec_tile_rows / 16;

  struct Kernel {
    void (*sum)(Matrices<const T> a, Matrices<const T> x, Packed<Acc>* sums);
    int spare_arrays = 0;  // of sums, which it needs behind the result
    Index tile_rows = small_tile;
  };

  static Kernel row_kernel(const Matrices<const T>& a, bool streams) {
    const auto choose = [&]<class Rows>(Rows) {
      return Kernel{streams ? Rows::stream : Rows::sum};
    };
    // One pack of lanes has the fewest to merge and to hold, but a row alone needs more to overlap.
    if constexpr (accumulators::is_certified<Acc>) {
      if (a.columns <= order::leaf_terms * rows_per_pack || a.rows >= 4 * rows_per_pack)
        return choose(AlongRows<Acc, T, rows_per_pack>{});
    }
    return choose(AlongRows<Acc, T>{});
  }

  static Kernel column_kernel(const Matrices<const T>& a, bool streams) {
    const Index column_bytes = a.rows * Index{sizeof(T)};
    const bool each_streams = streams && column_bytes >= tuning::matvec_long_line;
    const bool few_columns =
        a.columns <= (each_streams ? tuning::most_streams : tuning::matvec_few_columns);
    if (a.row_stride == 1) {
      if (a.rows < 2 * rows_per_pack && !few_columns) return {FewRows<Acc, T>::sum};
      if (few_columns || column_bytes <= tuning::matvec_short_column ||
          (accumulators::is_certified<Acc> && !streams))
        return {ByChunks<Acc, T>::sum, ByChunks<Acc, T>::spare_arrays(a.columns)};
    }
    return {DownColumns<Acc, T>::sum, DownColumns<Acc, T>::spare_arrays(a.columns),
            few_columns ? small_tile : tuning::matvec_tile_rows};
  }

  Matrices<const T> a_;
  Matrices<const T> x_;
  Kernel kernel_;
  Index packs_each_;
  Packed<Acc>* sums_;
};

/// Each row's unrounded sum. Workers split the columns, at nodes of the tree.
template <class Acc, Real T>
std::vector<Acc> sum_rows(const Workers& all, Workspace& workspace, const Matrices<const T>& a,
                          const Matrices<const T>& x) {
  const Workers workers = all.for_work(a.size(), tuning::terms_per_worker);
  const Index wanted = ceil_div(a.columns, Index{order::matvec_chunk<T>} * 16 * workers.size());
  const Index node_columns = Index{order::matvec_chunk<T>} << levels_for(wanted);
  const Index nodes = ceil_div(a.columns, node_columns);
  const RowTiles<Acc, T> tiles(workers, workspace, a, x);
  Acc* const partial = workspace.reserve<Acc>(Use::sums, a.rows * nodes);
  workers.run("samesum::matvec", [&](int worker) {
    const Range mine = Range{0, nodes}.share(worker, workers.size());
    for (Index node = mine.first; node < mine.end(); ++node) {
      tiles.sum(worker, {0, a.rows}, {node * node_columns, node_columns},
                [&](Index /*item*/, Range rows, const Packed<Acc>* sums) {
                  for (int i = 0; i < rows.count; ++i) {
                    partial[(rows.first + i) * nodes + node] =
                        lane_of(sums[i / tiles.rows_per_pack], i % tiles.rows_per_pack);
                  }
                });
    }
  });
  std::vector<Acc> totals;
  for (Index row = 0; row < a.rows; ++row) {
    Forest<Acc> forest;
    for (Index node = 0; node < nodes; ++node) forest.push(partial[row * nodes + node]);
    totals.push_back(forest.total());
  }
  return totals;
}

template <SumMode Mode, Real T>
void write_sums(const Workers& /*workers*/, Workspace& /*workspace*/, const std::vector<T>& sums,
                const Output<Mode, T>& out) {
  Index row = 0;
  for (const T sum : sums) out.write(&out.c(row++, 0), sum);
}

/// Writes `count` sums to adjacent outputs, unless one of them needs the fallback.
template <SumMode Mode, Real T, class Acc>
bool try_write(const Output<Mode, T> out, T* to, Index count, const Acc* sums) {
  using V = Like<T, Word<Acc>>;
  alignas(tuning::cache_line) T values[tuning::matvec_tile_rows];
  V check{};
  for (Index i = 0; i < count; i += width<V>) {
    const V value = rounded<T>(*sums++);
    store(values + i, value);
    check += value;
  }
  if (!out.accepts(check)) return false;
  Index i = 0;
  for (; i + width<V> <= count; i += width<V>) out.write(to + i, load<V>(values + i));
  for (; i < count; ++i) out.write(to + i, values[i]);
  return true;
}

/// Workers split the rows.
template <SumMode Mode, Real T>
Index matvec_by_rows(const Workers& workers, Workspace& workspace,
                     const MatrixProduct<Mode, T>& product) {
  using Acc = AccumulatorOf<Mode, T>;
  const Matrices<const T>& a = product.a;
  const RowTiles<Acc, T> tiles(workers, workspace, a, product.b);
  std::atomic<Index> fallbacks = 0;
  workers.run("samesum::matvec", [&](int worker) {
    const Range mine = Range{0, a.rows}.share(worker, workers.size(), order::matvec_lanes<T>);
    std::vector<Cell> deferred;
    tiles.sum(worker, mine, {0, a.columns}, [&](Index item, Range rows, const Packed<Acc>* sums) {
      const Matrices<T>& y = product.out.c;
      if (y.row_stride == 1 && try_write(product.out, &y[item](rows.first, 0), rows.count, sums))
        return;
      // As a row, y lies along the packs.
      const auto tile = product.items({item, 1}).with_rows(rows).transposed();
      for (Index i = 0; i < rows.count; i += tiles.rows_per_pack) {
        write_or_defer(tile.out, 0, i, rounded<T>(*sums++), deferred);
      }
      if (deferred.empty()) return;
      const WorkspaceLease room;
      PanelsInPlace<T> panels(tile.a, tile.b);
      repair(Workers(), *room, panels, std::span<const Cell>(deferred), tile.out);
      fallbacks += std::ssize(deferred);
      deferred.clear();
    });
  });
  return fallbacks;
}

template <SumMode Mode, Real T>
Index matvec_items(const Workers& workers, Workspace& workspace,
                   const MatrixProduct<Mode, T>& items) {
  // Columns are read best in long runs, so a column-major matrix needs more rows to split them.
  const Index enough_rows = Index{items.a.column_stride == 1 ? 32 : 256} * workers.size();
  if (workers.size() == 1 || items.a.rows >= enough_rows ||
      items.a.columns < Index{order::matvec_chunk<T>} * 4 * workers.size()) {
    return matvec_by_rows(workers, workspace, items);
  }
  Index fallbacks = 0;
  for (Index i = 0; i < items.a.batch; ++i) {
    const auto item = items.items({i, 1});
    const auto totals = sum_rows<AccumulatorOf<Mode, T>>(workers, workspace, item.a, item.b);
    fallbacks += finish_rows(workers, workspace, item, totals, [](auto& /*partial*/) {});
  }
  return fallbacks;
}

template <SumMode Mode, Real T>
Index matvec(const Workers& workers, Workspace& workspace, const MatrixProduct<Mode, T>& product) {
  return share_batch(workers, workspace, product, tuning::terms_per_worker, matvec_items<Mode, T>);
}

}  // namespace samesum::detail
