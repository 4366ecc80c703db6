// Matvec on a CPU.

#include <atomic>
#include <optional>
#include <vector>

#include "samesum/core/accumulators/bracketed.hpp"
#include "samesum/core/node.hpp"
#include "samesum/host/engine.hpp"
#include "samesum/host/matvec_columns.hpp"
#include "samesum/host/matvec_rows.hpp"
#include "samesum/host/matvec_short_columns.hpp"
#include "samesum/host/write.hpp"

namespace samesum::detail::inline SAMESUM_TARGET {
namespace {

/// Sums tiles of rows of a batch of matrices, on each of several workers.
template <class Acc, Real T>
class RowTiles {
 public:
  static constexpr int rows_per_pack = pack_width<Word<Acc>>;

  /// This reads no values: `prepare` does.
  RowTiles(const Workers& workers, Arena& arena, const Matrices<const T>& a,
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
    sums_ = arena.take<Packed<Acc>>(workers.size() * packs_each_);
    copied_ = x.row_stride == 0 ? smaller<Index>(x.rows, order::matvec_chunk<T>) : x.rows;
    if (!along_rows || x.row_stride == 1) copied_ = 0;
    x_copy_ = arena.take<T>(copied_ * (x.batch_stride == 0 ? 1 : x.batch));
  }

  void prepare() {
    if (copied_ == 0) return;
    const Index item_stride = x_.batch_stride == 0 ? 0 : copied_;
    for (Index item = 0; item < (item_stride == 0 ? 1 : x_.batch); ++item) {
      for (Index j = 0; j < copied_; ++j) x_copy_[item * copied_ + j] = x_[item](j, 0);
    }
    x_ = {x_copy_, x_.rows, 1, x_.row_stride == 0 ? 0 : 1, 1, x_.batch, item_stride};
  }

  [[nodiscard]] Index tile_rows() const { return kernel_.tile_rows; }

  /// The sums of up to `tile_rows` rows over the columns, which last until the worker's next call.
  [[nodiscard]] SAMESUM_HOST_INLINE const Packed<Acc>* sum(int worker, Index item, Range rows,
                                                           Range columns) const {
    Packed<Acc>* const sums = sums_ + worker * packs_each_;
    kernel_.sum(a_[item].block(rows, columns), x_[item].with_rows(columns), sums);
    return sums;
  }

 private:
  static constexpr bool is_naive = Acc::traits.is_sequential;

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
    if constexpr (Acc::traits.is_certified) {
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
    const Index in_cache =
        Acc::traits.has_anchored_leaves ? tuning::two_pass_bytes : tuning::l2_bytes;
    if (a.row_stride == 1) {
      if (a.rows < 2 * rows_per_pack && !few_columns) return {FewRows<Acc, T>::sum};
      if (few_columns || column_bytes <= tuning::matvec_short_column ||
          (Acc::traits.is_certified && !streams && a[0].size() * Index{sizeof(T)} <= in_cache))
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
  Index copied_;  // values of each x
  T* x_copy_;
};

/// Rows whose columns the workers split, at nodes of the tree.
template <class Acc, Real T>
class SplitRows {
 public:
  SplitRows(const Workers& all, Arena& arena, const Matrices<const T>& a,
            const Matrices<const T>& x)
      : workers_(all.for_work(a.size(), tuning::terms_per_worker)),
        rows_(a.rows),
        node_columns_(chunk << levels_for(ceil_div(a.columns, chunk * 16 * workers_.size()))),
        nodes_(ceil_div(a.columns, node_columns_)),
        tiles_(workers_, arena, a, x),
        partial_(arena.take<Acc>(rows_ * nodes_)) {}

  void sum(Mode mode, Node<T>* totals) {
    tiles_.prepare();
    workers_.run("samesum::matvec", [&](int worker) {
      const Range mine = Range{0, nodes_}.share(worker, workers_.size());
      for (Index node = mine.first; node < mine.end(); ++node) {
        for (Index row = 0; row < rows_; row += tiles_.tile_rows()) {
          const Range rows = Range{0, rows_}.slice(row, tiles_.tile_rows());
          const Packed<Acc>* const sums =
              tiles_.sum(worker, 0, rows, {node * node_columns_, node_columns_});
          for (int i = 0; i < rows.count; ++i) {
            partial_[(row + i) * nodes_ + node] =
                lane_of(sums[i / tiles_.rows_per_pack], i % tiles_.rows_per_pack);
          }
        }
      }
    });
    for (Index row = 0; row < rows_; ++row) {
      Forest<Acc> forest;
      for (Index node = 0; node < nodes_; ++node) forest.push(partial_[row * nodes_ + node]);
      totals[row] = {mode, forest.total()};
    }
  }

 private:
  static constexpr Index chunk = order::matvec_chunk<T>;

  Workers workers_;
  Index rows_;
  Index node_columns_;
  Index nodes_;
  RowTiles<Acc, T> tiles_;
  Acc* partial_;
};

/// Writes `count` sums to adjacent outputs, unless one of them needs the fallback.
template <Real T, class Acc>
bool try_write(const Output<T> out, T* to, Index count, const Acc* sums) {
  using V = Like<T, Word<Acc>>;
  alignas(tuning::cache_line) T values[tuning::matvec_tile_rows];
  V check{};
  for (Index i = 0; i < count; i += width<V>) {
    const V value = rounded<T>(*sums++);
    store(values + i, value);
    check += value;
  }
  if (!accepts(out, check)) return false;
  for (Index i = 0; i < count; i += width<V>)
    write_first(out, to + i, load<V>(values + i),
                static_cast<int>(smaller<Index>(count - i, width<V>)));
  return true;
}

/// As a row, y lies along the packs.
template <Real T>
MatrixProduct<T> tile_as_row(const MatrixProduct<T>& items, Index item, Range rows) {
  return items.items({item, 1}).with_rows(rows).transposed();
}

/// Writes a tile's sums, and lists those that it cannot accept.
template <Real T, class Acc>
SAMESUM_HOST_INLINE void write_rows(const MatrixProduct<T>& items, Index item, Range rows,
                                    const Acc* sums, std::vector<Cell>& deferred) {
  const Matrices<T>& y = items.out.c;
  if (y.row_stride == 1 && try_write(items.out, &y[item](rows.first, 0), rows.count, sums)) return;
  const Output<T> out = tile_as_row(items, item, rows).out;
  for (Index i = 0; i < rows.count; i += width<Word<Acc>>)
    write_or_defer(out, 0, i, rounded<T>(*sums++), deferred);
}

/// One worker's rows of every item. Where a certificate leaves many short rows undecided, the next
/// tiles go to `checking` instead. Returns the sum of what repair(tile, cells) returns.
template <Real T, class Tiles, class Checking, class Repair>
Index multiply_my_rows(const MatrixProduct<T>& items, int worker, Range mine, const Tiles& tiles,
                       const Checking* checking, const Repair& repair) {
  const Range columns{0, items.a.columns};
  std::vector<Cell> deferred;
  const bool never_certifies =
      checking != nullptr && columns.count <= tuning::terms_without_certificate;
  int without_certificate = 0;
  Index fallbacks = 0;
  for (Index item = 0; item < items.a.batch; ++item) {
    for (Index done = 0; done < mine.count; done += tiles.tile_rows()) {
      const Range rows = mine.slice(done, tiles.tile_rows());
      if (never_certifies || without_certificate > 0) {
        without_certificate -= never_certifies ? 0 : 1;
        write_rows(items, item, rows, checking->sum(worker, item, rows, columns), deferred);
      } else {
        write_rows(items, item, rows, tiles.sum(worker, item, rows, columns), deferred);
      }
      if (deferred.empty()) continue;
      const Index left =
          repair(tile_as_row(items, item, rows), Cells{deferred.data(), std::ssize(deferred)});
      if (checking != nullptr && tuning::rows_per_tie * (std::ssize(deferred) - left) >= rows.count)
        without_certificate = tuning::tiles_without_certificate;
      fallbacks += left;
      deferred.clear();
    }
  }
  return fallbacks;
}

}  // namespace

Index HostEngine::share_matvecs(const MatrixProduct<T>& batch, TakeItems take) {
  return share_batch(batch, tuning::terms_per_worker, take);
}

bool HostEngine::prefers_split_rows(const Matrices<const T>& a) const {
  // Columns are read best in long runs, so a column-major matrix needs more rows to split them.
  const Index enough_rows = Index{a.column_stride == 1 ? 32 : 256} * workers_.size();
  return workers_.size() > 1 && a.rows < enough_rows &&
         a.columns >= Index{order::matvec_chunk<T>} * 4 * workers_.size();
}

// Workers split the rows, and each repairs a tile while it is in its cache.
Index HostEngine::multiply_rows(Mode mode, const MatrixProduct<T>& items, Repair repair) {
  const Arena::Scope scope(arena());
  Workspace* const own = workspace().for_workers(workers_.size());
  const auto repair_on = [&](int worker, const MatrixProduct<T>& tile, Cells cells) {
    HostEngine one(Workers(), own + worker);
    return repair(one, tile, cells);
  };
  std::atomic<Index> fallbacks = 0;
  with_accumulator<T>(mode, [&]<class Acc>(Acc) {
    RowTiles<Acc, T> tiles(workers_, arena(), items.a, items.b);
    std::optional<RowTiles<accumulators::TieDecider<T>, T>> checking;
    if (Acc::traits.is_certified && items.a.columns <= tuning::few_terms &&
        (items.a.batch > 1 || items.a.rows > tiles.tile_rows()))
      checking.emplace(workers_, arena(), items.a, items.b);
    if (workspace().is_measuring()) {
      const MatrixProduct<T> tile = tile_as_row(items, 0, {0, tiles.tile_rows()});
      for (int worker = 0; worker < workers_.size() && items.out.is_reproducible; ++worker)
        repair_on(worker, tile, {nullptr, tile.out.c.size()});
      return;
    }
    tiles.prepare();
    if (checking) checking->prepare();
    workers_.run("samesum::matvec", [&](int worker) {
      const Range mine =
          Range{0, items.a.rows}.share(worker, workers_.size(), order::matvec_lanes<T>);
      fallbacks += multiply_my_rows(items, worker, mine, tiles, checking ? &*checking : nullptr,
                                    [&](const MatrixProduct<T>& tile, Cells cells) {
                                      return repair_on(worker, tile, cells);
                                    });
    });
  });
  return fallbacks;
}

void HostEngine::sum_rows(Mode mode, const Matrices<const T>& a, const Matrices<const T>& x,
                          Node<T>* totals_on_host) {
  const Arena::Scope scope(arena());
  with_accumulator<T>(mode, [&]<class Acc>(Acc) {
    SplitRows<Acc, T> rows(workers_, arena(), a, x);
    if (!workspace().is_measuring()) rows.sum(mode, totals_on_host);
  });
}

}  // namespace samesum::detail::inline SAMESUM_TARGET
