#pragma once
// Sparse matvec on a GPU. Each thread takes one lane of a slice, so neighbours read side by side.

#include "samesum/core/sparse_slices.hpp"
#include "samesum/device/sparse_fallback.hpp"

namespace samesum::detail {

/// A product's rows. A short one goes by the number of its lane, and a long one by the complement
/// of the number of its root's join.
template <Real T>
struct SparseRows {
  SlicedRows<T> a;
  Strided<const T> x;
  Output<T> out;

  [[nodiscard]] SAMESUM_INLINE Index terms_of(Index row) const {
    return (row >= 0 ? 1 : a.joins[~row].leaves.count) * order::leaf_terms;
  }

  SAMESUM_INLINE void add_term(SharedLimbs::Sum& sum, Index row, Index term) const {
    const Index lane =
        row >= 0 ? row : a.lane_of_leaf[a.joins[~row].leaves.first + term / order::leaf_terms];
    const Slice& slice = a.slices[lane / slice_lanes];
    const auto step = static_cast<int>(term % order::leaf_terms);
    if (step < slice.steps) a.add_term(sum, slice, static_cast<int>(lane % slice_lanes), step, x);
  }

  SAMESUM_INLINE void write_sum(Index row, T sum) const {
    const Index output =
        row >= 0 ? a.target_of(a.slices[row / slice_lanes], static_cast<int>(row % slice_lanes))
                 : a.joins[~row].target;
    write(out, &out.c(output, 0), sum);
  }

  SAMESUM_INLINE void write_or_defer(Index row, T sum, const DeferredSums& deferred) const {
    if (accepts(out, sum)) {
      write_sum(row, sum);
    } else {
      deferred.add(row);
    }
  }
};

template <Real T, class Acc>
struct SumSparseLeaves {
  SparseRows<T> rows;
  Acc* nodes;
  DeferredSums deferred;

  SAMESUM_INLINE void operator()(Index i) const {
    const Slice slice = rows.a.slices[i / slice_lanes];
    const auto lane = static_cast<int>(i % slice_lanes);
    if (lane >= slice.lanes) return;
    Acc sum{};
    rows.a.add_leaf(sum, slice, lane, rows.x);
    if (slice.destination == Destination::listed_nodes) {
      nodes[rows.a.target_of(slice, lane)] = sum;
    } else {
      rows.write_or_defer(i, rounded<T>(sum), deferred);
    }
  }
};

template <Real T, class Acc>
struct JoinSparseNodes {
  SparseRows<T> rows;
  Acc* nodes;
  DeferredSums deferred;
  Index first_join;

  SAMESUM_INLINE void operator()(Index i) const {
    const Join join = rows.a.joins[first_join + i];
    const Acc node = joined(join, nodes);
    if (join.leaves.count == 0) {
      nodes[join.target] = node;
    } else {
      rows.write_or_defer(~(first_join + i), rounded<T>(node), deferred);
    }
  }
};

template <class Acc, Real T, class Space>
Index multiply_slices(const Teams<Space>& teams, Arena& arena, const SparseRows<T>& rows) {
  const Arena::Scope scope(arena);
  Acc* const nodes = arena.take<Acc>(rows.a.node_count);
  const DeferredSums deferred = DeferredSums::take(arena, rows.a.rows);
  if (deferred.count == nullptr) return 0;  // The arena only measures.
  teams.clear(deferred.count, 1);
  teams.for_each("samesum::sparse_leaves", rows.a.slice_count * slice_lanes,
                 SumSparseLeaves<T, Acc>{rows, nodes, deferred});
  for (const Range& round : rows.a.rounds) {
    if (round.count == 0) break;
    teams.for_each("samesum::sparse_joins", round.count,
                   JoinSparseNodes<T, Acc>{rows, nodes, deferred, round.first});
  }
  return sum_deferred<T>(teams, deferred, rows);
}

}  // namespace samesum::detail
