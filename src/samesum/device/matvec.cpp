#include "samesum/device/matvec.hpp"

#include <vector>

#include "samesum/core/node.hpp"
#include "samesum/device/engine.hpp"

namespace samesum::detail::inline SAMESUM_ON_DEVICE {

using T = DeviceEngine::T;

namespace {

/// Leaves at most `most` nodes of each row. If there is an output, rows of one chunk are written
/// instead, and their nodes have no data.
template <class Acc>
Nodes<Acc> sum_chunks_of_rows(const Device& device, DeviceEngine& engine,
                              const Matrices<const T>& a, const Matrices<const T>& x,
                              const DeferringOutput<T>* output, Index most) {
  const Index rows = a.batch * a.rows;
  const Index chunks = ceil_div(a.columns, order::matvec_chunk<T>);
  // Rows that are too few to fill a device are shared by its threads, even in `naive`.
  const bool is_in_turn = Acc::traits.is_sequential && (a.columns <= 4096 || rows >= 4096);
  Acc* const room =
      engine.arena().take<Acc>(output != nullptr && chunks == 1 ? 0 : room_to_merge(rows, chunks));
  RowChunks<Acc, T> work{a, x, {room, rows, is_in_turn ? 1 : chunks}, {}};
  if (output != nullptr) work.output = *output;
  if (engine.workspace().is_measuring() || (output != nullptr && work.nodes.count == 1))
    work.nodes.data = nullptr;
  if (engine.workspace().is_measuring()) return work.nodes;

  const auto run = [&](const auto& kernel) {
    device.run("samesum::matvec", kernel.league(), kernel);
  };
  if (is_in_turn) {
    if constexpr (Acc::traits.is_sequential)
      device.for_each("samesum::matvec_naive", rows, SumRowNaively<T>{work});
  } else if (a.row_stride == 1 && a.rows >= SumDownColumns<Acc, T>::team_rows / 2) {
    run(SumDownColumns<Acc, T>{work});
  } else {
    run(SumAlongRows<Acc, T>{work});
  }
  return work.nodes.data == nullptr ? work.nodes : merge_until(device, most, work.nodes);
}

}  // namespace

Index DeviceEngine::multiply_rows(Mode mode, const MatrixProduct<T>& items, Repair repair) {
  constexpr Index most_rows = Index{1} << 22;  // for each launch, to bound the memory
  const Index together = larger<Index>(most_rows / items.a.rows, 1);
  Index fallbacks = 0;
  for (Index item = 0; item < items.a.batch; item += together) {
    for (Index row = 0; row < items.a.rows; row += most_rows) {
      const auto part =
          items.items(Range{0, items.a.batch}.slice(item, together)).with_rows({row, most_rows});
      const Arena::Scope scope(arena_);
      const auto output =
          DeferringOutput<T>::make(device_, workspace(), part.out, part.out.c.size());
      with_accumulator<T>(mode, [&]<class Acc>(Acc) {
        const auto nodes = sum_chunks_of_rows<Acc>(device_, *this, part.a, part.b, &output, fan_in);
        if (nodes.data != nullptr)
          device_.for_each("samesum::matvec_round", nodes.sums,
                           FinishOutputs<Acc, T>{nodes, output});
      });
      fallbacks += repair(*this, part, output.deferred(device_));
      if (workspace().is_measuring()) return 0;
    }
  }
  return fallbacks;
}

void DeviceEngine::sum_rows(Mode mode, const Matrices<const T>& a, const Matrices<const T>& x,
                            Node<T>* totals_on_host) {
  const Arena::Scope scope(arena_);
  with_accumulator<T>(mode, [&]<class Acc>(Acc) {
    const Nodes<Acc> roots = sum_chunks_of_rows<Acc>(device_, *this, a, x, nullptr, 1);
    if (roots.data == nullptr) return;
    std::vector<Acc> totals(static_cast<std::size_t>(a.rows));
    device_.download(roots.data, totals.data(), a.rows);
    for (const Acc& total : totals) *totals_on_host++ = {mode, total};
  });
}

}  // namespace samesum::detail::inline SAMESUM_ON_DEVICE
