// Reductions whose terms the peers hold in consecutive pieces.

#include <limits>
#include <vector>

#include "samesum/core/environment.hpp"
#include "samesum/core/midpoint.hpp"
#include "samesum/core/node.hpp"
#include "samesum/driver/exact.hpp"
#include "samesum/driver/exchange.hpp"
#include "samesum/driver/open_chunk.hpp"
#include "samesum/order.hpp"

namespace samesum::detail {
namespace {

/// One peer's piece of each of some sums, in the fixed order. A chunk that straddles a cut passes
/// from peer to peer as its lanes, so no terms are sent. It counts for the peer that ends it.
template <Real T>
class Pieces {
 public:
  Pieces(const Driver<T>& call, const Peers& peers, Placement place, std::span<const Sum<T>> sums)
      : call_(call),
        peers_(peers),
        place_(place),
        sums_(sums),
        head_(Range{0, place.count}.slice(0, round_up(place.offset, chunk) - place.offset)),
        whole_{head_.count, ends_the_sum() ? place.count - head_.count
                                           : (place.count - head_.count) / chunk * chunk} {}

  /// A peer with a complaint passes no sums, and still takes part.
  void append_forests(Message& message) const {
    const bool receives = place_.offset % chunk != 0 && place_.offset < place_.total;
    const bool sends = (place_.offset + place_.count) % chunk != 0 && !ends_the_sum();
    const bool only_relays = receives && sends && head_.count == place_.count;
    Message lanes;
    if (sends && !only_relays) {
      lanes.resize(sums_.size() * sizeof(OpenChunk<T>));
      for (std::size_t i = 0; i < sums_.size(); ++i)
        add_end(i, {whole_.end(), place_.count - whole_.end()}, lanes, nullptr);
    }
    if (sends || receives) peers_.pass_on(lanes, sends && !only_relays, receives);
    if (receives) lanes.resize(sums_.size() * sizeof(OpenChunk<T>));

    for (std::size_t i = 0; i < sums_.size(); ++i) {
      Forest<Node<T>> forest(place_.offset / chunk);
      if (receives) {
        Node<T> first{};
        add_end(i, head_, lanes, only_relays ? nullptr : &first);
        if (!only_relays) forest.push(first);
      }
      call_.engine.sum_chunks(call_.mode, sums_[i].terms, range_in(i, whole_), ends_the_sum(),
                              forest);
      append(message, forest);
    }
    if (only_relays) peers_.pass_on(lanes, true, false);
  }

 private:
  static constexpr Index chunk = order::reduce_chunk<T>;

  [[nodiscard]] bool ends_the_sum() const { return place_.offset + place_.count == place_.total; }
  [[nodiscard]] Range range_in(std::size_t i, Range part) const {
    return sums_[i].range.slice(part.first, part.count);
  }

  /// A device's terms are brought to the host for this.
  void add_end(std::size_t i, Range part, Message& lanes, Node<T>* total) const {
    Engine<T>& engine = call_.engine;
    Terms<T> terms = sums_[i].terms;
    Range range = range_in(i, part);
    std::vector<T> on_host;
    if (!engine.is_on_host()) {
      const Index size = terms.factors * range.count;
      const Arena::Scope scope(engine.arena());
      T* const on_device = engine.arena().template take<T>(size);
      engine.copy_terms(terms, range, on_device, on_device + size - range.count);
      on_host.resize(static_cast<std::size_t>(size));
      engine.download(on_device, on_host.data(), size);
      terms = {terms.factors, {on_host.data(), on_host.data() + size - range.count}};
      range.first = 0;
    }
    const auto first_lane = static_cast<int>((place_.offset + part.first) % order::reduce_lanes<T>);
    with_cpu_target([&](auto target) {
      add_to_open_chunk<T, target>(call_.mode, terms, range, first_lane,
                                   reinterpret_cast<OpenChunk<T>*>(lanes.data())[i], total);
    });
  }

  const Driver<T>& call_;
  const Peers& peers_;
  Placement place_;
  std::span<const Sum<T>> sums_;
  Range head_;   // the terms before the first chunk border
  Range whole_;  // the chunks that start and end here
};

template <Real T>
void sum_in_order(const Driver<T>& call, const Peers& peers, const Agreement& agreement,
                  const Placement* partition, std::span<const Sum<T>> sums, std::span<T> results) {
  if (peers.size() == 1) {
    peers.agree(agreement);
    for (std::size_t i = 0; i < sums.size(); ++i) {
      Forest<Node<T>> forest;
      call.engine.sum_chunks(call.mode, sums[i].terms, sums[i].range, true, forest);
      results[i] = forest.total().value();
    }
    return;
  }
  const Placement place = partition != nullptr
                              ? *partition
                              : peers.place(agreement, sums.empty() ? 0 : sums[0].range.count);
  Message message = new_message();
  Pieces<T>(call, peers, place, agreement.complaint.empty() ? sums : sums.first(0))
      .append_forests(message);
  join_forests(peers, agreement, message, results);
}

template <Real T>
void sum_naively(Engine<T>& engine, const Peers& peers, const Agreement& agreement,
                 std::span<const Sum<T>> sums, std::span<T> results) {
  for (std::size_t i = 0; i < sums.size() && agreement.complaint.empty(); ++i)
    results[i] = engine.sum_naively(sums[i].terms, sums[i].range);
  if (peers.size() == 1) return peers.agree(agreement);
  Message message = new_message();
  append(message, results.data(), results.size_bytes());
  peers.exchange(agreement, message, [&](Message& left, Message& right) {
    for (std::size_t i = 0; i < sums.size(); ++i)
      reinterpret_cast<T*>(left.data())[i] += reinterpret_cast<T*>(right.data())[i];
  });
  MessageReader(message).read(results.data(), results.size_bytes());
}

/// The root of a mode's sum of squares, or NaN where underflow may have spoilt that sum.
template <Real T>
T root_if_safe(T squares) {
  using Format = std::numeric_limits<T>;
  constexpr T least = Format::min() / (Format::epsilon() * Format::epsilon());
  return squares >= least ? detail::sqrt(squares) : not_a_number<T>;
}

/// `agreement` has room for what this adds to it.
template <Real T>
void reduce_all(const Driver<T>& call, const Peers& peers, const Placement* partition,
                Agreement& agreement, std::span<const Sum<T>> sums, std::span<T> results) {
  const bool is_ordered = call.mode != Mode::exact && call.mode != Mode::naive;
  std::uint64_t kinds = sums.size();
  for (const Sum<T>& sum : sums) {
    kinds = kinds * 5 + static_cast<std::uint64_t>(sum.terms.factors + (sum.takes_root ? 2 : 0));
    if (!agreement.complaint.empty()) continue;
    if (sum.range.count < 0) agreement.complaint = "n is negative";
    if (partition != nullptr && sum.range.count != partition->count) {
      agreement.complaint = "there are " + std::to_string(sum.range.count) +
                            " terms, and the partition has " + std::to_string(partition->count);
    } else if (is_ordered && peers.size() > 1 && sum.range.count != sums[0].range.count) {
      agreement.complaint = "in this mode, sums that go together must have as many terms";
    }
  }
  agreement.shared[0] = static_cast<Index>(kinds);
  agreement.shared[1] = (static_cast<Index>(call.mode) * 16 + Index{sizeof(T)}) * 2 +
                        (is_ordered && partition == nullptr ? 1 : 0);
  if (!is_ordered && partition != nullptr) {
    // A neighbour that was given an ordered mode by mistake waits for lanes before it can complain.
    Message none;
    Pieces<T>(call, peers, *partition, {}).append_forests(none);
  }
  if (call.mode == Mode::exact) return sum_exactly(call.engine, peers, agreement, sums, results);
  if (is_ordered) {
    sum_in_order(call, peers, agreement, partition, sums, results);
  } else {
    sum_naively(call.engine, peers, agreement, sums, results);
  }
  for (std::size_t i = 0; i < sums.size(); ++i) {
    if (sums[i].takes_root)
      results[i] = is_ordered ? root_if_safe(results[i]) : detail::sqrt(results[i]);
  }
  if (is_ordered && !std::all_of(results.begin(), results.end(), all_finite<T>))
    repair_sums(call.engine, peers, sums, results);
}

}  // namespace

template <Real T>
void Driver<T>::reduce(const Group& group, std::span<const Sum<T>> sums, std::span<T> results,
                       const std::string& complaint) const {
  Agreement agreement{function, complaint, {}, "the mode, or the number or kinds of sums"};
  in_default_environment(
      [&] { reduce_all(*this, group.peers, group.partition, agreement, sums, results); });
}

template <Real T>
MidpointRule<T> Driver<T>::midpoint_rule(T from, T to, Index points) {
  return in_default_environment([&] {
    return MidpointRule<T>{from, to - from, (to - from) / static_cast<T>(larger<Index>(points, 1)),
                           points};
  });
}

template <Real T>
T Driver<T>::integrate(const Peers& peers, const MidpointRule<T>& rule,
                       const Terms<T>& terms) const {
  Agreement agreement{
      function,
      rule.points < 1 ? "n must be at least 1" : "",
      {0, 0, rule.points, bit_cast<Bits<T>>(rule.from), bit_cast<Bits<T>>(rule.length)},
      "the interval, n or the mode"};
  const Sum<T> mine{terms, Range{0, larger<Index>(rule.points, 0)}.share(peers.rank(), peers.size(),
                                                                         order::reduce_chunk<T>)};
  const Placement place{mine.range.first, mine.range.count, rule.points};
  return in_default_environment([&] {
    T sum = 0;
    reduce_all<T>(*this, peers, &place, agreement, {&mine, 1}, {&sum, 1});
    const T integral = multiply(sum, rule.length) / static_cast<T>(rule.points);
    return has_same_bits_everywhere(mode) ? canonical(integral) : integral;
  });
}

#define SAMESUM_INSTANTIATE(T)                                                         \
  template void Driver<T>::reduce(const Group&, std::span<const Sum<T>>, std::span<T>, \
                                  const std::string&) const;                           \
  template MidpointRule<T> Driver<T>::midpoint_rule(T, T, Index);                      \
  template T Driver<T>::integrate(const Peers&, const MidpointRule<T>&, const Terms<T>&) const;
SAMESUM_INSTANTIATE(float)
SAMESUM_INSTANTIATE(double)

}  // namespace samesum::detail
