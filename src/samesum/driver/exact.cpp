#include "samesum/driver/exact.hpp"

#include <algorithm>
#include <vector>

#include "samesum/core/environment.hpp"
#include "samesum/core/node.hpp"
#include "samesum/driver/checked_words.hpp"
#include "samesum/driver/exchange.hpp"
#include "samesum/driver/root.hpp"
#include "samesum/exact_accumulator.hpp"

namespace samesum::detail {
namespace {

using accumulators::LongAccumulator;

/// Up to here a sum that checks itself costs no more than a certificate, and ties are common.
constexpr Index few_terms = 256;

/// Self-checking sums in a message.
template <Real T>
class CheckedSums {
 public:
  using State = SelfCheckingOf<T>;

  CheckedSums(Index count, bool are_plain) : count_(count) {
    // The room is for every word, and for what an exchange appends.
    message_.reserve(bytes_for(word_count<State>) + 128);
    message_.resize(bytes_for(are_plain ? 1 : word_count<State>));
  }

  void set(Index i, const State& state) { words_of(message_).set(i, state); }
  void set_plain(std::span<const T> values) {
    std::copy(values.begin(), values.end(), words_of(message_).words);
  }

  void add_over(const Peers& peers, const Agreement& agreement) {
    peers.exchange(agreement, message_, [&](Message& left, Message& right) {
      const bool was_plain = words_of(left).are_plain;
      left.resize(bytes_for(word_count<State>));
      with_cpu_target([&](auto target) {
        CheckedLoops<T, target>::merge({words_of(left).words, count_, was_plain}, words_of(right));
      });
    });
    message_.resize(bytes_for(word_count<State>));
  }

  [[nodiscard]] State operator[](Index i) { return words_of(message_).get(i); }

  bool round(T* results) {
    return with_cpu_target(
        [&](auto target) { return CheckedLoops<T, target>::round(words_of(message_), results); });
  }

 private:
  [[nodiscard]] std::size_t bytes_for(int words) const {
    return static_cast<std::size_t>(count_ * words) * sizeof(double);
  }
  CheckedWords<T> words_of(Message& message) const {
    return {reinterpret_cast<double*>(message.data()), count_, message.size() == bytes_for(1)};
  }

  Index count_;
  Message message_;
};

/// Replaces each result that is not finite. add(i, total) adds this peer's terms of sum i, and
/// finish(i, total) rounds the whole. Returns how many there were.
template <Real T, class Add, class Finish>
Index use_long_accumulators(const Peers& peers, std::span<T> results, const Add& add,
                            const Finish& finish) {
  constexpr std::size_t at_a_time = 1024;
  constexpr Index limbs = accumulators::Digits::limbs;
  std::vector<std::size_t> undecided;
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (!all_finite(results[i])) undecided.push_back(i);
  }
  for (std::size_t done = 0; done < undecided.size(); done += at_a_time) {
    const auto some =
        std::span(undecided).subspan(done, smaller(at_a_time, undecided.size() - done));
    std::vector<std::int64_t> all;
    for (const std::size_t i : some) {
      LongAccumulator total;
      add(i, total);
      total.carry();  // Limbs below 2^32 leave room for 2^30 ranks.
      all.insert(all.end(), total.limbs(), total.limbs() + limbs);
    }
    peers.add(all);
    for (std::size_t s = 0; s < some.size(); ++s) {
      LongAccumulator total;
      total.add_limbs(all.data() + s * limbs);
      results[some[s]] = finish(some[s], total);
    }
  }
  return std::ssize(undecided);
}

template <Real T>
T decide(const Sum<T>& sum, const SelfCheckingOf<T>& state) {
  return sum.takes_root ? rounded_root<T>(state.widened()) : rounded<T>(state);
}

/// This peer's terms, known well enough to round them if that can be had cheaply.
template <Real T>
SelfCheckingOf<T> sum_my_terms(Engine<T>& engine, const Sum<T>& sum, bool tries_certificate,
                               bool is_alone) {
  if (!tries_certificate || sum.range.count <= few_terms)
    return engine.sum_self_checking(sum.terms, sum.range);
  Forest<Node<T>> forest;
  engine.sum_chunks(Mode::exact, sum.terms, sum.range, true, forest);
  const auto certified = forest.total().template as<AccumulatorOf<Exact, T>>();
  // With no other terms to come, the rounded sum may stand for the true one.
  if (const T value = rounded<T>(certified); is_alone && !sum.takes_root && all_finite(value))
    return from_words<SelfCheckingOf<T>>([&](int w) { return w == 0 ? value : 0.0; });
  const SelfCheckingOf<T> bounded = certified.with_bound();
  if (all_finite(decide(sum, bounded))) return bounded;
  const SelfCheckingOf<T> checked = engine.sum_self_checking(sum.terms, sum.range);
  return checked.residue < bounded.residue ? checked : bounded;
}

template <Real T>
Index sum_in_stages(Engine<T>& engine, const Peers& peers, const Agreement& agreement,
                    std::span<const Sum<T>> sums, std::span<T> results, bool tries_certificate) {
  if (peers.size() == 1) {
    peers.agree(agreement);
    for (std::size_t i = 0; i < sums.size(); ++i)
      results[i] = decide(sums[i], sum_my_terms(engine, sums[i], tries_certificate, true));
  } else {
    CheckedSums<T> all(std::ssize(sums), false);
    for (Index i = 0; i < std::ssize(sums) && agreement.complaint.empty(); ++i)
      all.set(i, sum_my_terms(engine, sums.data()[i], tries_certificate, false));
    all.add_over(peers, agreement);
    for (Index i = 0; i < std::ssize(sums); ++i) results.data()[i] = decide(sums.data()[i], all[i]);
  }
  return use_long_accumulators(
      peers, results,
      [&](std::size_t i, LongAccumulator& total) {
        engine.add_exactly(sums[i].terms, sums[i].range, total);
      },
      [&](std::size_t i, LongAccumulator& total) {
        return sums[i].takes_root ? rounded_root<T>(total) : total.take<T>();
      });
}

/// Peels words off the total. What is left may be too small for a double, but not for the residue.
template <Real T>
SelfCheckingOf<T> self_checking_of(LongAccumulator total) {
  return from_words<SelfCheckingOf<T>>([&](int w) {
    const auto word = LongAccumulator(total).take<double>();
    if (w + 1 == word_count<SelfCheckingOf<T>>)
      return total.sign() == 0 ? 0 : 2 * abs(word) + 0x1p-1074;
    total.add(-word);
    return word;
  });
}

template <Real T, class Add>
void round_over_peers(const char* function, const Peers& peers, CheckedSums<T>& sums,
                      std::span<T> results, const std::string& complaint, const Add& add) {
  sums.add_over(peers,
                {function, complaint, {std::ssize(results), sizeof(T)}, "the number of values"});
  if (sums.round(results.data())) return;
  use_long_accumulators(peers, results, add,
                        [](std::size_t, LongAccumulator& total) { return total.take<T>(); });
}

}  // namespace

template <Real T>
void sum_exactly(Engine<T>& engine, const Peers& peers, const Agreement& agreement,
                 std::span<const Sum<T>> sums, std::span<T> results) {
  sum_in_stages(engine, peers, agreement, sums, results, true);
}

template <Real T>
Index repair_sums(Engine<T>& engine, const Peers& peers, std::span<const Sum<T>> sums,
                  std::span<T> results) {
  std::vector<Sum<T>> again;
  for (std::size_t i = 0; i < sums.size(); ++i) {
    if (!all_finite(results[i])) again.push_back(sums[i]);
  }
  if (again.empty()) return 0;
  std::vector<T> repaired(again.size());
  const Index count = sum_in_stages<T>(engine, peers, {"samesum"}, again, repaired, false);
  auto next = repaired.begin();
  for (T& result : results) result = all_finite(result) ? result : *next++;
  return count;
}

template <Real T>
void add_over_peers(const char* function, const Peers& peers, std::span<T> values) {
  in_default_environment([&] {
    CheckedSums<T> sums(std::ssize(values), true);
    sums.set_plain(values);
    const std::vector<T> mine(values.begin(), values.end());
    round_over_peers(function, peers, sums, values, {},
                     [&](std::size_t i, LongAccumulator& total) { total.add(mine[i]); });
  });
}

template <Real T>
void add_over_peers(const char* function, const Peers& peers,
                    std::span<const ExactAccumulator<T>> mine, std::span<T> results) {
  in_default_environment([&] {
    const bool fits = mine.size() == results.size();
    CheckedSums<T> sums(std::ssize(mine), false);
    for (Index i = 0; i < std::ssize(mine); ++i)
      sums.set(i, self_checking_of<T>(mine.data()[i].total()));
    round_over_peers(function, peers, sums, results,
                     fits ? "" : "there must be one result for each accumulator",
                     [&](std::size_t i, LongAccumulator& total) { total = mine[i].total(); });
  });
}

#define SAMESUM_INSTANTIATE(T)                                                                   \
  template void sum_exactly(Engine<T>&, const Peers&, const Agreement&, std::span<const Sum<T>>, \
                            std::span<T>);                                                       \
  template Index repair_sums(Engine<T>&, const Peers&, std::span<const Sum<T>>, std::span<T>);   \
  template void add_over_peers(const char*, const Peers&, std::span<T>);                         \
  template void add_over_peers(const char*, const Peers&, std::span<const ExactAccumulator<T>>,  \
                               std::span<T>);
SAMESUM_INSTANTIATE(float)
SAMESUM_INSTANTIATE(double)

}  // namespace samesum::detail
