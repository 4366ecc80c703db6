// Exact scatter-add on a CPU. Each worker adds a share of the terms to a table of its own, which
// covers only the outputs that they reach. Nothing is written until every index has been checked.

#include <algorithm>
#include <atomic>
#include <limits>
#include <vector>

#include "samesum/core/accumulators/long_accumulator.hpp"
#include "samesum/core/sparse_slices.hpp"
#include "samesum/host/scatter_numbering.hpp"
#include "samesum/host/scatter_table.hpp"

namespace samesum::detail::inline SAMESUM_TARGET {
namespace {

using T = Value;
using V = ScatterTable::V;

constexpr Index group = ScatterTable::group;

/// The tables together have at most so many outputs for each term, but for their ragged ends.
constexpr Index outputs_per_term = 4;

struct Share {
  Range terms;
  Range outputs;
};

Range hull(Range a, Range b) {
  const Index first = smaller(a.first, b.first);
  return {first, larger(a.end(), b.end()) - first};
}

Range whole_groups(Index first, Index end) {
  return {first / group * group, round_up(end, group) - first / group * group};
}

/// A share for each worker, or none if it finds an index that is not an output's.
std::vector<Share> share_out(const Workers& workers, const Scatter<T>& scatter) {
  std::vector<Share> shares;
  const Range terms{0, scatter.index.count};
  shares.reserve(static_cast<std::size_t>(workers.size()));
  for (int worker = 0; worker < workers.size(); ++worker)
    shares.push_back({terms.share(worker, workers.size()), whole_groups(0, scatter.out.count)});
  if (scatter.out.count <= terms.count / workers.size()) return shares;

  std::atomic<bool> is_valid = true;
  workers.run("samesum::scatter_reach", [&](int worker) {
    Share& share = shares[worker];
    with_reader(scatter.index, [&](const auto& index) {
      Index least = std::numeric_limits<Index>::max();
      Index most = 0;
      for (Index i = share.terms.first, end = share.terms.end(); i < end; ++i) {
        least = smaller(least, index(i));
        most = larger(most, index(i));
      }
      if (scatter.has_output(least) && scatter.has_output(most)) {
        share.outputs = whole_groups(least, most + 1);
      } else {
        is_valid = false;
      }
    });
  });
  return is_valid ? shares : std::vector<Share>{};
}

/// Joins neighbouring shares until their tables are small enough, and says whether they are.
bool fit_tables(std::vector<Share>& shares, Index terms) {
  for (;;) {
    Index outputs = 0;
    for (const Share& share : shares) outputs += share.outputs.count - 2 * group;
    if (outputs <= outputs_per_term * terms) return true;
    if (shares.size() == 1) return false;
    for (std::size_t i = 0; i < shares.size(); i += 2) {
      const Share next = shares[smaller(i + 1, shares.size() - 1)];
      shares[i / 2] = {hull(shares[i].terms, next.terms), hull(shares[i].outputs, next.outputs)};
    }
    shares.resize((shares.size() + 1) / 2);
  }
}

/// The runs of outputs that some table covers.
std::vector<Range> covered_by(std::vector<Share> shares) {
  std::sort(shares.begin(), shares.end(),
            [](const Share& a, const Share& b) { return a.outputs.first < b.outputs.first; });
  std::vector<Range> runs{shares.front().outputs};
  for (const Share& share : shares) {
    if (share.outputs.first > runs.back().end()) runs.push_back(share.outputs);
    runs.back() = hull(runs.back(), share.outputs);
  }
  return runs;
}

/// The sum of an output's Infs and NaNs. It is zero if there are none, or if an overflow hides
/// them.
T sum_not_finite(Index output, T old, const std::vector<const ScatterTable*>& tables) {
  double total = all_finite(old) ? 0 : old;
  for (const ScatterTable* table : tables) {
    if (table->has_overflowed()) return 0;
    if (!all_finite(table->sum_of(output))) total += table->sum_of(output);
  }
  return canonical(static_cast<T>(total));
}

/// Writes the outputs of a group that its tables decide, and lists the others that have terms.
void write_group(Index first, const std::vector<const ScatterTable*>& tables, Strided<T> out,
                 std::vector<Index>& undecided) {
  using Values = Like<T, V>;
  const auto count = static_cast<int>(smaller(group, out.count - first));
  const bool is_in_place = count == group && out.stride == 1;
  T copy[group];
  for (int i = 0; i < group && !is_in_place; ++i) copy[i] = i < count ? out[first + i] : 0;
  T* const values = is_in_place ? &out[first] : copy;

  Bits<Values> is_left[group / width<V>];
  Bits<Values> any_left{};
  for (int i = 0; i < count; i += width<V>) {
    const Values old = load<Values>(values + i);
    Packed<ScatterTable::State> total = tables.front()->states_from(first + i);
    Bits<V> is_untouched = is_negative_zero(total.sum);
    for (std::size_t t = 1; t < tables.size(); ++t) {
      const Packed<ScatterTable::State> part = tables[t]->states_from(first + i);
      is_untouched &= is_negative_zero(part.sum);
      total.merge(part);
    }
    total.add(convert<V>(old));
    const Values sums = rounded<T>(total);
    const auto is_touched = ~convert<Bits<Values>>(is_untouched);
    const auto is_decided = zero_if_finite(sums) == 0;
    store(values + i, (is_touched & is_decided) != 0 ? sums : old);
    any_left |= is_left[i / width<V>] = is_touched & ~is_decided;
  }
  for (int i = 0; i < count && !is_in_place; ++i) out[first + i] = copy[i];
  if (!any(any_left)) return;
  for (int i = 0; i < count; ++i) {
    if (is_left[i / width<V>][i % width<V>] == 0) continue;
    if (const T sum = sum_not_finite(first + i, out[first + i], tables); sum != 0) {
      out[first + i] = sum;
    } else {
      undecided.push_back(first + i);
    }
  }
}

/// Sorts these outputs' terms by output, and adds each one's in a long accumulator.
void add_exactly(const Workers& workers, const Scatter<T>& scatter, const Numbering& outputs) {
  std::vector<Range> buckets(static_cast<std::size_t>(outputs.size()));
  const auto for_their_terms = [&](const auto& f) {
    for (Index i = 0; i < scatter.index.count; ++i) {
      const Index number = outputs.find(scatter.index[i]);
      if (number != Numbering::absent) f(buckets[number], scatter.values[i]);
    }
  };
  for_their_terms([](Range& bucket, T) { ++bucket.count; });
  Index count = 0;
  for (Range& bucket : buckets) bucket = {std::exchange(count, count + bucket.count), 0};
  std::vector<T> sorted(static_cast<std::size_t>(count));
  for_their_terms([&](Range& bucket, T term) { sorted[bucket.first + bucket.count++] = term; });

  const Workers some = workers.for_work(count + outputs.size(), tuning::terms_per_worker / 4);
  some.run("samesum::scatter_exactly", [&](int worker) {
    accumulators::LongAccumulator total;
    const Range mine = Range{0, outputs.size()}.share(worker, some.size());
    for (Index number = mine.first; number < mine.end(); ++number) {
      const Range bucket = buckets[number];
      T& out = scatter.out[outputs.output(number)];
      total.add(out);
      for (Index i = bucket.first; i < bucket.end(); ++i) total.add(sorted[i]);
      out = total.take<T>();
    }
  });
}

/// Returns false if an index is not an output's.
bool add_by_tables(const Workers& all, Arena& arena, const Scatter<T>& scatter,
                   const std::vector<Share>& shares) {
  std::vector<ScatterTable> tables;
  tables.reserve(shares.size());
  Index outputs = 0;
  for (const Share& share : shares) outputs += share.outputs.count;
  double* memory = arena.take<double>(outputs * word_count<ScatterTable::State>);
  for (const Share& share : shares) {
    tables.emplace_back(share.outputs, memory);
    memory += share.outputs.count * word_count<ScatterTable::State>;
  }
  std::atomic<bool> is_valid = true;
  all.for_work(std::ssize(shares), 1).run("samesum::scatter_add", [&](int worker) {
    if (!tables[worker].fill(scatter, shares[worker].terms)) is_valid = false;
  });
  if (!is_valid) return false;

  const std::vector<Range> runs = covered_by(shares);
  const Workers workers = all.for_work(outputs, tuning::terms_per_worker);
  std::vector<std::vector<Index>> undecided(static_cast<std::size_t>(workers.size()));
  workers.run("samesum::scatter_round", [&](int worker) {
    std::vector<const ScatterTable*> covering;
    for (const Range& run : runs) {
      const Range mine = run.share(worker, workers.size(), group);
      for (Index first = mine.first; first < mine.end(); first += group) {
        covering.clear();
        for (const ScatterTable& table : tables) {
          if (first >= table.outputs().first && first < table.outputs().end())
            covering.push_back(&table);
        }
        write_group(first, covering, scatter.out, undecided[worker]);
      }
    }
  });
  Index count = 0;
  for (const std::vector<Index>& some : undecided) count += std::ssize(some);
  if (count == 0) return true;
  Numbering left(count);
  for (const std::vector<Index>& some : undecided) {
    for (const Index output : some) left.number(output);
  }
  add_exactly(all, scatter, left);
  return true;
}

/// For outputs that are few and far apart. One that has a single term needs only that addition. The
/// others are copied side by side, and summed there.
void add_far_apart(HostSparseEngine& engine, const Scatter<T>& scatter) {
  constexpr Index most_expected = Index{1} << 17;
  constexpr Index ahead = 32;
  const Index terms = scatter.index.count;
  Index* const numbers = engine.arena().take<Index>(terms);
  T* const values = engine.arena().take<T>(terms);
  Index left = 0;
  with_reader(scatter.index, [&](const auto& index) {
    Repeats repeats(terms);
    for (Index i = 0; i < terms; ++i) repeats.note(index(i));
    for (Index i = 0; i < terms; ++i) {
      prefetch(&scatter.out[index(smaller(i + ahead, terms - 1))]);
      if (repeats.may_repeat(index(i))) {
        numbers[left] = index(i);
        values[left++] = scatter.values[i];
      } else {
        T& out = scatter.out[index(i)];
        out = canonical(out + scatter.values[i]);
      }
    }
  });
  if (left == 0) return;
  Numbering outputs(smaller(left, most_expected));
  for (Index i = 0; i < left; ++i) numbers[i] = outputs.number(numbers[i]);
  T* const dense = engine.arena().take<T>(outputs.size());
  for_each_index(engine.workers(), "samesum::gather", outputs.size(),
                 [&](Index i) { dense[i] = scatter.out[outputs.output(i)]; });
  engine.scatter_add({Indices::of(numbers, left), {values, left}, {dense, outputs.size()}});
  for_each_index(engine.workers(), "samesum::copy", outputs.size(),
                 [&](Index i) { scatter.out[outputs.output(i)] = dense[i]; });
}

}  // namespace

Index HostSparseEngine::scatter_add(const Scatter<T>& scatter) {
  const Arena::Scope scope(arena());
  const Index terms = scatter.index.count;
  std::vector<Share> shares =
      share_out(workers().for_work(terms, tuning::terms_per_worker), scatter);
  if (!shares.empty()) {
    if (!fit_tables(shares, terms)) return add_far_apart(*this, scatter), terms;
    if (add_by_tables(workers(), arena(), scatter, shares)) return terms;
  }
  Index first_bad = 0;
  while (scatter.has_output(scatter.index[first_bad])) ++first_bad;
  return first_bad;
}

}  // namespace samesum::detail::inline SAMESUM_TARGET
