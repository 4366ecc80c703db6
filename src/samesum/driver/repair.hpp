#pragma once
// The one fallback rule of matvec and GEMM: an output that a mode's sum could not give is summed
// again, exactly: by a sum that checks itself, and failing that in a long accumulator.

#include "samesum/driver/panels.hpp"

namespace samesum::detail {

/// Cells go in rounds, which bounds the memory. A peer that has run out still sends its panels.
/// Returns how many needed the long accumulator.
template <Real T>
Index repair(Engine<T>& engine, const Peers& peers, Panels<T>& panels, Cells cells,
             const Output<T>& out) {
  const Index round = engine.side_of_a_round() * engine.side_of_a_round();
  if (engine.workspace().is_measuring())
    return engine.sum_cells(panels, engine.check_cells(panels, cells.slice(0, round), out), out);
  Index fallbacks = 0;
  for (Index done = 0; peers.any(done < cells.count); done += round) {
    const Arena::Scope scope(engine.arena());
    Cells left = engine.check_cells(panels, cells.slice(done, round), out);
    fallbacks += left.count;
    while (peers.any(left.count > 0))
      left = left.slice(engine.sum_cells(panels, left, out), left.count);
  }
  return fallbacks;
}

}  // namespace samesum::detail
