#pragma once
// A sparse matrix as the engines take it, and the sums on it that all of them share.
//
// Each row is cut into leaves, as docs/order.md cuts it. A slice holds up to 16 leaves of similar
// length side by side, one in each lane, and a step holds the next entry of each. A short row is
// one leaf. The leaves of a long row become nodes, which joins then merge by the tree. So no lane
// has more than 64 steps, however uneven the rows are.

#include <cstdint>

#include "samesum/core/node.hpp"
#include "samesum/core/output.hpp"
#include "samesum/core/sparse.hpp"
#include "samesum/core/tree.hpp"
#include "samesum/driver/engine.hpp"
#include "samesum/order.hpp"

namespace samesum::detail {

inline constexpr int slice_lanes = 16;

/// A lane with no entry in a step holds -0, and a matrix's own zeros are +0. Adding such padding
/// changes no sum unless it meets an Inf or a NaN in x. The sum is then NaN, and is taken again.
template <Real T>
struct alignas(64) Step {
  T values[slice_lanes];
};

template <class V>
SAMESUM_INLINE auto is_negative_zero(V x) {
  return bit_cast<Bits<V>>(x) == bit_cast<Bits<V>>(-V{});
}

enum class Destination : std::uint8_t { consecutive_outputs, listed_outputs, listed_nodes };

struct Slice {
  Index first_step;
  /// Its place among the columns.
  Index first_column;
  /// The first of its consecutive outputs, or its place among the targets.
  Index first_target;
  std::uint8_t steps;
  std::uint8_t lanes;
  /// Whether the lanes of each step have consecutive columns, so that only the first is stored.
  bool is_diagonal;
  /// Whether its entries suit accumulators::SmallMultiples.
  bool has_small_multiples;
  Destination destination;
};

/// A subtree of a long row.
struct Join {
  static constexpr int levels = 6;
  static constexpr int most_children = 1 << levels;

  Range children;
  /// For the root of a row, all of its leaves. Empty otherwise.
  Range leaves;
  /// The root's output, or else a node.
  Index target;
};

/// The pointers are to an engine's memory. A lane's number is 16 times its slice's, plus its own.
template <Real T>
struct SlicedRows {
  Index rows;
  Index slice_count;
  Index step_count;
  Index node_count;
  const Slice* slices;
  const Step<T>* steps;
  const std::int32_t* columns;
  const Index* targets;
  /// The leaves are the first nodes.
  const Index* lane_of_leaf;
  const Join* joins;
  /// The joins of a round need only the nodes of the rounds before. Unused rounds are empty.
  Range rounds[highest_level / Join::levels];

  [[nodiscard]] SAMESUM_INLINE Index target_of(const Slice& slice, int lane) const {
    const Index place = slice.first_target + lane;
    return slice.destination == Destination::consecutive_outputs ? place : targets[place];
  }

  /// Adds the lane's term in a step, if it has one.
  template <class Acc>
  SAMESUM_INLINE void add_term(Acc& sum, const Slice& slice, int lane, int step,
                               Strided<const T> x) const {
    const T value = steps[slice.first_step + step].values[lane];
    if (is_negative_zero(value)) return;
    const std::int32_t* const own = columns + slice.first_column;
    sum.add_product(value,
                    x[slice.is_diagonal ? own[step] + lane : own[step * slice_lanes + lane]]);
  }

  template <class Acc>
  SAMESUM_INLINE void add_leaf(Acc& sum, const Slice& slice, int lane, Strided<const T> x) const {
    for (int step = 0; step < slice.steps; ++step) add_term(sum, slice, lane, step, x);
  }
};

/// What a mode's accumulator becomes in a sparse row. Short sums often tie, so `exact` must be able
/// to decide a tie.
template <class Acc, Real T>
using RowSum = std::conditional_t<Acc::traits.is_certified, SelfCheckingOf<T>, Acc>;

template <class Acc>
SAMESUM_INLINE Acc joined(const Join& join, const Acc* nodes) {
  Acc kept[Join::levels + 1];
  Acc node{};
  for (Index i = 0; i < join.children.count; ++i) {
    node = nodes[join.children.first + i];
    const int level =
        climb(i, i + 1 == join.children.count, [&](int below) { merge_left(node, kept[below]); });
    kept[level] = node;
  }
  return node;
}

}  // namespace samesum::detail
