#pragma once

#include "samesum/core/node.hpp"
#include "samesum/core/terms.hpp"
#include "samesum/cpu.hpp"
#include "samesum/order.hpp"

namespace samesum::detail {

/// The lanes of a chunk that one peer began and the next will go on with. Each word of the
/// accumulators is an array over the lanes, whatever the width of either peer's packs.
template <Real T>
struct OpenChunk {
  /// No mode that needs an order has more than 16 bytes in a lane.
  static constexpr std::size_t most_bytes = 16 * order::reduce_lanes<T>;

  alignas(double) std::byte words[most_bytes] = {};
};

/// Adds terms in host memory to the chunk, the first of them to lane `first_lane`. If `total` is
/// not null, the lanes are then folded into it. host/reduce.cpp defines one for each target.
template <Real T, CpuTarget Target>
void add_to_open_chunk(Mode mode, const Terms<T>& terms, Range range, int first_lane,
                       OpenChunk<T>& chunk, Node<T>* total);

}  // namespace samesum::detail
