#pragma once
// The order of additions. These constants are part of the results' bits: changing one is a
// breaking change. docs/order.md states the order in full.
//
// Terms are cut into chunks of `lanes * leaf_terms`. Within a chunk, term i goes to lane
// i % lanes, and a lane adds its terms in turn. Lanes are folded in halves: lane l takes lane
// l + lanes / 2, and so on down to one. Chunks are merged by the binary tree over their numbers.
//
// Adding a zero term, or merging an empty accumulator, changes no accumulator's value. So an
// engine may pad a ragged end with zeros, or skip it.

#include "samesum/core/compiler.hpp"

namespace samesum::order {

inline constexpr int leaf_terms = 64;

/// sum, dot, reduce and integrate: 512 bytes, which 32 GPU threads load 16 bytes each.
template <Real T>
inline constexpr int reduce_lanes = 512 / static_cast<int>(sizeof(T));

/// A row of matvec: one cache line, so that short rows stay cheap.
template <Real T>
inline constexpr int matvec_lanes = 64 / static_cast<int>(sizeof(T));

// An output of GEMM has one lane, so its chunk is a leaf of consecutive terms.

template <Real T>
inline constexpr int reduce_chunk = leaf_terms* reduce_lanes<T>;

template <Real T>
inline constexpr int matvec_chunk = leaf_terms* matvec_lanes<T>;

}  // namespace samesum::order
