#pragma once
// The reduction engine for CPUs.

#include <algorithm>
#include <vector>

#include "samesum/accumulators/naive.hpp"
#include "samesum/detail/host/chunks.hpp"
#include "samesum/detail/host/extraction.hpp"
#include "samesum/detail/host/workers.hpp"

namespace samesum::detail {

/// Gives each worker a run of whole chunks, and joins their results from left to right.
template <class Terms, class Work, class Join>
auto reduce_shares(const Workers& all, const char* label, Range range, const Work& work,
                   const Join& join) {
  using Result = decltype(work(range));
  const Workers workers = all.for_work(
      range.count, in_memory<Terms> ? tuning::bytes_per_worker / Index{sizeof(TermOf<Terms>)}
                                    : tuning::terms_per_worker);
  Result first{};
  std::vector<Result> others(static_cast<std::size_t>(workers.size() - 1));
  workers.run(label, [&](int worker) {
    (worker == 0 ? first : others[static_cast<std::size_t>(worker - 1)]) =
        work(range.share(worker, workers.size(), order::reduce_chunk<ValueOf<Terms>>));
  });
  for (const Result& other : others) join(first, other);
  return first;
}

/// The terms in `range`, the first of which starts chunk `first_chunk`, in the fixed order.
template <class Acc, class Terms>
Forest<Acc> sum_chunks(const Workers& workers, const Terms& terms, Range range, Index first_chunk,
                       bool /*ends_the_sum*/) {
  constexpr Index chunk = order::reduce_chunk<ValueOf<Terms>>;
  return reduce_shares<Terms>(
      workers, "samesum::reduce", range,
      [&](Range share) {
        return ChunkSums<Acc, Terms>(terms).sum(share,
                                                first_chunk + (share.first - range.first) / chunk);
      },
      [](Forest<Acc>& left, const Forest<Acc>& right) { left.append(right); });
}

template <class Terms>
ValueOf<Terms> sum_naively(const Workers& workers, const Terms& terms, Range range) {
  using T = ValueOf<Terms>;
  return reduce_shares<Terms>(
      workers, "samesum::reduce_naive", range,
      [&](Range share) {
        accumulators::Naive<T> acc{};
        for_each_batch(terms, share, [&](const ArraysFor<Terms>& batch) {
          for (int i = 0; i < batch_size<Terms>(); ++i) batch.template add_to<T>(acc, i);
        });
        return acc.round();
      },
      [](T& left, T right) { left += right; });
}

/// Adds the terms in `range` to `total`, on the calling thread.
template <class Terms>
void add_exactly(const Terms& terms, Range range, accumulators::LongAccumulator& total) {
  constexpr int batch = batch_size<Terms>();
  Extractor extractor;
  StageFor<Terms, Extractor::capacity> stage;
  for (Index done = 0; done < range.count; done += Extractor::capacity) {
    const Range block = range.slice(done, Extractor::capacity);
    const auto padded = static_cast<int>(round_up(block.count, Extractor::step));
    if constexpr (in_memory<Terms>) {
      if (padded == block.count) {
        BatchStage<Terms> unused;
        extractor.add(stage_batch(terms, block.first, 0, unused), padded, total);
        continue;
      }
    }
    int staged = 0;
    for_each_batch(terms, block, [&](const ArraysFor<Terms>& arrays) {
      for (int f = 0; f < factors_of<Terms>; ++f) {
        std::copy_n(arrays.factor[f], batch, stage.factor[f] + staged);
      }
      staged += batch;
    });
    for (; staged < padded; ++staged) stage.set(staged, TermOf<Terms>{});
    extractor.add(stage.arrays(), padded, total);
  }
}

template <class Terms>
accumulators::LongAccumulator sum_exactly(const Workers& workers, const Terms& terms, Range range) {
  using accumulators::LongAccumulator;
  return reduce_shares<Terms>(
      workers, "samesum::reduce_fallback", range,
      [&](Range share) {
        LongAccumulator total;
        add_exactly(terms, share, total);
        return total;
      },
      [](LongAccumulator& left, const LongAccumulator& right) { left.merge(right); });
}

}  // namespace samesum::detail
