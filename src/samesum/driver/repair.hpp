#pragma once
// The one fallback rule of matvec and GEMM: an output that a mode's sum could not give is summed
// again, exactly.

#include "samesum/driver/panels.hpp"

namespace samesum::detail {

/// Cells go in rounds, which bounds the memory. A peer that has run out still sends its panels.
template <Real T>
void repair(Engine<T>& engine, const Peers& peers, Panels<T>& panels, Cells cells,
            const Output<T>& out) {
  while (peers.any(cells.count > 0)) {
    const Index done = engine.sum_cells(panels, cells, out);
    if (engine.workspace().is_measuring()) return;
    cells = {cells.list + done, cells.count - done};
  }
}

}  // namespace samesum::detail
