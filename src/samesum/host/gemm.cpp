// GEMM on a CPU: BLIS's loops around the micro-kernel. Unlike there, a slab's sums are
// not added into C. They wait in the tree, so no block size can change the rounding.

#include <algorithm>
#include <vector>

#include "samesum/core/node.hpp"
#include "samesum/driver/panels.hpp"
#include "samesum/host/engine.hpp"
#include "samesum/host/gemm_unpacked.hpp"
#include "samesum/host/micro_kernel.hpp"
#include "samesum/host/packing.hpp"

namespace samesum::detail::inline SAMESUM_TARGET {
namespace {

/// One block of outputs. B is packed a panel at a time for all workers; each worker packs slabs
/// of A for its own rectangle of register tiles.
template <class Kernel, Real T>
class HostBlock {
 public:
  HostBlock(const Workers& workers, Workspace& workspace, const Output<T>& out, Index depth)
      : workers_(workers.for_work(out.c[0].size() * larger<Index>(depth, 8),
                                  tuning::products_per_worker)),
        out_(out),
        depth_(depth),
        slab_depth_(depth_of_slab(workspace.blocking)),
        row_tiles_(ceil_div(out.c.rows, Kernel::rows)),
        column_tiles_(ceil_div(out.c.columns, Kernel::columns)),
        slab_tiles_(
            smaller(ceil_div(workspace.blocking.slab_rows, Kernel::rows * narrowing), row_tiles_)),
        strip_depth_(smaller(depth, slab_depth_) +
                     (Method::uses_norms ? StripNorms<1>::count(smaller(depth, slab_depth_)) : 0)),
        levels_(Method::levels(depth, slab_depth_)),
        slab_levels_(smaller(levels_, Method::levels(slab_depth_, slab_depth_))),
        deferred_(static_cast<std::size_t>(workers_.size() - 1)) {
    const Index panel_depth = smaller(depth, workspace.blocking.panel_depth);
    // A naive sum lasts through every panel.
    panel_levels_ = Method::uses_tree ? Method::levels(panel_depth, slab_depth_) : 0;
    choose_worker_grid();
    const Index slabs = ceil_div(panel_depth, slab_depth_);
    Arena& arena = workspace.on_host();
    packed_b_ = arena.take<W>(slabs * column_tiles_ * b_strip());
    lasting_ = arena.take<Tile>((levels_ - panel_levels_) * row_tiles_ * column_tiles_);
    private_tiles_ = slab_levels_ + (panel_levels_ - slab_levels_) * tiles_per_sweep() +
                     ceil_div(slab_tiles_ * a_strip() * Index{sizeof(W)}, sizeof(Tile));
    private_ = arena.take<Tile>(workers_.size() * private_tiles_);
  }

  /// Panels come in order, and the last one writes the outputs. A batch has only one.
  void add(const PanelPair<T>& panel, Range terms) {
    const Matrices<T> all = out_.c;
    for (Index item = 0; item < all.batch; ++item) {
      out_.c.data = all[item].data;
      item_ = static_cast<int>(item);
      workers_.run("samesum::gemm_pack", [&](int worker) { pack_b(panel.b[item], worker); });
      workers_.run("samesum::gemm", [&](int worker) { multiply(panel.a[item], terms, worker); });
    }
    out_.c = all;
  }

  /// The outputs that are still unwritten.
  std::vector<Cell> take_deferred() {
    for (const auto& more : deferred_) cells_.insert(cells_.end(), more.begin(), more.end());
    return std::move(cells_);
  }

 private:
  using Method = typename Kernel::Method;
  using Tile = typename Kernel::Tile;
  using W = typename Kernel::W;

  /// Floats add a certified leaf twice as quickly, so their slab is twice as deep and half as tall.
  static constexpr int narrowing = Method::uses_norms && std::is_same_v<T, float> ? 2 : 1;

  static Index depth_of_slab(const Blocking& blocking) {
    const int slabs = Method::uses_norms ? tuning::slabs_in_certified_leaf * narrowing : 1;
    return smaller(blocking.slab_depth * slabs, smaller<Index>(blocking.panel_depth, 2048));
  }

  [[nodiscard]] Index a_strip() const { return strip_depth_ * Kernel::rows; }
  [[nodiscard]] Index b_strip() const { return strip_depth_ * Kernel::columns; }
  [[nodiscard]] int packs_in(Index column_tile) const {
    const Index columns = out_.c.columns - column_tile * Kernel::columns;
    return static_cast<int>(smaller<Index>(ceil_div(columns, pack_width<W>), Kernel::packs));
  }
  [[nodiscard]] Index tiles_per_sweep() const {
    return slab_tiles_ * ceil_div(column_tiles_, across_);
  }

  /// Workers side by side pack the same rows of A, which costs about one more tile each. Workers
  /// above each other read columns of B that another packed, which costs about a quarter of one.
  void choose_worker_grid() {
    const auto cost = [&](int across) {
      return (4 * ceil_div(row_tiles_, workers_.size() / across) + 1) *
             (ceil_div(column_tiles_, across) + 1);
    };
    for (int across = 2; across <= workers_.size(); ++across) {
      if (workers_.size() % across == 0 && cost(across) < cost(across_)) across_ = across;
    }
  }

  void pack_b(const Matrices<const T>& b, int worker) const {
    const Range tiles = Range{0, column_tiles_}.share(worker, workers_.size());
    const auto mine =
        b.with_columns({tiles.first * Kernel::columns, tiles.count * Kernel::columns});
    W* to = packed_b_ + tiles.first * b_strip();
    for (Index k = 0; k < b.rows; k += slab_depth_, to += column_tiles_ * b_strip()) {
      const auto slab = mine.with_rows({k, slab_depth_}).transposed();
      Strips<Kernel::columns, W, T>::pack(slab, to, b_strip());
      if constexpr (Method::uses_norms) {
        append_norms<Kernel::columns, T, LargestSize>(to, tiles.count, b_strip(),
                                                      static_cast<int>(slab.columns));
      }
    }
  }

  void multiply(const Matrices<const T>& a, Range terms, int worker) {
    const Range my_rows = Range{0, row_tiles_}.share(worker / across_, workers_.size() / across_);
    const Range columns = Range{0, column_tiles_}.share(worker % across_, across_);
    Tile* const mine = private_ + worker * private_tiles_;
    Tile* const swept = mine + slab_levels_;
    W* const packed_a =
        reinterpret_cast<W*>(swept + (panel_levels_ - slab_levels_) * tiles_per_sweep());
    auto& deferred = worker == 0 ? cells_ : deferred_[static_cast<std::size_t>(worker - 1)];

    const std::size_t earlier = deferred.size();
    for (Index done = 0; done < my_rows.count; done += slab_tiles_) {
      const Range rows = my_rows.slice(done, slab_tiles_);
      typename Kernel::Level levels[highest_level];
      for (int l = 0; l < levels_; ++l) {
        if (l < slab_levels_) {
          levels[l] = {mine + l, 0};
        } else if (l < panel_levels_) {
          levels[l] = {swept + (l - slab_levels_) * tiles_per_sweep(), 1};
        } else {
          const Index before = rows.first * column_tiles_ + rows.count * columns.first;
          levels[l] = {lasting_ + (l - panel_levels_) * row_tiles_ * column_tiles_ + before, 1};
        }
      }
      const W* b = packed_b_;
      for (Index k = 0; k < terms.count; k += slab_depth_, b += column_tiles_ * b_strip()) {
        const auto slab =
            a.block({rows.first * Kernel::rows, rows.count * Kernel::rows}, {k, slab_depth_});
        Strips<Kernel::rows, W, T>::pack(slab, packed_a, a_strip());
        if constexpr (Method::uses_norms) {
          append_norms<Kernel::rows, T, SumOfSizes>(packed_a, rows.count, a_strip(),
                                                    static_cast<int>(slab.columns));
        }
        const Index leaf_terms = Method::leaf_terms(slab_depth_);
        const Index first = terms.first + k;
        sweep({static_cast<int>(slab.columns), static_cast<int>(leaf_terms), first / leaf_terms,
               first + slab.columns == depth_, levels},
              packed_a, b, rows, columns, deferred);
      }
    }
    for (Cell& cell : std::span(deferred).subspan(earlier)) cell.item = item_;
  }

  void sweep(const typename Kernel::Slab& slab, const W* a, const W* b, Range rows, Range columns,
             std::vector<Cell>& deferred) const {
    constexpr Index line = tuning::cache_line / sizeof(W);
    Tile sums;
    if (depth_ <= tuning::gemm_few_terms) {
      // Writing is most of the work, and is quickest along the rows.
      for (Index i = 0; i < rows.count; ++i) {
        for (Index j = columns.first; j < columns.end(); ++j) {
          Kernel::run(slab, a + i * a_strip(), b + j * b_strip(), packs_in(j), 0, sums);
          Kernel::write(sums, out_, (rows.first + i) * Kernel::rows, j * Kernel::columns, deferred);
        }
      }
      return;
    }
    const Index asked = b_strip() * Index{sizeof(W)} <= tuning::prefetched_strip ? b_strip() : 0;
    Index tile = 0;
    for (Index j = columns.first; j < columns.end(); ++j) {
      for (Index i = 0; i < rows.count; ++i, ++tile) {
        const Index row = (rows.first + i) * Kernel::rows;
        // The next strip of B, and the outputs, are far away. Each tile asks for its share.
        for (Index at = i * line; at < asked; at += rows.count * line)
          prefetch(b, ((j + 1) * b_strip() + at) * Index{sizeof(W)});
        if (slab.is_last) prefetch_outputs(row, j * Kernel::columns);
        Kernel::run(slab, a + i * a_strip(), b + j * b_strip(), packs_in(j), tile, sums);
        if (slab.is_last) Kernel::write(sums, out_, row, j * Kernel::columns, deferred);
      }
    }
  }

  /// A row of a tile need not start a cache line, so this asks for both of its ends.
  SAMESUM_HOST_INLINE void prefetch_outputs(Index row, Index column) const {
    const Matrices<T>& c = out_.c;
    for (int r = 0; r < Kernel::rows; ++r) {
      for (const Index j : {column, column + Kernel::columns - 1})
        prefetch(c.data, ((row + r) * c.row_stride + j * c.column_stride) * Index{sizeof(T)});
    }
  }

  Workers workers_;
  Output<T> out_;
  Index depth_;
  Index slab_depth_;
  Index row_tiles_;
  Index column_tiles_;
  Index slab_tiles_;
  Index strip_depth_;
  int levels_;        // of the whole tree
  int slab_levels_;   // that finish within a slab
  int panel_levels_;  // that finish within a panel
  int item_ = 0;
  int across_ = 1;  // workers in each row of their grid
  Index private_tiles_;
  W* packed_b_;
  Tile* lasting_;
  Tile* private_;
  std::vector<Cell> cells_;                  // worker 0's
  std::vector<std::vector<Cell>> deferred_;  // the others'
};

/// About the time of a product in one kernel, counted in terms of one output. Packs run along the
/// rows of C. Starting and finishing an output is as much as 12 terms, and a store across rows 32.
template <class Kernel, Real T>
double cost_in(const Matrices<T>& c, Index depth) {
  const auto padded = round_up(c.rows, Kernel::rows) * round_up(c.columns, Kernel::columns);
  const double terms = static_cast<double>(depth) * (Kernel::packs == 1 ? 1.25 : 1) + 12;
  const double stores = c.column_stride == 1 ? 0 : 32.0 * static_cast<double>(c.rows * c.columns);
  return static_cast<double>(padded) * terms + stores;
}

template <Real T>
bool is_better_unpacked(Mode mode, const Panels<T>& panels, const Matrices<T>& c) {
  const Index most =
      mode == Mode::exact ? tuning::unpacked_exact_products<T> : tuning::unpacked_products;
  const bool is_small = panels.depth() <= order::leaf_terms && c[0].size() * panels.depth() <= most;
  // One row of tiles cannot repay packing B, unless for the certificate that comes with it.
  const Index rows = mode == Mode::exact ? tuning::unpacked_exact_rows<T> : tuning::unpacked_rows;
  const bool reads_b_once = c.rows <= rows && panels.depth() <= tuning::most_streams;
  return panels.is_in_place() && panels.mine().b.column_stride == 1 && (is_small || reads_b_once);
}

/// Calls use(kernel) with the quicker of the mode's two.
template <Real T, class Use>
auto with_kernel(Mode mode, const Matrices<T>& c, Index depth, const Use& use) {
  return with_accumulator<T>(mode, [&]<class Acc>(Acc) {
    using Wide = MicroKernel<Acc, T, false>;
    using Narrow = MicroKernel<Acc, T, true>;
    return cost_in<Narrow>(c, depth) < cost_in<Wide>(c, depth) ? use(Narrow{}) : use(Wide{});
  });
}

}  // namespace

Index HostEngine::share_gemms(Mode mode, const MatrixProduct<T>& batch, TakeItems take) {
  const auto cost = [&](const Matrices<T>& c) {
    const Index depth = batch.a.columns;
    return with_kernel(mode, c, depth,
                       [&]<class Kernel>(Kernel) { return cost_in<Kernel>(c, depth); });
  };
  const bool is_turned = cost(batch.out.c.transposed()) < cost(batch.out.c);
  return share_batch(is_turned ? batch.transposed() : batch, tuning::products_per_worker, take);
}

GemmLimits HostEngine::gemm_limits(Mode mode, const MatrixProduct<T>& items) {
  const Blocking& blocking = workspace().blocking;
  const bool is_one_panel = items.a.columns <= blocking.panel_depth;
  // Larger blocks pack each operand less often. They cost memory only for sums that outlast a
  // panel.
  const auto bytes = with_accumulator<T>(mode, []<class Acc>(Acc) { return sizeof(Acc); });
  const Index taller = larger(is_one_panel ? 4 : (bytes <= 8 ? 2 : 1), workers_.size() / 4);
  const Index wider = bytes == 4 ? 2 : 1;
  // Small items share the cost of starting a block, and their operands are still in cache when
  // some of their outputs are summed again.
  const Index elements = larger(items.out.c[0].size(), items.a[0].size() + items.b[0].size());
  const Index together = is_one_panel ? tuning::gemm_elements_together / (elements + 1) : 1;
  return {larger<Index>(together, 1), blocking.panel_rows * taller, blocking.panel_columns * wider,
          tuning::side_worth_a_sample};
}

Cells HostEngine::multiply_block(Mode mode, Panels<T>& panels, const Output<T>& out) {
  std::vector<Cell> deferred;
  const auto multiply_packed = [&]<class Kernel>(Kernel) {
    const Arena::Scope scope(arena());
    HostBlock<Kernel, T> block(workers_, workspace(), out, panels.depth());
    if (workspace().is_measuring()) return;
    panels.for_each(workspace().blocking.panel_depth, [&](const PanelPair<T>& panel, Range terms) {
      if (out.c.size() > 0) block.add(panel, terms);
    });
    deferred = block.take_deferred();
  };
  if (workspace().is_measuring()) {
    // A smaller block may choose the other kernel.
    with_accumulator<T>(mode, [&]<class Acc>(Acc) {
      multiply_packed(MicroKernel<Acc, T, false>{});
      multiply_packed(MicroKernel<Acc, T, true>{});
    });
    const Index most = out.is_reproducible ? out.c.size() : 0;
    return {arena().take<Cell>(most), most};
  }
  if (is_better_unpacked(mode, panels, out.c)) {
    with_accumulator<T>(mode, [&]<class Acc>(Acc) {
      multiply_unpacked<UnpackedSum<Acc, T>, T>({panels.mine().a, panels.mine().b, out}, deferred);
    });
  } else {
    with_kernel(mode, out.c, panels.depth(), multiply_packed);
  }
  Cell* const list = arena().take<Cell>(std::ssize(deferred));
  std::copy(deferred.begin(), deferred.end(), list);
  return {list, std::ssize(deferred)};
}

}  // namespace samesum::detail::inline SAMESUM_TARGET
