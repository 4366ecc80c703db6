#pragma once
// The reduction engine for CPUs.

#include <algorithm>
#include <vector>

#include "samesum/accumulators/naive.hpp"
#include "samesum/detail/host/extraction.hpp"
#include "samesum/detail/host/staging.hpp"
#include "samesum/detail/host/tuning.hpp"
#include "samesum/detail/host/workers.hpp"
#include "samesum/detail/lanes.hpp"
#include "samesum/detail/tree.hpp"
#include "samesum/order.hpp"
#include "samesum/range.hpp"

namespace samesum::detail {

/// Lanes that take their terms together: a cache line of them, or a batch.
template <class Terms>
inline constexpr int lanes_per_group = larger<int>(
    batch_size<Terms>(), in_memory<Terms> ? tuning::cache_line / sizeof(ValueOf<Terms>) : 1);

/// Adds `Rows` rows of terms, from `first` on, to the group of lanes that starts at `lane`.
template <int Rows, class Acc, class Terms>
SAMESUM_HOST_INLINE void add_group(Acc* group, const Terms& terms, Index first, int lane) {
  using V = Word<Acc>;
  BatchStage<Terms> stages[Rows];
  ArraysFor<Terms> rows[Rows];
  SAMESUM_UNROLL
  for (int r = 0; r < Rows; ++r) {
    rows[r] = stage_batch(terms, first + r * order::reduce_lanes<ValueOf<Terms>>, lane, stages[r]);
  }
  SAMESUM_UNROLL
  for (int p = 0; p < lanes_per_group<Terms> / width<V>; ++p) {
    Acc held = group[p];
    SAMESUM_UNROLL
    for (const auto& row : rows) row.template add_to<V>(held, p * width<V>);
    group[p] = held;
  }
}

/// Calls add(pack, lane) with the first of each in every group of lanes.
template <class Acc, class Terms, class Add>
SAMESUM_HOST_INLINE void for_groups(const Add& add) {
  constexpr int step = lanes_per_group<Terms>;
  SAMESUM_UNROLL_BY(1)
  for (int lane = 0, pack = 0; lane < order::reduce_lanes<ValueOf<Terms>>;
       lane += step, pack += step / pack_width<Word<Acc>>) {
    add(pack, lane);
  }
}

template <class Acc, class Terms>
using Lanes = Packed<Acc>[order::reduce_lanes<ValueOf<Terms>> / pack_width<Word<Acc>>];

template <class Acc, std::size_t Packs>
SAMESUM_NOINLINE auto fold_chunk(Acc (&lanes)[Packs]) {
  fold_halves<Packs>(lanes);
  return lane_of(fold_lanes<1>(lanes), 0);
}

/// Whole chunks that come from main memory, which is quickest read as a few streams of ascending
/// addresses. So this takes several chunks at once.
template <class Acc, Real T, int Factors>
SAMESUM_NOINLINE Index stream_chunks(Arrays<T, Factors> terms, Range range, Forest<Acc>& forest) {
  using Terms = Arrays<T, Factors>;
  constexpr int together = tuning::streams / Factors;
  constexpr int rows = tuning::streamed_rows<Factors>;
  constexpr Index chunk = order::reduce_chunk<T>;
  Index done = 0;
  for (; done + together * chunk <= range.count; done += together * chunk) {
    Lanes<Acc, Terms> lanes[together] = {};
    for (Index row = 0; row < chunk; row += rows * order::reduce_lanes<T>) {
      for_groups<Acc, Terms>([&](int pack, int lane) SAMESUM_INLINE_LAMBDA {
        // Past the end of its chunk, a stream goes on in the next set of chunks.
        Index ahead = row + rows * lane + tuning::prefetch_distance<Factors> / Index{sizeof(T)};
        if (ahead >= chunk) ahead += (together - 1) * chunk;
        SAMESUM_UNROLL
        for (int c = 0; c < together; ++c) {
          const Index first = range.first + done + c * chunk;
          for (const T* factor : terms.factor) {
            for (int r = 0; r < rows; ++r)
              prefetch(factor + first, ahead * Index{sizeof(T)} + r * tuning::cache_line);
          }
          add_group<rows>(lanes[c] + pack, terms, first + row, lane);
        }
      });
    }
    for (auto& finished : lanes) forest.push(fold_chunk(finished));
  }
  return done;
}

/// One chunk, or the ragged last one, in the fixed order.
template <class Acc, class Terms>
SAMESUM_NOINLINE Acc sum_chunk(const Terms& source, Range chunk) {
  using V = Word<Packed<Acc>>;
  constexpr int row_terms = order::reduce_lanes<ValueOf<Terms>>;
  constexpr int batch = batch_size<Terms>();
  constexpr int rows = batch > pack_width<ValueOf<Terms>> ? 1 : tuning::rows_per_pass;
  // A copy that no store can alias lets the compiler keep pointers and constants in registers.
  const std::conditional_t<std::is_trivially_copyable_v<Terms>, Terms, const Terms&> terms = source;

  Lanes<Acc, Terms> lanes = {};
  Index row = chunk.first;
  for (; row + rows * row_terms <= chunk.end(); row += rows * row_terms) {
    for_groups<Acc, Terms>([&](int pack, int lane) SAMESUM_INLINE_LAMBDA {
      add_group<rows>(lanes + pack, terms, row, lane);
    });
  }
  for (; row < chunk.end(); row += row_terms) {
    for (int lane = 0; lane < row_terms && row + lane < chunk.end(); lane += batch) {
      BatchStage<Terms> stage;
      const auto arrays = stage_some(terms, row, lane, chunk.end() - row - lane, stage);
      for (int i = 0; i < batch; i += width<V>) {
        arrays.template add_to<V>(lanes[(lane + i) / width<V>], i);
      }
    }
  }
  return fold_chunk(lanes);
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
        Forest<Acc> forest(first_chunk + (share.first - range.first) / chunk);
        Index done = 0;
        if constexpr (in_memory<Terms>) {
          if (share.count * Index{sizeof(TermOf<Terms>)} >= tuning::streaming_bytes) {
            done = stream_chunks(terms, share, forest);
          }
        }
        for (; done < share.count; done += chunk) {
          forest.push(sum_chunk<Acc>(terms, share.slice(done, chunk)));
        }
        return forest;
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
