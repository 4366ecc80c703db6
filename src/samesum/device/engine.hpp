#pragma once
// The engine for GPUs. device/engine.cpp compiles it for the device that Kokkos has, and the tests
// compile it for a host space too.

#include <vector>

#include "samesum/device/gemm.hpp"
#include "samesum/device/matvec.hpp"
#include "samesum/device/reduce.hpp"
#include "samesum/kokkos/spaces.hpp"

namespace samesum::detail {

/// Terms whose factors lie at a fixed distance from each other.
template <Real T, int Factors>
struct StridedArrays {
  Arrays<T, Factors> start;
  Index stride[2];

  SAMESUM_INLINE auto operator()(Index i) const {
    Arrays<T, Factors> term = start;
    for (int f = 0; f < Factors; ++f) term.factor[f] += i * stride[f];
    return term(0);
  }
};

template <Real T, int Factors>
struct FieldAt {
  FieldTerms<T> field;

  SAMESUM_INLINE auto operator()(Index i) const {
    const Offsets at = field.offsets_of(i);
    const bool is_present = field.is_present(at.mask);
    if constexpr (Factors == 1) {
      return is_present ? field.values[at.value] : T{0};
    } else {
      return is_present ? Product<T>{field.values[at.value], field.weights[at.weight]}
                        : Product<T>{};
    }
  }
};

template <Real T>
struct CopyElement {
  Matrices<const T> from;
  Matrices<T> to;

  SAMESUM_INLINE void operator()(Index e) const {
    const bool by_rows = to.column_stride == 1;
    const Index i = by_rows ? e / to.columns : e % to.rows;
    const Index j = by_rows ? e % to.columns : e / to.rows;
    to(i, j) = from(i, j);
  }
};

template <class Space, Real T>
class DeviceEngine final : public Engine<T> {
 public:
  using typename Engine<T>::Repair;
  using typename Engine<T>::TakeItems;
  using typename Engine<T>::TotalOf;
  using Engine<T>::workspace;

  DeviceEngine(const Teams<Space>& teams, Workspace* callers)
      : Engine<T>(callers), teams_(teams), arena_(teams.arena_in(workspace())) {}

  Arena& arena() override { return arena_; }
  [[nodiscard]] bool is_on_host() const override { return false; }
  void upload(const T* from_host, T* to, Index count) override {
    teams_.upload(from_host, to, count);
  }
  void download(const T* from, T* to_host, Index count) override {
    teams_.download(from, to_host, count);
  }
  void copy(const Matrices<const T>& from, const Matrices<T>& to) override {
    teams_.for_each("samesum::copy", to.size(), CopyElement<T>{from, to});
  }
  void write_sums(const Matrices<const T>& sums, const Output<T>& out) override {
    teams_.for_each("samesum::write_sums", out.c.size(), WriteSums<T>{sums, out});
  }
  void finish() override { teams_.space.fence(); }

  void sum_chunks(Mode mode, const Terms<T>& terms, Range range, bool ends_the_sum,
                  Forest<Node<T>>& forest) override {
    constexpr Index chunk = order::reduce_chunk<T>;
    constexpr int top_level = 20;  // Bounds the memory, however long the sum.
    const Range chunks{forest.end(), ceil_div(range.count, chunk)};
    for_each_node(chunks, ends_the_sum, top_level, [&](Index first, int level) {
      const Range node = range.slice((first - chunks.first) * chunk, chunk << level);
      const Index count = ceil_div(node.count, chunk * chunks_per_team<T>);
      with_accumulator<T>(mode, [&]<class Acc>(Acc root) {
        const Arena::Scope scope(arena_);
        Acc* const nodes = arena_.take<Acc>(2 * count);
        with_kernels(mode, terms, [&](const DeviceTerms<T>& k) { k.sum_nodes(node, nodes); });
        teams_.download(merge_nodes(teams_, nodes, 1, count), &root, 1);
        forest.push({mode, root}, level);
      });
    });
  }

  T sum_naively(const Terms<T>& terms, Range range) override {
    T sum = 0;
    with_kernels(Mode::naive, terms, [&](const DeviceTerms<T>& k) { sum = k.sum_naively(range); });
    return sum;
  }

  void add_exactly(const Terms<T>& terms, Range range,
                   accumulators::LongAccumulator& total) override {
    constexpr int limbs = accumulators::Digits::limbs;
    const Arena::Scope scope(arena_);
    auto* const on_device = arena_.take<std::int64_t>(limbs);
    for (Index done = 0; done < range.count; done += SharedLimbs::capacity) {
      teams_.clear(on_device, limbs);
      with_kernels(Mode::exact, terms, [&](const DeviceTerms<T>& k) {
        k.add_exactly(range.slice(done, SharedLimbs::capacity), on_device);
      });
      std::int64_t on_host[limbs];
      teams_.download(on_device, on_host, limbs);
      total.add_limbs(on_host);
    }
  }

  void add_lines_exactly(const Terms<T>& terms, Index lines, Index length, TotalOf total) override {
    for (Index i = 0; i < lines; ++i) add_exactly(terms, {i * length, length}, total(i));
  }

  SelfCheckingOf<T> sum_self_checking(const Terms<T>& terms, Range range) override {
    constexpr Index team_terms = Index{order::reduce_chunk<T>} * chunks_per_team<T>;
    constexpr Index most_terms = team_terms << 17;  // for each launch, to bound the memory
    SelfCheckingOf<T> total{};
    for (Index done = 0; done < range.count; done += most_terms) {
      const Range part = range.slice(done, most_terms);
      const Index count = ceil_div(part.count, team_terms);
      const Arena::Scope scope(arena_);
      auto* const nodes = arena_.take<SelfCheckingOf<T>>(2 * count);
      with_kernels(Mode::exact, terms,
                   [&](const DeviceTerms<T>& k) { k.check_nodes(part, nodes); });
      SelfCheckingOf<T> root{};
      teams_.download(merge_nodes(teams_, nodes, 1, count), &root, 1);
      total.merge(root);
    }
    return total;
  }

  void copy_terms(const Terms<T>& terms, Range range, T* a, T* b) override {
    with_kernels(Mode::exact, terms, [&](const DeviceTerms<T>& k) {
      k.evaluate(range, a, terms.factors == 2 ? b : a);
    });
  }
  [[nodiscard]] Index terms_worth_staging() const override { return Index{1} << 24; }

  Index share_matvecs(const MatrixProduct<T>& batch, TakeItems take) override {
    return take(*this, batch);
  }
  [[nodiscard]] bool prefers_split_rows(const Matrices<const T>& /*a*/) const override {
    return false;
  }

  Index multiply_rows(Mode mode, const MatrixProduct<T>& all, Repair repair) override {
    constexpr Index most_rows = Index{1} << 22;  // for each launch, to bound the memory
    const Index items = larger<Index>(most_rows / all.a.rows, 1);
    Index fallbacks = 0;
    for (Index item = 0; item < all.a.batch; item += items) {
      for (Index row = 0; row < all.a.rows; row += most_rows) {
        const auto part =
            all.items(Range{0, all.a.batch}.slice(item, items)).with_rows({row, most_rows});
        const Arena::Scope scope(arena_);
        const auto output = DeferringOutput<T>::make(teams_, arena_, part.out, part.out.c.size());
        with_accumulator<T>(mode, [&]<class Acc>(Acc) {
          if (const Acc* const totals = sum_rows_on_device<Acc>(teams_, arena_, part.a, part.b)) {
            teams_.for_each("samesum::matvec_round", part.out.c.size(),
                            RoundRows<Acc, T>{output, totals});
          }
        });
        fallbacks += repair(*this, part, output.deferred(teams_));
        if (workspace().is_measuring()) return 0;
      }
    }
    return fallbacks;
  }

  void sum_rows(Mode mode, const Matrices<const T>& a, const Matrices<const T>& x,
                Node<T>* totals_on_host) override {
    const Arena::Scope scope(arena_);
    with_accumulator<T>(mode, [&]<class Acc>(Acc) {
      const Acc* const on_device = sum_rows_on_device<Acc>(teams_, arena_, a, x);
      if (on_device == nullptr) return;
      std::vector<Acc> totals(static_cast<std::size_t>(a.rows));
      teams_.download(on_device, totals.data(), a.rows);
      for (const Acc& total : totals) *totals_on_host++ = {mode, total};
    });
  }

  Index share_gemms(Mode /*mode*/, const MatrixProduct<T>& batch, TakeItems take) override {
    const Matrices<T>& c = batch.out.c;
    return take(*this, c.row_stride < c.column_stride ? batch.transposed() : batch);
  }

  /// A launch takes enough tiles to fill a device several times, and no more, to bound the memory.
  [[nodiscard]] GemmLimits gemm_limits(Mode mode, const MatrixProduct<T>& items) override {
    const Index rows = 4 * workspace().blocking.panel_rows;
    const Index columns = 2 * workspace().blocking.panel_columns;
    const Index padded_item = with_accumulator<T>(mode, [&]<class Acc>(Acc) {
      using Kernel = MultiplyTiles<Acc, T>;
      return Kernel::league_for(items.out.c[0]) * Kernel::tile_rows * Kernel::tile_columns;
    });
    return {larger<Index>(rows * columns / larger<Index>(padded_item, 1), 1), rows, columns};
  }

  Cells multiply_block(Mode mode, Panels<T>& panels, const Output<T>& out) override {
    const auto output = DeferringOutput<T>::make(teams_, arena_, out, out.c.size());
    with_accumulator<T>(mode, [&]<class Acc>(Acc) {
      using Kernel = MultiplyTiles<Acc, T>;
      const Index slab_depth = workspace().blocking.slab_depth;
      const Index league = Kernel::league_for(out.c);
      auto* const kept =
          arena_.take<typename Kernel::Subtree>(Kernel::Method::levels(panels.depth(), slab_depth) *
                                                league * Kernel::tile_rows * Kernel::tile_columns);
      if (workspace().is_measuring()) return;
      const auto leaf_terms = static_cast<int>(Kernel::Method::leaf_terms(slab_depth));
      panels.for_each(panels.depth(), [&](const PanelPair<T>& panel, Range terms) {
        if (league == 0) return;
        teams_.run("samesum::gemm", league,
                   Kernel{panel, terms.first, panels.depth(), leaf_terms, kept, output});
      });
    });
    return output.deferred(teams_);
  }

  Cells check_cells(Panels<T>& panels, Cells cells, const Output<T>& out) override {
    const auto output = DeferringOutput<T>::make(teams_, arena_, out, cells.count);
    const Arena::Scope scope(arena_);
    auto* const sums = arena_.take<SelfCheckingOf<T>>(cells.count);
    if (workspace().is_measuring()) return cells;
    panels.for_each(panels.depth(), [&](const PanelPair<T>& panel, Range terms) {
      teams_.for_each("samesum::check_cells", cells.count,
                      CheckCell<T>{panel, cells.list, sums, terms.first == 0,
                                   terms.end() == panels.depth(), output});
    });
    return output.deferred(teams_);
  }

  Index sum_cells(Panels<T>& panels, Cells cells, const Output<T>& out) override {
    const Index count = smaller(cells.count, round_side * round_side);
    const Arena::Scope scope(arena_);
    auto* const totals = arena_.take<accumulators::LongAccumulator>(count);
    if (workspace().is_measuring()) return count;
    panels.for_each(SharedLimbs::capacity, [&](const PanelPair<T>& panel, Range terms) {
      if (count == 0) return;
      teams_.run("samesum::fallback", count,
                 AddCellTerms<T>{panel, out.c, cells.list, totals, terms.first == 0});
    });
    teams_.for_each("samesum::fallback_round", count, RoundCells<T>{out, cells.list, totals});
    return count;
  }
  [[nodiscard]] Index side_of_a_round() const override { return round_side; }

 private:
  static constexpr Index round_side = 176;

  template <class Use>
  void with_kernels(Mode mode, const Terms<T>& terms, const Use& use) const {
    if (terms.computed != nullptr) return use(static_cast<const DeviceTerms<T>&>(*terms.computed));
    with_factors(terms, [&]<int Factors>(std::integral_constant<int, Factors>) {
      if (terms.field != nullptr)
        return use(DeviceFunctor(teams_, FieldAt<T, Factors>{*terms.field}, mode));
      Arrays<T, Factors> start{};
      for (int f = 0; f < Factors; ++f) start.factor[f] = terms.data[f];
      if (terms.is_contiguous()) return use(DeviceFunctor(teams_, start, mode));
      const StridedArrays<T, Factors> strided{start, {terms.stride[0], terms.stride[1]}};
      use(DeviceFunctor(teams_, strided, mode));
    });
  }

  Teams<Space> teams_;
  Arena& arena_;
};

template <Real T, class Space>
std::unique_ptr<Engine<T>> device_engine(const Teams<Space>& teams, Workspace* workspace) {
  return std::make_unique<DeviceEngine<Space, T>>(teams, workspace);
}

}  // namespace samesum::detail
