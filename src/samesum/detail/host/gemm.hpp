#pragma once
// The GEMM engine for CPUs: BLIS's loops around the micro-kernel. Unlike there, a slab's sums are
// not added into C. They wait in the tree, so no block size can change the rounding.

#include <algorithm>
#include <functional>
#include <vector>

#include "samesum/detail/host/batch.hpp"
#include "samesum/detail/host/micro_kernel.hpp"
#include "samesum/detail/host/packing.hpp"
#include "samesum/detail/panels.hpp"

namespace samesum::detail {

/// One block of outputs. B is packed a panel at a time for all workers; each worker packs slabs
/// of A for its own rectangle of register tiles.
template <SumMode Mode, Real T>
class HostBlock {
 public:
  HostBlock(const Workers& workers, Workspace& workspace, const Output<Mode, T>& out, Index depth)
      : workers_(
            workers.for_work(out.c.size() * larger<Index>(depth, 8), tuning::products_per_worker)),
        out_(out),
        depth_(depth),
        slab_depth_(workspace.blocking.slab_depth),
        row_tiles_(ceil_div(out.c.rows, Kernel::rows)),
        column_tiles_(ceil_div(out.c.columns, Kernel::columns)),
        slab_tiles_(smaller(ceil_div(workspace.blocking.slab_rows, Kernel::rows), row_tiles_)),
        strip_depth_(smaller(depth, slab_depth_) + (Method::uses_norms ? 1 : 0)),
        levels_(Method::levels(depth, slab_depth_)),
        slab_levels_(smaller(levels_, Method::levels(slab_depth_, slab_depth_))),
        deferred_(static_cast<std::size_t>(workers_.size() - 1)) {
    const Index panel_depth = smaller(depth, workspace.blocking.panel_depth);
    // A naive sum lasts through every panel.
    panel_levels_ = Method::uses_tree ? Method::levels(panel_depth, slab_depth_) : 0;
    choose_worker_grid();
    const Index slabs = ceil_div(panel_depth, slab_depth_);
    packed_b_ = workspace.reserve<W>(Use::packed_b, slabs * column_tiles_ * b_strip());
    lasting_ =
        workspace.reserve<Tile>(Use::sums, (levels_ - panel_levels_) * row_tiles_ * column_tiles_);
    private_tiles_ = slab_levels_ + (panel_levels_ - slab_levels_) * tiles_per_sweep() +
                     ceil_div(slab_tiles_ * a_strip() * Index{sizeof(W)}, sizeof(Tile));
    private_ = workspace.reserve<Tile>(Use::private_sums, workers_.size() * private_tiles_);
  }

  /// Panels come in order, and the last one writes the outputs.
  void add(const PanelPair<T>& panel, Range terms) {
    workers_.run("samesum::gemm_pack", [&](int worker) { pack_b(panel.b, worker); });
    workers_.run("samesum::gemm", [&](int worker) { multiply(panel.a, terms, worker); });
  }

  /// The outputs that are still unwritten.
  const std::vector<Cell>& deferred() {
    for (const auto& more : deferred_) cells_.insert(cells_.end(), more.begin(), more.end());
    deferred_.clear();
    return cells_;
  }

 private:
  using Kernel = MicroKernel<Mode, T>;
  using Method = typename Kernel::Method;
  using Tile = typename Kernel::Tile;
  using W = typename Kernel::W;

  [[nodiscard]] Index a_strip() const { return strip_depth_ * Kernel::rows; }
  [[nodiscard]] Index b_strip() const { return strip_depth_ * Kernel::columns; }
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
      pack_strips<Kernel::columns>(slab, to, b_strip());
      if constexpr (Method::uses_norms) {
        append_norms<Kernel::columns>(to, tiles.count, b_strip(), slab.columns,
                                      [](W norm, W size) { return larger(norm, size); });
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

    for (Index done = 0; done < my_rows.count; done += slab_tiles_) {
      const Range rows = my_rows.slice(done, slab_tiles_);
      typename Kernel::Level levels[64];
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
        pack_strips<Kernel::rows>(slab, packed_a, a_strip());
        if constexpr (Method::uses_norms) {
          append_norms<Kernel::rows>(packed_a, rows.count, a_strip(), slab.columns, std::plus<>{});
        }
        const Index leaf_terms = Method::leaf_terms(slab_depth_);
        const Index first = terms.first + k;
        sweep({static_cast<int>(slab.columns), static_cast<int>(leaf_terms), first / leaf_terms,
               first + slab.columns == depth_, levels},
              packed_a, b, rows, columns, deferred);
      }
    }
  }

  void sweep(const typename Kernel::Slab& slab, const W* a, const W* b, Range rows, Range columns,
             std::vector<Cell>& deferred) const {
    constexpr Index line = tuning::cache_line / sizeof(W);
    Index tile = 0;
    Tile sums;
    for (Index j = columns.first; j < columns.end(); ++j) {
      for (Index i = 0; i < rows.count; ++i, ++tile) {
        const Index row = (rows.first + i) * Kernel::rows;
        // The next strip of B, and the outputs, are far away. Each tile asks for its share.
        for (Index at = i * line; at < b_strip(); at += rows.count * line)
          prefetch(b, ((j + 1) * b_strip() + at) * Index{sizeof(W)});
        if (slab.is_last) prefetch_outputs(row, j * Kernel::columns);
        Kernel::run(slab, a + i * a_strip(), b + j * b_strip(), tile, sums);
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
  Output<Mode, T> out_;
  Index depth_;
  Index slab_depth_;
  Index row_tiles_;
  Index column_tiles_;
  Index slab_tiles_;
  Index strip_depth_;
  int levels_;        // of the whole tree
  int slab_levels_;   // that finish within a slab
  int panel_levels_;  // that finish within a panel
  int across_ = 1;    // workers in each row of their grid
  Index private_tiles_;
  W* packed_b_;
  Tile* lasting_;
  Tile* private_;
  std::vector<Cell> cells_;                  // worker 0's
  std::vector<std::vector<Cell>> deferred_;  // the others'
};

/// Computes one block of outputs, of at least one term. Returns how many fell back.
template <SumMode Mode, Real T>
Index multiply_block(const Workers& workers, Workspace& workspace, Panels<T>& panels,
                     const Output<Mode, T>& out) {
  HostBlock<Mode, T> block(workers, workspace, out, panels.depth());
  const Range all{0, panels.depth()};
  for (Index done = 0; done < all.count; done += workspace.blocking.panel_depth) {
    const Range terms = all.slice(done, workspace.blocking.panel_depth);
    const PanelPair<T> panel = panels.fetch(terms);
    if (out.c.size() > 0) block.add(panel, terms);
  }
  const std::vector<Cell>& cells = block.deferred();
  repair(workers, workspace, panels, std::span(cells), out);
  return std::ssize(cells);
}

/// Whether no output is certified, in a sample from all over a large block.
template <Real T>
bool seems_to_cancel(Workspace& workspace, const PanelPair<T>& operands) {
  constexpr Index side = 8;
  const auto sample_rows = [](Matrices<const T> m) {
    m.row_stride *= (m.rows / side - 1) | 1;  // An odd step meets both colours of a checkerboard.
    m.rows = side;
    return m;
  };
  if (smaller(operands.a.rows, operands.b.columns) < tuning::side_worth_a_sample) return false;
  PanelsInPlace<T> sample(sample_rows(operands.a),
                          sample_rows(operands.b.transposed()).transposed());
  T unused[side * side];
  const Output<Exact, T> out{{unused, side, side, side, 1}, 1, 0};
  return multiply_block(Workers(), workspace, sample, out) == side * side;
}

/// As multiply_block. It can see all of the operands, so it need not try a certificate that will
/// fail.
template <SumMode Mode, Real T>
Index multiply_in_place(const Workers& workers, Workspace& workspace, const PanelPair<T>& operands,
                        const Output<Mode, T>& out) {
  PanelsInPlace<T> panels(operands.a, operands.b);
  if (!std::is_same_v<Mode, Exact> || !seems_to_cancel(workspace, operands))
    return multiply_block(workers, workspace, panels, out);
  repair(workers, workspace, panels, std::span<const Cell>(all_cells(out.c.rows, out.c.columns)),
         out);
  return out.c.size();
}

/// Packs run along the rows of C. Turns the product if that wastes less of each register tile,
/// counting a store across rows as 32 terms' work.
template <SumMode Mode, Real T>
bool better_transposed(const MatrixProduct<Mode, T>& product) {
  using Kernel = MicroKernel<Mode, T>;
  const auto cost = [&](const Matrices<T>& c) {
    const double padded =
        static_cast<double>(round_up(c.rows, Kernel::rows) * round_up(c.columns, Kernel::columns));
    const double stores = c.column_stride == 1 ? 0 : 32.0 * static_cast<double>(c.rows * c.columns);
    return padded * static_cast<double>(product.a.columns) + stores;
  };
  return cost(product.out.c.transposed()) < cost(product.out.c);
}

template <SumMode Mode, Real T>
Index multiply_items(const Workers& workers, Workspace& workspace,
                     const MatrixProduct<Mode, T>& items) {
  const Blocking& blocking = workspace.blocking;
  // Taller blocks pack B less often. They cost memory only for sums that outlast a panel.
  const Index taller = larger(items.a.columns <= blocking.panel_depth ? 4 : 1, workers.size() / 4);
  Index fallbacks = 0;
  for (Index item = 0; item < items.a.batch; ++item) {
    const Matrices<T> c = items.out.c[item];
    for_each_block(c.rows, c.columns, blocking.panel_rows * taller, blocking.panel_columns,
                   [&](Range rows, Range columns) {
                     fallbacks += multiply_in_place(
                         workers, workspace,
                         {items.a[item].with_rows(rows), items.b[item].with_columns(columns)},
                         items.out.into(c.block(rows, columns)));
                   });
  }
  return fallbacks;
}

template <SumMode Mode, Real T>
Index gemm(const Workers& workers, Workspace& workspace, const MatrixProduct<Mode, T>& product) {
  return share_batch(workers, workspace,
                     better_transposed(product) ? product.transposed() : product,
                     tuning::products_per_worker, multiply_items<Mode, T>);
}

}  // namespace samesum::detail
