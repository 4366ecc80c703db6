#pragma once
// Exact scatter-add on a GPU. Integer atomics sort the terms into a bucket for each output. Their
// order there varies from run to run, and decides nothing: each sum is proved right or redone.

#include <bit>

#include "samesum/core/accumulators/self_checking.hpp"
#include "samesum/core/lanes.hpp"
#include "samesum/core/sparse.hpp"
#include "samesum/device/sparse_fallback.hpp"
#include "samesum/driver/engine.hpp"

namespace samesum::detail {

template <Real T>
struct Buckets {
  /// One thread adds at most so many terms. A team takes any more.
  static constexpr Index most_for_a_thread = 256;

  Scatter<T> scatter;
  /// If this is zero, bucket i is output i's. If not, the buckets are a hash table of 2^bits.
  int bits;
  /// In a hash table, one more than each bucket's output, or zero.
  Counter* keys;
  Counter* sizes;
  Counter* starts;
  /// Each term's place in its bucket.
  Counter* places;
  T* sorted;

  /// Claims one if the output has none yet.
  [[nodiscard]] SAMESUM_INLINE Index bucket_of(Index output) const {
    if (bits == 0) return output;
    const auto key = static_cast<Counter>(output) + 1;
    for (Counter slot = hashed(output, bits);; slot = (slot + 1) & ((Counter{1} << bits) - 1)) {
      const Counter found = Kokkos::atomic_compare_exchange(keys + slot, Counter{0}, key);
      if (found == 0 || found == key) return static_cast<Index>(slot);
    }
  }

  [[nodiscard]] SAMESUM_INLINE T& output_of(Index bucket) const {
    return scatter.out[bits == 0 ? bucket : static_cast<Index>(keys[bucket]) - 1];
  }

  /// The output's old value is the first.
  [[nodiscard]] SAMESUM_INLINE Index terms_of(Index bucket) const {
    return static_cast<Index>(sizes[bucket]) + 1;
  }

  template <class Acc>
  SAMESUM_INLINE void add_term(Acc& sum, Index bucket, Index term) const {
    sum.add(term == 0 ? output_of(bucket) : sorted[static_cast<Index>(starts[bucket]) + term - 1]);
  }

  SAMESUM_INLINE void write_sum(Index bucket, T sum) const { output_of(bucket) = sum; }
};

template <Real T>
struct CountTerms {
  Buckets<T> buckets;
  /// How many terms there are from the first bad one on.
  Counter* spoiled;

  SAMESUM_INLINE void operator()(Index i) const {
    const Index output = buckets.scatter.index[i];
    if (buckets.scatter.has_output(output)) {
      buckets.places[i] =
          Kokkos::atomic_fetch_add(buckets.sizes + buckets.bucket_of(output), Counter{1});
    } else {
      Kokkos::atomic_fetch_max(spoiled, static_cast<Counter>(buckets.scatter.index.count - i));
    }
  }
};

/// Each thread finds room for a run of buckets.
template <Real T>
struct PlaceBuckets {
  static constexpr Index run = 16;

  Buckets<T> buckets;
  Index count;
  Counter* taken;

  SAMESUM_INLINE void operator()(Index i) const {
    const Range mine = Range{0, count}.slice(i * run, run);
    Counter size = 0;
    for (Index b = mine.first; b < mine.end(); ++b) size += buckets.sizes[b];
    if (size == 0) return;
    Counter start = Kokkos::atomic_fetch_add(taken, size);
    for (Index b = mine.first; b < mine.end(); start += buckets.sizes[b++])
      buckets.starts[b] = start;
  }
};

template <Real T>
struct SortTerms {
  Buckets<T> buckets;

  SAMESUM_INLINE void operator()(Index i) const {
    const Index bucket = buckets.bucket_of(buckets.scatter.index[i]);
    buckets.sorted[buckets.starts[bucket] + buckets.places[i]] = buckets.scatter.values[i];
  }
};

template <Real T>
struct SumBuckets {
  Buckets<T> buckets;
  DeferredSums deferred;

  SAMESUM_INLINE void operator()(Index bucket) const {
    const Index terms = buckets.terms_of(bucket);
    if (terms == 1) return;
    if (terms > buckets.most_for_a_thread) return deferred.add(bucket);
    SelfCheckingOf<T> total{};
    for (Index term = 0; term < terms; ++term) buckets.add_term(total, bucket, term);
    const T sum = rounded<T>(total);
    if (all_finite(sum)) {
      buckets.write_sum(bucket, sum);
    } else {
      deferred.add(bucket);
    }
  }
};

/// As SparseEngine::scatter_add.
template <Real T, class Space>
Index scatter_in_buckets(const Teams<Space>& teams, Arena& arena, const Scatter<T>& scatter) {
  const Index terms = scatter.index.count;
  const int table_bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(2 * terms)));
  const bool is_hashed = scatter.out.count > Index{1} << table_bits;
  const Index count = is_hashed ? Index{1} << table_bits : scatter.out.count;

  const Arena::Scope scope(arena);
  const Index cleared = 2 + (is_hashed ? 2 : 1) * count;
  Counter* const spoiled = arena.take<Counter>(cleared);
  Counter* const taken = spoiled + 1;
  Counter* const sizes = spoiled + 2;
  const Buckets<T> buckets{scatter,
                           is_hashed ? table_bits : 0,
                           sizes + count,
                           sizes,
                           arena.take<Counter>(count),
                           arena.take<Counter>(terms),
                           arena.take<T>(terms)};
  const DeferredSums deferred = DeferredSums::take(arena, smaller(terms, count));
  teams.clear(spoiled, cleared);
  teams.clear(deferred.count, 1);

  teams.for_each("samesum::scatter_count", terms, CountTerms<T>{buckets, spoiled});
  Counter from_first_bad = 0;
  teams.download(spoiled, &from_first_bad, 1);
  if (from_first_bad > 0) return terms - static_cast<Index>(from_first_bad);
  teams.for_each("samesum::scatter_place", ceil_div(count, PlaceBuckets<T>::run),
                 PlaceBuckets<T>{buckets, count, taken});
  teams.for_each("samesum::scatter_sort", terms, SortTerms<T>{buckets});
  teams.for_each("samesum::scatter_sum", count, SumBuckets<T>{buckets, deferred});
  sum_deferred<T>(teams, deferred, buckets);
  return terms;
}

}  // namespace samesum::detail
