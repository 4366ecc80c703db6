// GEMM in a mode's own sums: pack a run of terms, multiply its tiles, and merge the runs.

#include "samesum/device/gemm.hpp"

#include <bit>
#include <cmath>
#include <random>
#include <vector>

#include "samesum/core/node.hpp"
#include "samesum/device/engine.hpp"
#include "samesum/device/packing.hpp"

namespace samesum::detail::inline SAMESUM_ON_DEVICE {

using T = DeviceEngine::T;

namespace {

bool is_small(const Matrices<T>& c, Index depth) {
  return depth <= order::leaf_terms && c.rows * c.columns <= 1024;
}

/// How many values the packed operands should stay within.
Index packing_budget(const Blocking& blocking) {
  return 32 * (blocking.panel_rows + blocking.panel_columns) * blocking.panel_depth;
}

/// One block of outputs on the tile kernel. No buffer is larger for a smaller block, so the largest
/// block measures them all.
template <class Acc>
class TiledBlock {
 public:
  using Kernel = MultiplyTiles<Acc, T>;
  using Method = typename Kernel::Method;
  using Shape = typename Kernel::Shape;
  using W = typename Kernel::W;

  TiledBlock(const Device& device, Workspace& workspace, const Panels<T>& panels,
             const DeferringOutput<T>& output)
      : device_(device), hardware_(hardware_of(device)), panels_(panels) {
    const Blocking& blocking = workspace.blocking;
    const Matrices<T>& c = output.out.c;
    rows_ = round_up(c.rows, Shape::rows);
    columns_ = round_up(c.columns, Shape::columns);
    tiles_ = c.batch * rows_ * columns_ / Kernel::tile_outputs;
    kernel_.output = output;
    kernel_.leaf_terms = static_cast<int>(Method::leaf_terms(blocking.slab_depth));
    divide_scratch();

    const Index lines = larger<Index>(c.batch * (rows_ + columns_), 1);
    const Index budget = larger(packing_budget(blocking), lines * blocking.panel_depth);
    const Index longest = panels.longest_run(smaller(panels.depth(), most_terms));
    run_terms_ = smaller(
        static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(budget / lines))), most_terms);
    const Index runs = ceil_div(panels.depth(), panels.longest_run(run_terms_));
    const Index leaves = Method::uses_tree ? ceil_div(longest, kernel_.leaf_terms) : 1;
    const Index values = smaller(lines * round_up(longest, Shape::step), budget);
    const Index split_nodes =
        smaller(c.size() * leaves, Index{hardware_.multiprocessors} * Kernel::tile_outputs);
    const int far_levels =
        larger(levels_for(leaves) - Kernel::register_levels - kernel_.scratch_levels, 0);

    Arena& arena = device.arena_in(workspace);
    packed_ = arena.take<W>(values);
    norms_ = arena.take<W>(Method::uses_norms ? values / kernel_.leaf_terms + lines : 0);
    kernel_.nodes = arena.take<Acc>(larger(runs > 1 ? c.size() : 0, 2 * split_nodes));
    kernel_.far_levels =
        arena.take<Acc>(far_levels * league_for(tiles_ * leaves) * Kernel::tile_outputs);
    kept_ = arena.take<Acc>(Method::uses_tree ? levels_for(runs) * c.size() : 0);
  }

  void multiply(bool uses_matrix_unit) {
    kernel_.uses_matrix_unit = uses_matrix_unit;
    Index run = 0;
    panels_.for_each(run_terms_, [&](const PanelPair<T>& panel, Range terms) {
      if (tiles_ > 0) multiply_run(panel, run++, terms.end() == panels_.depth());
    });
  }

  /// For a product of one leaf. It writes no output.
  const Acc* unrounded_sums_on_matrix_unit() {
    kernel_.uses_matrix_unit = true;
    panels_.for_each(run_terms_, [&](const PanelPair<T>& panel, Range) { launch(panel, false); });
    return kernel_.nodes;
  }

 private:
  static constexpr Index most_terms = Index{1} << 16;  // in a run

  /// Spare scratch goes first to levels of the tree, and then to a third step of factors.
  void divide_scratch() {
    constexpr int step_bytes = sizeof(typename Kernel::Scratch);
    constexpr int level_bytes = Kernel::tile_outputs * sizeof(Acc);
    static_assert(2 * step_bytes <= 60 << 10);
    const int spare = hardware_.scratch_bytes - 2 * step_bytes;
    kernel_.scratch_levels = Method::uses_tree ? smaller(spare / level_bytes, 2) : 0;
    kernel_.steps = spare - kernel_.scratch_levels * level_bytes >= step_bytes ? 3 : 2;
    scratch_bytes_ = kernel_.steps * step_bytes + kernel_.scratch_levels * level_bytes;
  }

  [[nodiscard]] Index league_for(Index work) const {
    return smaller<Index>(work, 2 * hardware_.multiprocessors);
  }

  /// Returns the lines as they lie if the kernel can read them so, and else a copy in `room`.
  Matrices<const W> pack(const Matrices<const T>& lines, Index padded_lines, W* room) const {
    const Index terms = round_up(lines.columns, Shape::step);
    if constexpr (std::is_same_v<T, W>) {
      if (lines.row_stride == 1 && lines.rows == padded_lines && lines.columns == terms &&
          is_aligned(lines.data) && (lines.column_stride | lines.batch_stride) % Shape::wide == 0)
        return lines.transposed();
    }
    const PackLines<T, W> kernel{
        lines, {room, terms, padded_lines, padded_lines, 1, lines.batch, terms * padded_lines}};
    device_.run("samesum::gemm_pack", kernel.league(), kernel);
    return kernel.packed.read_only();
  }

  Matrices<const W> norms_of(const Matrices<const W>& packed, bool takes_sum, W* room) const {
    const Index leaves = ceil_div(packed.rows, kernel_.leaf_terms);
    const Matrices<W> norms{room, leaves,       packed.columns,         packed.columns,
                            1,    packed.batch, leaves * packed.columns};
    device_.for_each("samesum::gemm_norms", norms.size(),
                     FindNorms<W>{packed, norms, kernel_.leaf_terms, takes_sum});
    return norms.read_only();
  }

  /// Halves the parts, at borders of the tree, while the tiles leave most of the device idle.
  void split(int terms) {
    kernel_.terms = terms;
    kernel_.part_terms = 1 << levels_for(terms);
    while (Method::uses_tree && kernel_.part_terms > 2 * kernel_.leaf_terms &&
           tiles_ * ceil_div(terms, kernel_.part_terms / 2) <= hardware_.multiprocessors)
      kernel_.part_terms /= 2;
    kernel_.parts = static_cast<int>(ceil_div(terms, kernel_.part_terms));
    if (!Method::uses_tree) kernel_.leaf_terms = kernel_.part_terms;
  }

  void launch(const PanelPair<T>& panel, bool may_write) {
    split(static_cast<int>(panel.a.columns));
    kernel_.a = pack(panel.a, rows_, packed_);
    kernel_.b = pack(panel.b.transposed(), columns_, packed_ + kernel_.a.size());
    if constexpr (Method::uses_norms) {
      kernel_.a_norms = norms_of(kernel_.a, true, norms_);
      kernel_.b_norms = norms_of(kernel_.b, false, norms_ + kernel_.a_norms.size());
    }
    kernel_.writes_outputs = may_write && kernel_.parts == 1;
    device_.run("samesum::gemm", league_for(tiles_ * kernel_.parts), kernel_, scratch_bytes_);
  }

  void multiply_run(const PanelPair<T>& panel, Index run, bool is_last) {
    kernel_.continues = run > 0;
    launch(panel, is_last && (!Method::uses_tree || run == 0));
    if constexpr (Method::uses_tree) {
      if (kernel_.writes_outputs) return;
      const Nodes<Acc> nodes = merge_until(
          device_, fan_in, Nodes<Acc>{kernel_.nodes, kernel_.output.out.c.size(), kernel_.parts});
      device_.for_each("samesum::gemm_merge", nodes.sums,
                       FinishOutputs<Acc, T>{nodes, kernel_.output, run, is_last, kept_});
    }
  }

  const Device& device_;
  Hardware hardware_;
  const Panels<T>& panels_;
  Kernel kernel_{};
  Index rows_;
  Index columns_;
  Index tiles_;
  Index run_terms_;
  int scratch_bytes_ = 0;
  W* packed_;
  W* norms_;
  Acc* kept_;
};

/// No manual promises that the matrix instruction is a chain of fused multiply-adds, in the order
/// of the terms. This tries a tile's unrounded sums: wide, tied, subnormal and overflowing ones.
bool matrix_unit_keeps_the_order(const Device& device) {
  using Acc = accumulators::Plain<double>;
  using Format = std::numeric_limits<T>;
  constexpr Index m = Tile<Acc>::rows;
  constexpr Index n = Tile<Acc>::columns;
  constexpr Index k = order::leaf_terms;
  std::mt19937_64 random(1);
  std::vector<T> lines((m + n) * k);
  for (std::size_t e = 0; e < lines.size(); ++e) {
    const auto x = static_cast<T>(std::ldexp(static_cast<std::int64_t>(random()), -63));
    const auto shift = static_cast<int>(random() % 32);
    const T kinds[] = {x,
                       std::ldexp(x, 2 * shift - 32),
                       std::ldexp(std::round(4 * x), shift % 2 * (shift % 3 - 27)),
                       std::ldexp(x, Format::min_exponent / 2 - shift),
                       std::ldexp(x, Format::min_exponent - shift),
                       std::ldexp(x, Format::max_exponent / 2 + 1 - shift % 4)};
    lines[e] = kinds[e / k % std::size(kinds)];
  }

  Workspace workspace;
  Arena& arena = device.arena_in(workspace);
  T* const factors = arena.take<T>(std::ssize(lines));
  device.upload(lines.data(), factors, std::ssize(lines));
  const Output<T> out{{nullptr, m, n, n, 1}};
  const Panels<T> panels({{factors, m, k, k, 1}, {factors + m * k, k, n, 1, k}, out});
  TiledBlock<Acc> block(device, workspace, panels, {out, nullptr, nullptr, 0, nullptr});
  std::vector<Acc> sums(m * n);
  device.download(block.unrounded_sums_on_matrix_unit(), sums.data(), m * n);

  for (std::size_t i = 0; i < sums.size(); ++i) {
    Acc chain{};
    for (std::size_t t = 0; t < k; ++t)
      chain.add_product(lines[i / n * k + t], lines[(m + i % n) * k + t]);
    const double sum = sums[i].sum;
    if (sum != chain.sum && (all_finite(sum) || all_finite(chain.sum))) return false;
  }
  return true;
}

}  // namespace

Index DeviceEngine::share_gemms(Mode /*mode*/, const MatrixProduct<T>& batch, TakeItems take) {
  const Matrices<T>& c = batch.out.c;
  return take(*this, c.row_stride < c.column_stride ? batch.transposed() : batch);
}

/// A launch takes enough tiles to fill a device many times, and no more, to bound the memory.
GemmLimits DeviceEngine::gemm_limits(Mode mode, const MatrixProduct<T>& items) {
  const Blocking& blocking = workspace().blocking;
  const Matrices<T>& c = items.out.c;
  const Index rows = 4 * blocking.panel_rows;
  const Index columns = 4 * blocking.panel_columns;
  Index together = rows * columns / larger<Index>(c.rows * c.columns, 1);
  if (!is_small(c, items.a.columns)) {
    with_accumulator<T>(mode, [&]<class Acc>(Acc) {
      using Shape = typename TiledBlock<Acc>::Shape;
      const Index lines = round_up(c.rows, Shape::rows) + round_up(c.columns, Shape::columns);
      const Index terms = round_up(smaller(items.a.columns, blocking.panel_depth), Shape::step);
      together = smaller(together, packing_budget(blocking) / larger<Index>(lines * terms, 1));
    });
  }
  return {larger<Index>(together, 1), rows, columns};
}

Cells DeviceEngine::multiply_block(Mode mode, Panels<T>& panels, const Output<T>& out) {
  const auto output = DeferringOutput<T>::make(device_, workspace(), out, out.c.size());
  const Arena::Scope scope(arena_);
  with_accumulator<T>(mode, [&]<class Acc>(Acc) {
    if (is_small(out.c, panels.depth())) {
      if (workspace().is_measuring()) return;
      panels.for_each(panels.depth(), [&](const PanelPair<T>& panel, Range /*terms*/) {
        device_.for_each("samesum::gemm_small", out.c.size(), MultiplySmall<Acc, T>{panel, output});
      });
      return;
    }
    TiledBlock<Acc> block(device_, workspace(), panels, output);
    if (workspace().is_measuring()) return;
    block.multiply(TiledBlock<Acc>::Shape::suits_matrix_unit && has_matrix_unit());
  });
  return output.deferred(device_);
}

bool DeviceEngine::has_matrix_unit() const {
  return passes_once(device_, [this] { return matrix_unit_keeps_the_order(device_); });
}

}  // namespace samesum::detail::inline SAMESUM_ON_DEVICE
