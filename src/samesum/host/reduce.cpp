// Reductions on a CPU.

#include <vector>

#include "samesum/core/node.hpp"
#include "samesum/host/chunks.hpp"
#include "samesum/host/engine.hpp"
#include "samesum/host/extraction.hpp"

namespace samesum::detail::inline SAMESUM_TARGET {
namespace {

/// Gives each worker a run of whole chunks. The first adds to `total`, and the others to results of
/// their own, which are then joined to it from left to right.
template <class Result, class Work, class Join>
void reduce_shares(const Workers& all, const char* label, const Terms<Value>& terms, Range range,
                   Result& total, const Work& work, const Join& join) {
  const Index term_bytes = terms.factors * Index{sizeof(Value)};
  const Workers workers =
      all.for_work(range.count, terms.is_contiguous() ? tuning::bytes_per_worker / term_bytes
                                                      : tuning::terms_per_worker);
  std::vector<Result> others(static_cast<std::size_t>(workers.size() - 1));
  workers.run(label, [&](int worker) {
    const Range share = range.share(worker, workers.size(), order::reduce_chunk<Value>);
    with_factors(terms, [&](auto factors) {
      work(factors, share, worker == 0 ? total : others[static_cast<std::size_t>(worker - 1)]);
    });
  });
  for (const Result& other : others) join(total, other);
}

}  // namespace

void HostEngine::sum_chunks(Mode mode, const Terms<T>& terms, Range range, bool /*ends_the_sum*/,
                            Forest<Node<T>>& forest) {
  with_accumulator<T>(mode, [&]<class Acc>(Acc) {
    if constexpr (!Acc::traits.is_sequential) {
      Forest<Acc> all;
      reduce_shares(
          workers_, "samesum::reduce", terms, range, all,
          [&](auto factors, Range share, Forest<Acc>& mine) {
            mine.restart(forest.end() + (share.first - range.first) / order::reduce_chunk<T>);
            ChunkSums<Acc, T, factors>(terms).sum(share, mine);
          },
          [](Forest<Acc>& left, const Forest<Acc>& right) { left.append(right); });
      if (range.count > 0) forest.append(all, [&](const Acc& sum) { return Node<T>(mode, sum); });
    }
  });
}

Value HostEngine::sum_naively(const Terms<T>& terms, Range range) {
  T total = 0;
  reduce_shares(
      workers_, "samesum::reduce_naive", terms, range, total,
      [&](auto factors, Range share, T& mine) {
        accumulators::Naive<T> acc{};
        TermReader<T, factors, order::reduce_lanes<T>>(terms).for_each_run(
            share, [&](const auto arrays, Index count) SAMESUM_INLINE_LAMBDA {
              for (Index i = 0; i < count; ++i) arrays.template add_to<T>(acc, i);
            });
        mine = acc.round();
      },
      [](T& left, T right) { left += right; });
  return total;
}

void HostEngine::add_exactly(const Terms<T>& terms, Range range,
                             accumulators::LongAccumulator& total) {
  using accumulators::LongAccumulator;
  reduce_shares(
      workers_, "samesum::reduce_fallback", terms, range, total,
      [&](auto factors, Range share, LongAccumulator& mine) {
        Extractor extractor;
        TermReader<T, factors, Extractor::capacity> reader(terms);
        for (Index done = 0; done < share.count; done += Extractor::capacity) {
          const Range block = share.slice(done, Extractor::capacity);
          const auto padded = static_cast<int>(round_up(block.count, Extractor::step));
          extractor.add(reader.read_padded(block, padded), padded, mine);
        }
      },
      [](LongAccumulator& left, const LongAccumulator& right) { left.merge(right); });
}

void HostEngine::download_terms(const Terms<T>& terms, Range range, T* to_host) {
  copy_terms(terms, range, to_host, to_host + (terms.factors - 1) * range.count);
}

}  // namespace samesum::detail::inline SAMESUM_TARGET
