#pragma once
// The inner loops of a reduction on a CPU: each chunk's terms go to its lanes, in the fixed order.

#include <functional>

#include "samesum/accumulators/watched.hpp"
#include "samesum/detail/host/staging.hpp"
#include "samesum/detail/host/tuning.hpp"
#include "samesum/detail/lanes.hpp"
#include "samesum/detail/tree.hpp"

namespace samesum::detail {

/// Lanes that take their terms together: a cache line of them, or a batch.
template <class Terms>
inline constexpr int lanes_per_group = larger<int>(
    batch_size<Terms>(), in_memory<Terms> ? tuning::cache_line / sizeof(ValueOf<Terms>) : 1);

template <class Terms>
inline constexpr bool has_long_batches = batch_size<Terms>() > pack_width<ValueOf<Terms>>;

/// Adds `Rows` rows of terms, from `first` on, to the group of lanes that starts at `lane`.
template <int Rows, class Acc, class Terms>
SAMESUM_HOST_INLINE void add_group(Acc* group, const Terms& terms, Index first, int lane,
                                   Index row_length = order::reduce_lanes<ValueOf<Terms>>) {
  using V = Word<Acc>;
  BatchStage<Terms> stages[Rows];
  ArraysFor<Terms> rows[Rows];
  const auto stage = [&](int r) SAMESUM_INLINE_LAMBDA {
    rows[r] = stage_batch(terms, first + r * row_length, lane, stages[r]);
  };
  if constexpr (has_long_batches<Terms>) {
    // A formula is too much code to repeat.
    SAMESUM_UNROLL_BY(1)
    for (int r = 0; r < Rows; ++r) stage(r);
    unrolled<Rows>([&](int r) SAMESUM_INLINE_LAMBDA { rows[r] = stages[r].arrays(); });
  } else {
    unrolled<Rows>(stage);
  }
  SAMESUM_UNROLL
  for (int p = 0; p < lanes_per_group<Terms> / width<V>; ++p) {
    Acc held = group[p];
    SAMESUM_UNROLL
    for (const auto& row : rows) {
      row.template add_to<V>(held, p * width<V>);
      settle(held);
    }
    assign(group[p], held);
  }
}

/// Calls add(pack, lane) with the first of each in every group of lanes.
template <class Acc, class Terms, class Add>
SAMESUM_HOST_INLINE void for_groups(const Add& add) {
  constexpr int step = lanes_per_group<Terms>;
  SAMESUM_UNROLL_BY(1)
  for (int lane = 0, pack = 0; lane < order::reduce_lanes<ValueOf<Terms>>;
       lane += step, pack += step / width<Word<Acc>>) {
    add(pack, lane);
  }
}

template <class Acc, class Terms>
using Lanes = Packed<Acc>[order::reduce_lanes<ValueOf<Terms>> / pack_width<Word<Acc>>];

template <class Acc, std::size_t Packs>
SAMESUM_NOINLINE auto fold_chunk(Acc (&lanes)[Packs]) {
  fold_halves<Packs>(lanes);
  return fold_lanes(lanes[0]);
}

/// The whole chunk `range`, and those that follow `spacing` terms after each other. Main memory is
/// quickest read as a few long streams.
template <class Acc, std::size_t Chunks, std::size_t Packs, Real T, int Factors>
requires(Chunks > 1) SAMESUM_NOINLINE
    void add_chunks(Acc (&lanes)[Chunks][Packs], const Arrays<T, Factors> terms, Range range,
                    Index spacing) {
  constexpr Index line = lanes_per_group<Arrays<T, Factors>>;
  // Addresses must ascend, so the fixed order gives a group of lanes one line at a time. A
  // certified sum has no order to keep, and saves on loads and stores of its lanes.
  constexpr int lines = accumulators::is_certified<Acc> ? tuning::streamed_lines / Factors : 1;
  for (Index row = range.first; row < range.end(); row += lines * order::reduce_lanes<T>) {
    for_groups<Acc, Arrays<T, Factors>>([&](int pack, int lane) SAMESUM_INLINE_LAMBDA {
      SAMESUM_UNROLL
      for (int c = 0; c < int{Chunks}; ++c) {
        const Index first = row + c * spacing;
        for (const T* factor : terms.factor) {
          for (int l = 0; l < lines; ++l)
            prefetch(factor + first + lines * lane + l * line, tuning::prefetch_distance);
        }
        add_group<lines>(lanes[c] + pack, terms, first, lines * lane, line);
      }
    });
  }
}

/// One chunk, which may be the ragged last one.
template <class Acc, std::size_t Packs, class Terms>
SAMESUM_NOINLINE void add_chunks(Acc (&lanes)[1][Packs], const Terms& source, Range chunk,
                                 Index /*spacing*/) {
  using V = Word<Acc>;
  constexpr int row_terms = order::reduce_lanes<ValueOf<Terms>>;
  constexpr int batch = batch_size<Terms>();
  // Plain sums take a formula's values straight from its registers.
  constexpr bool is_plain = std::is_same_v<Acc, accumulators::Plain<Pack<ValueOf<Terms>>>>;
  constexpr int rows = in_memory<Terms>                      ? tuning::rows_per_pass
                       : is_plain && has_long_batches<Terms> ? 1
                                                             : tuning::computed_rows_per_pass;
  // A copy that no store can alias lets the compiler keep pointers and constants in registers.
  const std::conditional_t<std::is_trivially_copyable_v<Terms>, Terms, const Terms&> terms = source;

  Index row = chunk.first;
  for (; row + rows * row_terms <= chunk.end(); row += rows * row_terms) {
    for_groups<Acc, Terms>([&](int pack, int lane) SAMESUM_INLINE_LAMBDA {
      add_group<rows>(lanes[0] + pack, terms, row, lane);
    });
  }
  for (; row < chunk.end(); row += row_terms) {
    for (int lane = 0; lane < row_terms && row + lane < chunk.end(); lane += batch) {
      BatchStage<Terms> stage;
      const auto arrays = stage_some(terms, row, lane, chunk.end() - row - lane, stage);
      for (int i = 0; i < batch; i += width<V>) {
        arrays.template add_to<V>(lanes[0][(lane + i) / width<V>], i);
      }
    }
  }
}

/// In whole words, which the first loads can take straight from the stores.
template <class Acc, std::size_t Chunks, std::size_t Packs>
SAMESUM_HOST_INLINE void fill(Acc (&lanes)[Chunks][Packs], Acc start) {
  settle(start);
  for (auto& chunk : lanes) {
    for (Acc& pack : chunk) assign(pack, start);
  }
}

/// Sums a worker's chunks.
template <class Acc, class Terms>
class ChunkSums {
 public:
  explicit ChunkSums(const Terms& terms) : terms_(terms) {}

  /// `range` starts chunk number `first_chunk`.
  Forest<Acc> sum(Range range, Index first_chunk) {
    constexpr Index chunk = order::reduce_chunk<ValueOf<Terms>>;
    Forest<Acc> forest(first_chunk);
    Index done = 0;
    if constexpr (in_memory<Terms>) {
      if (range.count * Index{sizeof(TermOf<Terms>)} >= tuning::streaming_bytes) {
        constexpr int bands = tuning::streams / factors_of<Terms>;
        // An odd length keeps the streams off each other's cache sets and memory banks.
        const Index band = (range.count / chunk / bands - 1) | 1;
        Forest<Acc> forests[bands];
        for (int b = 0; b < bands; ++b) forests[b] = Forest<Acc>(first_chunk + b * band);
        for (Index c = 0; c < band; ++c)
          push<bands>(forests, range.slice(c * chunk, chunk), band * chunk);
        for (const Forest<Acc>& next : forests) forest.append(next);
        done = bands * band * chunk;
      }
    }
    for (; done < range.count; done += chunk) push<1>(&forest, range.slice(done, chunk), 0);
    return forest;
  }

 private:
  /// Appends the chunk `range` to the first forest, the one `spacing` further on to the next, and
  /// so on.
  template <int Chunks>
  void push(Forest<Acc>* forests, Range range, Index spacing) {
    Lanes<Acc, Terms> lanes[Chunks];
    if (!add_from_anchor(lanes, range, spacing)) {
      fill(lanes, Packed<Acc>{});
      add_chunks(lanes, terms_, range, spacing);
    }
    for (auto& chunk : lanes) (forests++)->push(fold_chunk(chunk));
  }

  /// The quicker way to fill the lanes, which only `exact` has, and which may fail.
  template <std::size_t Chunks, std::size_t Packs>
  bool add_from_anchor(Packed<Acc> (&lanes)[Chunks][Packs], Range range, Index spacing) {
    if constexpr (std::is_same_v<Acc, accumulators::Certified<double>>) {
      using V = Pack<double>;
      if (range.count < tuning::terms_worth_a_guess) return false;
      if (!guess_.is_usable()) guess_.start_from(magnitude_of(range.slice(0, order::leaf_terms)));
      if (!guess_.is_usable()) return false;
      accumulators::Watched<V> watched[Chunks][Packs];
      fill(watched, guess_.start<V>());
      add_chunks(watched, terms_, range, spacing);
      // A step that is NaN may be missed here, but it leaves the sum NaN.
      V most{};
      for (std::size_t c = 0; c < Chunks; ++c) {
        for (std::size_t p = 0; p < Packs; ++p) {
          most = larger(watched[c][p].squares, most);
          assign(lanes[c][p], guess_.finish(watched[c][p]));
        }
      }
      return guess_.learn(fold_pack(most, [](double a, double b) { return larger(a, b); }));
    } else {
      return false;
    }
  }

  [[nodiscard]] accumulators::Magnitude<double> magnitude_of(Range range) const {
    using V = Pack<double>;
    accumulators::Magnitude<V> sum{};
    for_each_batch(terms_, range, [&](const ArraysFor<Terms>& batch) {
      for (int i = 0; i < batch_size<Terms>(); i += width<V>) batch.template add_to<V>(sum, i);
    });
    return {fold_pack(sum.scaled, std::plus<>{})};
  }

  const Terms& terms_;
  accumulators::AnchorGuess guess_;
};

}  // namespace samesum::detail
