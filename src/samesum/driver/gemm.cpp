// GEMM, in one process or on a grid: cut the outputs into blocks, pick a method for each, sum, and
// repair what the sums left.

#include <array>
#include <bit>
#include <optional>

#include "samesum/core/environment.hpp"
#include "samesum/driver/driver.hpp"
#include "samesum/driver/repair.hpp"

namespace samesum::detail {
namespace {

enum class Method {
  in_mode,            // the mode's own sums, and then the fallback for the outputs that they leave
  long_accumulators,  // the fallback for every output
};

bool is_valid(const Blocking& b) {
  const auto is_power_of_two = [](Index x) {
    return std::has_single_bit(static_cast<std::uint64_t>(x));
  };
  return is_power_of_two(b.slab_depth) && is_power_of_two(b.panel_depth) && b.slab_depth >= 64 &&
         b.slab_depth <= smaller<Index>(b.panel_depth, 2048) &&
         smaller(b.slab_rows, smaller(b.panel_rows, b.panel_columns)) >= 1;
}

/// Up to `count` rows from all over the matrix.
template <Real T>
Matrices<const T> sample_of_rows(Matrices<const T> m, Index count) {
  if (m.rows < 2 * count) return m.with_rows({0, count});
  m.row_stride *= (m.rows / count - 1) | 1;  // An odd step meets both colours of a checkerboard.
  m.rows = count;
  return m;
}

/// One peer's blocks of a product. All peers make as many steps as the one with the most outputs,
/// so a block is `rows` by `columns` on that one, and may be smaller or empty on this one.
template <Real T>
struct Blocks {
  Engine<T>& engine;
  Mode mode;
  const PeerGrid& grid;
  Index depth;

  /// Returns how many outputs fell back.
  [[nodiscard]] Index multiply(const MatrixProduct<T>& items, Index rows, Index columns,
                               const GemmLimits& limits) const {
    const auto residues = residues_for(rows, columns);
    if (engine.workspace().is_measuring()) {
      const MatrixProduct<T> largest = items.items({0, smaller(items.a.batch, limits.items)})
                                           .block({0, limits.rows}, {0, limits.columns});
      if (residues != nullptr) {
        const MatrixProduct<T> one = largest.items({0, 1});
        const MatrixProduct<T> part =
            one.block({0, ceil_div(limits.rows, 2)}, {0, ceil_div(limits.columns, 2)});
        static_cast<void>(try_residues(*residues, Moduli::usual, one));
        static_cast<void>(try_residues(*residues, Moduli::lossless, part));
        static_cast<void>(sum_in_mode(part));
        return 0;
      }
      static_cast<void>(sum_in_mode(largest));
      if (may_skip_certificate(smaller(rows, columns), limits)) {
        const Index side = engine.side_of_a_round();
        static_cast<void>(method_for(largest));
        static_cast<void>(sum_in_long_accumulators(largest, side, side));
      }
      return 0;
    }
    Index fallbacks = 0;
    const Index together = residues != nullptr ? 1 : limits.items;
    for (Index first = 0; first < items.a.batch; first += together) {
      const auto some = items.items(Range{0, items.a.batch}.slice(first, together));
      for_each_block(rows, columns, limits.rows, limits.columns, [&](Range i, Range j) {
        const MatrixProduct<T> block = some.block(i, j);
        if (residues != nullptr) {
          fallbacks += sum_by_residues(*residues, block, i.count, j.count, limits);
          return;
        }
        const Method method = may_skip_certificate(smaller(i.count, j.count), limits)
                                  ? method_for(block)
                                  : Method::in_mode;
        fallbacks += method == Method::in_mode ? sum_in_mode(block)
                                               : sum_in_long_accumulators(block, i.count, j.count);
      });
    }
    return fallbacks;
  }

 private:
  [[nodiscard]] Panels<T> panels_of(const MatrixProduct<T>& block, Index together = 1) const {
    return {engine, grid, block, depth, together * engine.workspace().blocking.panel_depth};
  }

  /// Null unless residues pay for a product of this shape, on every peer. They have a cost for each
  /// output, each element and each call, and floats have a quicker alternative than doubles.
  [[nodiscard]] std::unique_ptr<ResidueMethod<T>> residues_for(Index rows, Index columns) const {
    const Blocking& blocking = engine.workspace().blocking;
    const auto share = [](Index size, Index panel) {
      return static_cast<double>(size) / static_cast<double>(panel);
    };
    const double sides[] = {share(rows, blocking.panel_rows),
                            share(columns, blocking.panel_columns),
                            share(depth, blocking.panel_depth)};
    if (mode != Mode::exact || smaller(sides[0], smaller(sides[1], sides[2])) < 0.25 ||
        sides[0] * sides[1] * sides[2] < (std::is_same_v<T, float> ? 1 : 0.25))
      return nullptr;
    auto method = engine.residue_method();
    if (grid.all.any(method == nullptr)) return nullptr;
    return method;
  }

  /// Writes nothing, and returns nothing, if some peer is left with too many outputs. An output's
  /// fallback costs about a thousand times its residues, and its sum in the mode about ten times.
  [[nodiscard]] std::optional<Index> try_residues(ResidueMethod<T>& method, Moduli moduli,
                                                  const MatrixProduct<T>& block) const {
    const Matrices<T>& c = block.out.c;
    const Arena::Scope scope(engine.arena());
    Panels<T> panels = panels_of(block);
    const Matrices<T> sums{engine.arena().template take<T>(c.size()), c.rows, c.columns, c.columns,
                           1};
    const Index undecided = method.multiply(panels, moduli, sums);
    if (grid.all.any(undecided > c.size() / (moduli == Moduli::usual ? 512 : 16))) return {};
    return repair(engine, grid.all, panels, method.write(sums.read_only(), block.out), block.out);
  }

  /// More moduli take more memory, so they get smaller blocks.
  [[nodiscard]] Index sum_by_residues(ResidueMethod<T>& method, const MatrixProduct<T>& block,
                                      Index rows, Index columns, const GemmLimits& limits) const {
    if (const auto fallbacks = try_residues(method, Moduli::usual, block)) return *fallbacks;
    Index total = 0;
    for_each_block(rows, columns, ceil_div(limits.rows, 2), ceil_div(limits.columns, 2),
                   [&](Range i, Range j) {
                     const MatrixProduct<T> part = block.block(i, j);
                     const auto fallbacks = try_residues(method, Moduli::lossless, part);
                     total += fallbacks ? *fallbacks : sum_in_mode(part);
                   });
    return total;
  }

  [[nodiscard]] bool may_skip_certificate(Index side, const GemmLimits& limits) const {
    return mode == Mode::exact && side >= limits.side_worth_a_sample;
  }

  /// The quicker stages are not worth trying if they fail for every output of every peer's sample.
  [[nodiscard]] Method method_for(const MatrixProduct<T>& block) const {
    constexpr Index side = 8;
    const Matrices<const T> a = sample_of_rows(block.a, side);
    const Matrices<const T> b = sample_of_rows(block.b.transposed(), side).transposed();
    const Arena::Scope scope(engine.arena());
    const Output<T> unused{
        {engine.arena().template take<T>(side * side), a.rows, b.columns, side, 1}};
    Panels<T> panels = panels_of({a, b, unused});
    const Cells left =
        engine.check_cells(panels, engine.multiply_block(mode, panels, unused), unused);
    return grid.all.any(left.count < unused.c.size()) ? Method::in_mode : Method::long_accumulators;
  }

  [[nodiscard]] Index sum_in_mode(const MatrixProduct<T>& block) const {
    const Arena::Scope scope(engine.arena());
    Panels<T> panels = panels_of(block);
    const Cells cells = engine.multiply_block(mode, panels, block.out);
    return block.out.is_reproducible ? repair(engine, grid.all, panels, cells, block.out) : 0;
  }

  /// Each round gets only its own rows and columns, so peers send little more than they use.
  [[nodiscard]] Index sum_in_long_accumulators(const MatrixProduct<T>& block, Index rows,
                                               Index columns) const {
    const Index side = engine.side_of_a_round();
    for_each_block(rows, columns, side, side, [&](Range i, Range j) {
      const MatrixProduct<T> round = block.block(i, j);
      const Arena::Scope scope(engine.arena());
      Panels<T> panels = panels_of(round, 2);  // So few lines leave room for longer ones.
      engine.sum_cells(panels, {nullptr, round.out.c.size()}, round.out);
    });
    return block.out.c.size();
  }
};

}  // namespace

template <Real T>
GemmSizes Driver<T>::check_gemm(const PeerGrid& grid, const MatrixProduct<T>& product) const {
  const auto& [a, b, out] = product;
  const int row = grid.same_column.rank();
  const int column = grid.same_row.rank();
  std::array<Index, 3> sizes{column == 0 ? out.c.rows : 0, row == 0 ? out.c.columns : 0,
                             row == 0 ? a.columns : 0};
  grid.all.add(sizes);
  const auto [m, n, k] = sizes;
  const auto is_block_of = [&](const auto& block, Index rows, Index columns) {
    return block.rows == Range{0, rows}.share(row, grid.same_column.size()).count &&
           block.columns == Range{0, columns}.share(column, grid.same_row.size()).count;
  };
  std::string complaint;
  if (grid.all.size() == 1) {
    complaint = product.mismatch();
  } else if (!is_block_of(a, m, k) || !is_block_of(b, k, n) || !is_block_of(out.c, m, n)) {
    complaint = "blocks of " + shape_of(a) + ", " + shape_of(b) + " and " + shape_of(out.c) +
                " are not those of Grid::rows_of and Grid::columns_of";
  }
  const Blocking& blocking = engine.workspace().blocking;
  if (!is_valid(blocking)) {
    complaint =
        "a Blocking's sizes must be positive, and its depths powers of two with "
        "64 <= slab_depth <= min(panel_depth, 2048)";
  }
  grid.all.agree({function,
                  complaint,
                  {out.alpha == 0 ? 1 : 0, static_cast<Index>(mode), blocking.panel_depth,
                   blocking.panel_rows, blocking.panel_columns},
                  "alpha, the mode or the Blocking"});
  return {m, n, k};
}

template <Real T>
Index Driver<T>::gemm(const PeerGrid& grid, MatrixProduct<T> product) const {
  product.out.is_reproducible = has_same_bits_everywhere(mode);
  return in_default_environment([&] {
    const GemmSizes sizes = check_gemm(grid, product);
    // A peer with no outputs may still hold terms that the others need.
    const bool has_sums = sizes.m > 0 && sizes.n > 0 && sizes.k > 0 && product.out.alpha != 0;
    if ((!has_sums || grid.all.size() == 1) && write_if_trivial(product.out, sizes.k))
      return Index{0};
    Index fallbacks = 0;
    if (grid.all.size() == 1) {
      fallbacks = engine.share_gemms(mode, product, [&](Engine<T>& on, const auto& items) {
        return Blocks<T>{on, mode, grid, sizes.k}.multiply(items, items.a.rows, items.b.columns,
                                                           on.gemm_limits(mode, items));
      });
    } else {
      // These limits must be the same on every peer, whatever its threads.
      const Blocking& blocking = engine.workspace().blocking;
      const GemmLimits limits{1, blocking.panel_rows, blocking.panel_columns,
                              engine.gemm_limits(mode, product).side_worth_a_sample};
      fallbacks = Blocks<T>{engine, mode, grid, sizes.k}.multiply(
          product, ceil_div(sizes.m, grid.same_column.size()),
          ceil_div(sizes.n, grid.same_row.size()), limits);
    }
    engine.finish();
    return fallbacks;
  });
}

template GemmSizes Driver<float>::check_gemm(const PeerGrid&, const MatrixProduct<float>&) const;
template Index Driver<float>::gemm(const PeerGrid&, MatrixProduct<float>) const;
template GemmSizes Driver<double>::check_gemm(const PeerGrid&, const MatrixProduct<double>&) const;
template Index Driver<double>::gemm(const PeerGrid&, MatrixProduct<double>) const;

}  // namespace samesum::detail
