// Reductions on a CPU.

#include "samesum/core/node.hpp"
#include "samesum/driver/open_chunk.hpp"
#include "samesum/host/chunks.hpp"
#include "samesum/host/engine.hpp"
#include "samesum/host/extraction.hpp"
#include "samesum/host/shares.hpp"

namespace samesum::detail::inline SAMESUM_TARGET {

void HostEngine::sum_chunks(Mode mode, const Terms<T>& terms, Range range, bool /*ends_the_sum*/,
                            Forest<Node<T>>& forest) {
  with_accumulator<T>(mode, [&]<class Acc>(Acc) {
    if constexpr (!Acc::traits.is_sequential) {
      if (range.count == 0) return;
      if (range.count <= order::reduce_chunk<T>) {
        return workers_.for_work(0, 1).run("samesum::reduce", [&](int /*worker*/) {
          with_factors(terms, [&](auto factors) {
            forest.push({mode, ChunkSums<Acc, T, factors>(terms).sum_chunk(range)});
          });
        });
      }
      Forest<Acc> all;
      reduce_shares(
          workers_, "samesum::reduce", terms, range, all,
          [&](auto factors, Range share, Forest<Acc>& mine) {
            mine.restart(forest.end() + (share.first - range.first) / order::reduce_chunk<T>);
            ChunkSums<Acc, T, factors>(terms).sum(share, mine);
          },
          [](Forest<Acc>& left, const Forest<Acc>& right) { left.append(right); });
      forest.append(all, [&](const Acc& sum) { return Node<T>(mode, sum); });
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

void HostEngine::add_lines_exactly(const Terms<T>& terms, Index lines, Index length,
                                   TotalOf total) {
  constexpr Index terms_per_line = 64;  // the cost of starting one
  const Workers workers =
      workers_.for_work(lines * (length + terms_per_line), tuning::terms_per_worker);
  const Index apart = lines - lines % workers.size();
  workers.run("samesum::add_lines", [&](int worker) {
    HostEngine one(Workers(), nullptr);
    const Range mine = Range{0, apart}.share(worker, workers.size());
    for (Index i = mine.first; i < mine.end(); ++i)
      one.add_exactly(terms, {i * length, length}, total(i));
  });
  for (Index i = apart; i < lines; ++i) add_exactly(terms, {i * length, length}, total(i));
}

void HostEngine::copy_terms(const Terms<T>& terms, Range range, T* a, T* b) {
  const Workers workers = workers_.for_work(range.count, tuning::terms_per_worker);
  workers.run("samesum::copy_terms", [&](int worker) {
    const Range mine = range.share(worker, workers.size());
    const Index at = mine.first - range.first;
    write_terms_to(terms, mine, a + at, terms.factors == 2 ? b + at : nullptr);
  });
}

Index HostEngine::terms_worth_staging() const { return tuning::terms_per_worker * workers_.size(); }

}  // namespace samesum::detail::inline SAMESUM_TARGET

namespace samesum::detail {

template <>
void add_to_open_chunk<Value, CpuTarget::SAMESUM_CPU>(Mode mode, const Terms<Value>& terms,
                                                      Range range, int first_lane,
                                                      OpenChunk<Value>& chunk, Node<Value>* total) {
  with_accumulator<Value>(mode, [&]<class Acc>(Acc) {
    if constexpr (!Acc::traits.is_sequential && !Acc::traits.is_certified) {
      using V = Word<Packed<Acc>>;
      constexpr int packs = order::reduce_lanes<Value> / width<V>;
      Packed<Acc> lanes[packs];
      static_assert(sizeof(lanes) <= sizeof(chunk.words));
      auto* const words = reinterpret_cast<Word<Acc>*>(chunk.words);
      const auto place = [&](int p, int w) { return words + (w * packs + p) * width<V>; };
      for (int p = 0; p < packs; ++p)
        assign(lanes[p], from_words<Packed<Acc>>([&](int w) { return load<V>(place(p, w)); }));
      with_factors(terms,
                   [&](auto factors) { add_from_lane<factors>(lanes, terms, range, first_lane); });
      if (total != nullptr) {
        *total = {mode, fold_chunk(lanes)};
        return;
      }
      for (int p = 0; p < packs; ++p)
        unrolled<word_count<Acc>>([&](int w) { store(place(p, w), word_of(lanes[p], w)); });
    }
  });
}

}  // namespace samesum::detail
