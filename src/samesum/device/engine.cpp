// The engine's memory, and its fallback.

#include "samesum/device/engine.hpp"

#include "samesum/device/fallback.hpp"
#include "samesum/kokkos/spaces.hpp"

namespace samesum::detail {
inline namespace SAMESUM_ON_DEVICE {

using T = DeviceEngine::T;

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

void DeviceEngine::upload(const T* from_host, T* to, Index count) {
  device_.upload(from_host, to, count);
}

void DeviceEngine::download(const T* from, T* to_host, Index count) {
  device_.download(from, to_host, count);
}

void DeviceEngine::copy(const Matrices<const T>& from, const Matrices<T>& to) {
  device_.for_each("samesum::copy", to.size(), CopyElement{from, to});
}

void DeviceEngine::write_sums(const Matrices<const T>& sums, const Output<T>& out) {
  device_.for_each("samesum::write_sums", out.c.size(), WriteSums<T>{sums, out});
}

void DeviceEngine::finish() { device_.space.fence(); }

Cells DeviceEngine::check_cells(Panels<T>& panels, Cells cells, const Output<T>& out) {
  const auto output = DeferringOutput<T>::make(device_, workspace(), out, cells.count);
  const Arena::Scope scope(arena_);
  auto* const sums = arena_.take<SelfCheckingOf<T>>(cells.count);
  if (workspace().is_measuring()) return cells;
  panels.for_each(panels.depth(), [&](const PanelPair<T>& panel, Range terms) {
    if (cells.count == 0) return;
    const int slots = 1 << levels_for(smaller<Index>(terms.count / 16, team_slots));
    device_.run("samesum::check_cells", ceil_div(cells.count * slots, team_slots),
                CheckCells<T>{panel, cells, slots, sums, terms.first == 0,
                              terms.end() == panels.depth(), output});
  });
  return output.deferred(device_);
}

Index DeviceEngine::sum_cells(Panels<T>& panels, Cells cells, const Output<T>& out) {
  const Index count = smaller(cells.count, side_of_a_round() * side_of_a_round());
  const Arena::Scope scope(arena_);
  auto* const totals = arena_.take<accumulators::LongAccumulator>(count);
  if (workspace().is_measuring()) return count;
  panels.for_each(panels.depth(), [&](const PanelPair<T>& panel, Range terms) {
    if (count == 0) return;
    device_.run("samesum::fallback", count,
                AddCellTerms<T>{panel, out.c, cells.list, totals, terms.first == 0});
  });
  device_.for_each("samesum::fallback_round", count, RoundCells<T>{out, cells.list, totals});
  return count;
}

}  // namespace SAMESUM_ON_DEVICE

template <Real Value, class Space>
std::unique_ptr<Engine<Value>> device_engine(const Teams<Space>& teams, Workspace* workspace) {
  return std::make_unique<DeviceEngine>(teams, workspace);
}
template std::unique_ptr<Engine<SAMESUM_REAL>> device_engine(const Device&, Workspace*);

}  // namespace samesum::detail
