#pragma once
// The inner loops of a reduction on a CPU: each chunk's terms go to its lanes, in the fixed order.

#include <functional>

#include "samesum/core/accumulators/guessed_leaf.hpp"
#include "samesum/core/lanes.hpp"
#include "samesum/core/tree.hpp"
#include "samesum/host/term_reader.hpp"
#include "samesum/host/tuning.hpp"

namespace samesum::detail::inline SAMESUM_TARGET {

/// Lanes that take their terms together: a cache line of them.
template <Real T>
inline constexpr int lanes_per_group = tuning::cache_line / sizeof(T);

/// Adds `Rows` rows of terms, `row_length` apart, to one group of lanes.
template <int Rows, class Acc, Real T, int Factors>
SAMESUM_HOST_INLINE void add_group(Acc* group, const Arrays<T, Factors>& terms, Index row_length) {
  using V = Word<Acc>;
  unrolled<lanes_per_group<T> / width<V>>([&](int p) SAMESUM_INLINE_LAMBDA {
    Acc held = group[p];
    unrolled<Rows>([&](int r) SAMESUM_INLINE_LAMBDA {
      terms.template add_to<V>(held, r * row_length + p * width<V>);
      complete_words(held);
    });
    assign(group[p], held);
  });
}

/// Calls add(pack, lane) with the first of each in every group of lanes.
template <class Acc, Real T, class Add>
SAMESUM_HOST_INLINE void for_groups(const Add& add) {
  constexpr int step = lanes_per_group<T>;
  SAMESUM_UNROLL_BY(1)
  for (int lane = 0, pack = 0; lane < order::reduce_lanes<T>;
       lane += step, pack += step / width<Word<Acc>>) {
    add(pack, lane);
  }
}

/// Several whole chunks, each `spacing` terms after the one before. Main memory is quickest read as
/// a few long streams.
template <class Acc, std::size_t Chunks, std::size_t Packs, Real T, int Factors>
SAMESUM_NOINLINE void add_streams(Acc (&lanes)[Chunks][Packs], const Arrays<T, Factors> terms,
                                  Index spacing) {
  constexpr Index line = lanes_per_group<T>;
  // Addresses must ascend, so the fixed order gives a group of lanes one line at a time. A
  // certified sum has no order to keep, and saves on loads and stores of its lanes.
  constexpr int lines = Acc::traits.is_certified ? tuning::streamed_lines / Factors : 1;
  for (Index row = 0; row < order::reduce_chunk<T>; row += lines * order::reduce_lanes<T>) {
    for_groups<Acc, T>([&](int pack, int lane) SAMESUM_INLINE_LAMBDA {
      unrolled<Chunks>([&](int c) SAMESUM_INLINE_LAMBDA {
        const auto mine = terms.from(row + c * spacing + lines * lane);
        for (const T* factor : mine.factor) {
          for (int l = 0; l < lines; ++l) prefetch(factor + l * line, tuning::prefetch_distance);
        }
        add_group<lines>(lanes[c] + pack, mine, line);
      });
    });
  }
}

/// A run of one chunk that starts at lane 0. `Streams` says that it comes from main memory.
template <bool Streams = false, class Acc, std::size_t Packs, Real T, int Factors>
SAMESUM_NOINLINE void add_run(Acc (&lanes)[Packs], const Arrays<T, Factors> terms, Index count) {
  using V = Word<Acc>;
  constexpr int row_terms = Packs * width<V>;
  constexpr int rows = tuning::rows_per_pass;
  constexpr bool fits_in_registers = Packs * word_count<Acc> <= tuning::vector_registers * 3 / 4;
  const auto ask_ahead = [&](Index i) SAMESUM_INLINE_LAMBDA {
    if (!Streams) return;
    for (const T* factor : terms.factor) prefetch(factor + i, tuning::lone_stream_distance);
  };
  Index done = 0;
  if constexpr (fits_in_registers) {
    Acc held[Packs];
    unrolled<Packs>([&](int p) SAMESUM_INLINE_LAMBDA { assign(held[p], lanes[p]); });
    for (; done + row_terms <= count; done += row_terms) {
      unrolled<Packs>([&](int p) SAMESUM_INLINE_LAMBDA {
        if (p * width<V> % lanes_per_group<T> == 0) ask_ahead(done + p * width<V>);
        terms.template add_to<V>(held[p], done + p * width<V>);
      });
    }
    unrolled<Packs>([&](int p) SAMESUM_INLINE_LAMBDA { assign(lanes[p], held[p]); });
  } else if constexpr (Acc::traits.is_certified) {
    // With no order to keep, each half of the lanes can take one half of the terms.
    auto* const halves = reinterpret_cast<Acc(*)[Packs / 2]>(lanes);
    const Index first = smaller(ceil_div(count, row_terms) * (row_terms / 2), count);
    add_run<Streams>(halves[0], terms, first);
    return add_run<Streams>(halves[1], terms.from(first), count - first);
  } else {
    for (; done + rows * row_terms <= count; done += rows * row_terms) {
      for_groups<Acc, T>([&](int pack, int lane) SAMESUM_INLINE_LAMBDA {
        unrolled<rows>([&](int r) { ask_ahead(done + rows * lane + r * lanes_per_group<T>); });
        add_group<rows>(lanes + pack, terms.from(done + lane), row_terms);
      });
    }
  }
  const auto pack_for = [&](Index i) -> Acc& {
    return lanes[static_cast<std::size_t>(i) / width<V> % Packs];
  };
  for (; done + width<V> <= count; done += width<V>) terms.template add_to<V>(pack_for(done), done);
  if (done == count) return;
  terms.add_to(pack_for(done), done, [&](const T* at) SAMESUM_INLINE_LAMBDA {
    return load_first<V>(at, static_cast<int>(count - done));
  });
}

/// The same for a run that starts at any lane. Zeros stand for the lanes before it.
template <int Factors, class Acc, std::size_t Packs, Real T>
void add_from_lane(Acc (&lanes)[Packs], const Terms<T>& terms, Range range, int first_lane) {
  constexpr int row_terms = order::reduce_lanes<T>;
  const Range first = range.slice(0, row_terms - first_lane);
  Stage<T, Factors, row_terms> row{};
  write_terms_to(terms, first, row.factor[0] + first_lane, row.factor[Factors - 1] + first_lane);
  add_run(lanes, row.arrays(), row_terms);
  TermReader<T, Factors, tuning::staged_rows * row_terms>(terms).for_each_run(
      range.slice(first.count, range.count),
      [&](Arrays<T, Factors> run, Index count) { add_run(lanes, run, count); });
}

template <class Acc, std::size_t Packs>
SAMESUM_NOINLINE auto fold_chunk(Acc (&lanes)[Packs]) {
  fold_array<Packs>(lanes);
  return lane_of(fold_packs<1>(lanes), 0);
}

/// In whole words, which the first loads can take straight from the stores.
template <class Acc, std::size_t Chunks, std::size_t Packs>
SAMESUM_HOST_INLINE void fill(Acc (&lanes)[Chunks][Packs], Acc start) {
  complete_words(start);
  for (auto& chunk : lanes) {
    for (Acc& pack : chunk) assign(pack, start);
  }
}

/// Sums a worker's chunks.
template <class Acc, Real T, int Factors>
class ChunkSums {
 public:
  explicit ChunkSums(const Terms<T>& terms) : reader_(terms) {}

  /// `range` starts the chunk at which the forest ends.
  void sum(Range range, Forest<Acc>& forest) {
    Index done = 0;
    constexpr int bands = tuning::reduction_streams / Factors;
    streams_ = reader_.is_in_place() &&
               range.count * Factors * Index{sizeof(T)} >= tuning::streaming_bytes;
    if constexpr (bands > 1) done = streams_ ? sum_bands<bands>(range, forest) : 0;
    for (; done < range.count; done += chunk) forest.push(sum_chunk(range.slice(done, chunk)));
  }

  Acc sum_chunk(Range range) {
    Packed<Acc> lanes[1][packs];
    fill_lanes(lanes, range, 0);
    return fold_chunk(lanes[0]);
  }

 private:
  static constexpr Index chunk = order::reduce_chunk<T>;
  static constexpr int packs = order::reduce_lanes<T> / pack_width<Word<Acc>>;

  /// Cuts most of the range into bands, which it reads side by side. Returns how many terms that
  /// is.
  template <int Bands>
  Index sum_bands(Range range, Forest<Acc>& forest) {
    // An odd length keeps the streams off each other's cache sets and memory banks.
    const Index band = (range.count / chunk / Bands - 1) | 1;
    Forest<Acc> forests[Bands];
    for (int b = 0; b < Bands; ++b) forests[b].restart(forest.end() + b * band);
    for (Index c = 0; c < band; ++c) {
      Packed<Acc> lanes[Bands][packs];
      fill_lanes(lanes, range.slice(c * chunk, chunk), band * chunk);
      for (int b = 0; b < Bands; ++b) forests[b].push(fold_chunk(lanes[b]));
    }
    for (const Forest<Acc>& next : forests) forest.append(next);
    return Bands * band * chunk;
  }

  /// The first lanes take the chunk `range`, the next the one `spacing` further on, and so on.
  template <std::size_t Chunks>
  SAMESUM_HOST_INLINE void fill_lanes(Packed<Acc> (&lanes)[Chunks][packs], Range range,
                                      Index spacing) {
    if (add_from_anchor(lanes, range, spacing)) return;
    fill(lanes, Packed<Acc>{});
    add(lanes, range, spacing);
  }

  template <class Leaf, std::size_t Chunks>
  void add(Leaf (&lanes)[Chunks][packs], Range range, [[maybe_unused]] Index spacing) {
    if constexpr (Chunks > 1) {
      add_streams(lanes, reader_.read(range), spacing);
    } else if (streams_) {
      add_run<true>(lanes[0], reader_.read(range), range.count);
    } else {
      reader_.for_each_run(
          range, [&](Arrays<T, Factors> terms, Index count) { add_run(lanes[0], terms, count); });
    }
  }

  /// The quicker way to fill the lanes, which not every accumulator has, and which may fail.
  template <std::size_t Chunks>
  bool add_from_anchor(Packed<Acc> (&lanes)[Chunks][packs], Range range, Index spacing) {
    if constexpr (Acc::traits.has_anchored_leaves) {
      using V = Pack<double>;
      if (range.count < tuning::terms_worth_a_guess) return false;
      if (!guess_.is_usable()) guess_.start_from(magnitude_of_leaf(range.first));
      if (!guess_.is_usable()) return false;
      accumulators::GuessedLeaf<V> guessed[Chunks][packs];
      fill(guessed, guess_.start<V>());
      add(guessed, range, spacing);
      // A step that is NaN may be missed here, but it leaves the sum NaN.
      V most{};
      for (std::size_t c = 0; c < Chunks; ++c) {
        for (int p = 0; p < packs; ++p) {
          most = larger(guessed[c][p].squares, most);
          assign(lanes[c][p], guess_.finish(guessed[c][p]));
        }
      }
      return guess_.learn(largest_lane(most));
    } else {
      return false;
    }
  }

  [[nodiscard]] accumulators::Magnitude<double> magnitude_of_leaf(Index first) {
    using V = Pack<double>;
    accumulators::Magnitude<V> sum{};
    const Arrays<T, Factors> terms = reader_.read({first, order::leaf_terms});
    for (int i = 0; i < order::leaf_terms; i += width<V>) terms.template add_to<V>(sum, i);
    return {fold_pack(sum.scaled, std::plus<>{})};
  }

  TermReader<T, Factors, tuning::staged_rows * order::reduce_lanes<T>> reader_;
  accumulators::AnchorGuess guess_;
  bool streams_ = false;
};

}  // namespace samesum::detail::inline SAMESUM_TARGET
