#include "miniapp/judge/orders.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <random>
#include <utility>

#include <fmt/format.h>

namespace miniapp::judge {
namespace {

constexpr auto thread_counts = [] {
  std::array<Index, 80> counts{72,  80,  96,  104, 112, 120,  128,  144, 160,
                               192, 224, 256, 384, 512, 1024, 2048, 4096};
  std::iota(counts.begin() + 17, counts.end(), 2);
  return counts;
}();

template <class Arithmetic>
class Adder {
  using Number = typename Arithmetic::Number;
  using Numbers = std::span<const Number>;

 public:
  /// With a step, the sum of the first factors is multiplied by it once, at the end.
  Adder(Arithmetic arithmetic, Terms& terms, Index output, int digits, std::optional<double> step)
      : arithmetic_(arithmetic),
        terms_(terms),
        output_(output),
        method_{digits},
        n_(terms.count(output, method_)),
        step_(step) {}

  void add(Family family, std::vector<Order>& orders) {
    if (family == Family::blocks) in_blocks(orders);
    if (family == Family::lanes) in_lanes(orders);
    if (family == Family::rearranged) rearranged(orders);
  }

 private:
  template <class F>
  void for_each_run(const F& f) {
    std::vector<Number> run;
    terms_.visit(output_, method_, [&](const Chunk& chunk) {
      run.resize(chunk.a.size());
      for (std::size_t i = 0; i < run.size(); ++i)
        run[i] = arithmetic_.round(step_ ? chunk.a[i] : chunk.a[i] * chunk.b[i]);
      f(chunk.first, Numbers(run));
    });
  }

  [[nodiscard]] Number loop(Numbers values) const {
    return std::accumulate(values.begin(), values.end(), Number{0},
                           [&](Number x, Number y) { return arithmetic_.add(x, y); });
  }

  [[nodiscard]] Order finish(Order::Kind kind, Index blocks, Index lanes, Number sum) const {
    // Stuck parts total a small multiple of a power of two, and too small a one for chance.
    const auto most =
        static_cast<double>(std::min(2 * blocks * lanes, Index{1} << method_.digits / 2));
    const bool is_stuck = std::isnormal(sum) && std::abs(sum) <= most * last_bit_of(sum);
    return {kind, blocks, lanes, arithmetic_.round(sum * step_.value_or(1)), is_stuck};
  }

  /// Every count of threads at once. Each term goes to one running sum for each count, which
  /// compilers turn into a few vector additions.
  void in_blocks(std::vector<Order>& orders) {
    std::vector<std::pair<Index, std::size_t>> ends;  // of blocks, latest first, and whose they are
    for (std::size_t way = 0; way < thread_counts.size(); ++way) {
      for (Index block = 1; block <= thread_counts[way] && thread_counts[way] <= n_; ++block)
        ends.emplace_back(block_start(block, thread_counts[way], n_), way);
    }
    std::sort(ends.rbegin(), ends.rend());
    std::array<Number, thread_counts.size()> running{};
    std::array<Number, thread_counts.size()> totals{};
    for_each_run([&](Index first, Numbers run) {
      while (!run.empty() && !ends.empty()) {
        const Index count = std::min(std::ssize(run), ends.back().first - first);
        auto sums = running;
        for (const Number term : run.first(static_cast<std::size_t>(count))) {
          for (Number& sum : sums) sum = arithmetic_.add(sum, term);
        }
        running = sums;
        run = run.subspan(static_cast<std::size_t>(count));
        for (first += count; !ends.empty() && ends.back().first == first; ends.pop_back()) {
          const std::size_t way = ends.back().second;
          totals[way] = arithmetic_.add(totals[way], std::exchange(running[way], 0));
        }
      }
    });
    for (std::size_t way = 0; way < thread_counts.size(); ++way) {
      if (thread_counts[way] <= n_)
        orders.push_back(finish(Order::Kind::split, thread_counts[way], 1, totals[way]));
    }
  }

  struct Split {
    Index blocks;
    std::vector<Number> lanes;
    Index block = 0;
    Number total = 0;
  };

  void feed(Split& split, Index first, Numbers run) const {
    const Index width = std::ssize(split.lanes);
    while (!run.empty()) {
      const Index end = block_start(split.block + 1, split.blocks, n_);
      Index lane = (first - block_start(split.block, split.blocks, n_)) % width;
      for (; first < end && !run.empty(); lane = 0) {
        const Index count = std::min({width - lane, end - first, std::ssize(run)});
        Number* const sums = split.lanes.data() + lane;
        for (Index i = 0; i < count; ++i) sums[i] = arithmetic_.add(sums[i], run.data()[i]);
        run = run.subspan(static_cast<std::size_t>(count));
        first += count;
      }
      if (first < end) return;
      split.total = arithmetic_.add(split.total, loop(split.lanes));
      std::fill(split.lanes.begin(), split.lanes.end(), 0);
      ++split.block;
    }
  }

  void in_lanes(std::vector<Order>& orders) {
    std::vector<Split> splits;
    const auto consider = [&](Index blocks, Index lanes) {
      if (blocks > 0 && blocks * lanes <= n_)
        splits.push_back({blocks, std::vector<Number>(static_cast<std::size_t>(lanes))});
    };
    for (Index lanes = 2; lanes <= 16; ++lanes) consider(1, lanes);
    for (const Index lanes : {20, 24, 32, 48, 64, 128, 256, 1024}) consider(1, lanes);
    for (const Index lanes : {4, 8, 16}) {
      for (const Index threads : {2, 4, 8}) consider(threads, lanes);
    }
    // A GPU's warps or blocks, each of which adds its sum to one total.
    for (const Index tile : {32, 256, 1024}) consider(n_ / tile, 16);
    for_each_run([&](Index first, Numbers run) {
      for (Split& split : splits) feed(split, first, run);
    });
    for (const Split& split : splits) {
      orders.push_back(
          finish(Order::Kind::split, split.blocks, std::ssize(split.lanes), split.total));
    }
  }

  void rearranged(std::vector<Order>& orders) {
    constexpr Index most_held = Index{1} << 24;
    if (n_ > most_held) return;
    std::vector<Number> all;
    for_each_run([&](Index, Numbers run) { all.insert(all.end(), run.begin(), run.end()); });
    if (std::any_of(all.begin(), all.end(), [](Number x) { return std::isnan(x); })) return;
    const auto record = [&](Order::Kind kind) { orders.push_back(finish(kind, 1, 1, loop(all))); };
    const auto record_both_ways = [&] {
      record(Order::Kind::sorted);
      std::reverse(all.begin(), all.end());
      record(Order::Kind::sorted);
    };
    std::reverse(all.begin(), all.end());
    record(Order::Kind::backward);
    // std::shuffle differs between libraries, and a verdict must not.
    std::mt19937_64 random;
    for (std::size_t i = all.size(); i > 1; --i) std::swap(all[i - 1], all[random() % i]);
    record(Order::Kind::shuffled);
    std::sort(all.begin(), all.end());
    record_both_ways();
    const auto negatives = std::find_if(all.begin(), all.end(), [](Number x) { return x < 0; });
    std::reverse(all.begin(), negatives);
    std::inplace_merge(all.begin(), negatives, all.end(),
                       [](Number x, Number y) { return std::abs(x) < std::abs(y); });
    record_both_ways();
  }

  Arithmetic arithmetic_;
  Terms& terms_;
  Index output_;
  Method method_;
  Index n_;
  std::optional<double> step_;
};

}  // namespace

std::string Order::description() const {
  if (kind == Kind::backward) return "from right to left";
  if (kind != Kind::split)
    return kind == Kind::sorted ? "on the sorted terms" : "in a random order";
  if (lanes == 1) return fmt::format("in {} blocks, as threads or ranks split it", blocks);
  return blocks == 1 ? fmt::format("when {} lanes, threads or ranks take the terms in turn", lanes)
                     : fmt::format("in {} blocks of {} lanes", blocks, lanes);
}

std::vector<Order> add_in_orders(Terms& terms, Index output, int digits, Family family) {
  std::vector<Order> orders;
  with_arithmetic(digits, [&](auto arithmetic) {
    if (const Problem& problem = terms.evidence().problem; problem.integral)
      Adder(arithmetic, terms, output, digits, Grid(problem, {digits}).step).add(family, orders);
    Adder(arithmetic, terms, output, digits, std::nullopt).add(family, orders);
  });
  return orders;
}

}  // namespace miniapp::judge
