#pragma once
// Turns a run of any terms into arrays that packs can be loaded from.

#include "samesum/detail/terms.hpp"
#include "samesum/order.hpp"
#include "samesum/range.hpp"

namespace samesum::detail {

/// Terms that have a quicker way to give `batch` of themselves than one call each.
template <class Terms>
concept Batched = requires {
  Terms::batch;
};

template <class Terms>
constexpr int batch_size() {
  if constexpr (Batched<Terms>) {
    return Terms::batch;
  } else {
    return pack_width<ValueOf<Terms>>;
  }
}

template <class Terms>
using BatchStage = StageFor<Terms, batch_size<Terms>()>;

/// The batch of terms that starts at `row + lane`, where `row` starts a row of lanes.
template <class Terms>
SAMESUM_HOST_INLINE ArraysFor<Terms> stage_batch(const Terms& terms, Index row, int lane,
                                                 BatchStage<Terms>& stage) {
  if constexpr (in_memory<Terms>) {
    Terms shifted = terms;
    for (auto& factor : shifted.factor) factor += row + lane;
    return shifted;
  } else {
    if constexpr (Batched<Terms>) {
      terms.evaluate(row, lane, stage.factor[0]);
    } else {
      stage.fill(terms, row + lane, batch_size<Terms>());
    }
    stage.template seal<Pack<ValueOf<Terms>>>();
    return stage.arrays();
  }
}

/// As stage_batch, but only `count` terms exist, and zeros stand for the rest.
template <class Terms>
SAMESUM_HOST_INLINE ArraysFor<Terms> stage_some(const Terms& terms, Index row, int lane,
                                                Index count, BatchStage<Terms>& stage) {
  if (count >= batch_size<Terms>()) return stage_batch(terms, row, lane, stage);
  stage.fill(terms, row + lane, count);
  stage.template seal<Pack<ValueOf<Terms>>>();
  return stage.arrays();
}

/// Calls use(arrays) for each batch of terms in turn. The last is padded with zeros.
template <class Terms, class Use>
SAMESUM_HOST_INLINE void for_each_batch(const Terms& terms, Range range, const Use& use) {
  constexpr int row_terms = order::reduce_lanes<ValueOf<Terms>>;
  for (Index row = range.first; row < range.end(); row += row_terms) {
    for (int lane = 0; lane < row_terms && row + lane < range.end(); lane += batch_size<Terms>()) {
      BatchStage<Terms> stage;
      use(stage_some(terms, row, lane, range.end() - row - lane, stage));
    }
  }
}

}  // namespace samesum::detail
