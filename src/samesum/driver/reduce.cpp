// Reductions whose terms the peers hold in consecutive pieces.

#include <limits>
#include <vector>

#include "samesum/core/environment.hpp"
#include "samesum/core/midpoint.hpp"
#include "samesum/core/node.hpp"
#include "samesum/driver/exact.hpp"
#include "samesum/driver/exchange.hpp"
#include "samesum/order.hpp"

namespace samesum::detail {
namespace {

/// A run of a sum's terms, added as far as the fixed order allows. The terms before its first chunk
/// border are its head, and those after its last whole chunk its tail. Both travel as they are,
/// with a term's factors side by side, until a join completes their chunk.
template <Real T>
class Piece {
 public:
  Piece(Engine<T>& engine, Mode mode, const Sum<T>& sum, Placement place)
      : mode_(mode),
        factors_(sum.terms.factors),
        place_(place),
        forest_(ceil_div(place.offset, chunk)) {
    const Range head = sum.range.slice(0, round_up(place.offset, chunk) - place.offset);
    const Range owned = sum.range.slice(head.count, sum.range.count);
    const Range whole = owned.slice(0, ends_the_sum() ? owned.count : owned.count / chunk * chunk);
    engine.sum_chunks(mode, sum.terms, whole, ends_the_sum(), forest_);
    head_ = download(engine, sum.terms, head);
    tail_ = download(engine, sum.terms, owned.slice(whole.count, owned.count));
  }

  Piece(Mode mode, int factors, MessageReader& reader) : mode_(mode), factors_(factors) {
    reader.read(&place_);
    reader.read(forest_);
    for (std::vector<T>* end : {&head_, &tail_}) {
      std::size_t size = 0;
      reader.read(&size);
      end->resize(size);
      reader.read(end->data(), size * sizeof(T));
    }
  }

  void write(Message& message) const {
    append(message, &place_);
    append(message, forest_);
    for (const std::vector<T>* end : {&head_, &tail_}) {
      const std::size_t size = end->size();
      append(message, &size);
      append(message, end->data(), size * sizeof(T));
    }
  }

  void join(Piece& next) {
    std::vector<T>& open_end = is_all_head() ? head_ : tail_;
    open_end.insert(open_end.end(), next.head_.begin(), next.head_.end());
    place_.count += next.place_.count;
    const Index held = std::ssize(tail_) / factors_;
    if (held == chunk || (held > 0 && ends_the_sum())) {
      const Terms<T> terms{
          factors_, {tail_.data(), tail_.data() + factors_ - 1}, {factors_, factors_}};
      host_engine<T>(Workers())->sum_chunks(mode_, terms, {0, held}, false, forest_);
      tail_.clear();
    }
    forest_.append(next.forest_);
    if (!next.is_all_head()) tail_.swap(next.tail_);
  }

  /// For the piece that is the whole sum.
  [[nodiscard]] T value() const { return forest_.total().value(); }

 private:
  static constexpr Index chunk = order::reduce_chunk<T>;

  [[nodiscard]] bool ends_the_sum() const { return place_.offset + place_.count == place_.total; }
  [[nodiscard]] bool is_all_head() const { return std::ssize(head_) == place_.count * factors_; }

  static std::vector<T> download(Engine<T>& engine, const Terms<T>& terms, Range range) {
    if (range.count == 0) return {};
    const Index size = range.count * terms.factors;
    const Arena::Scope scope(engine.arena());
    T* const apart = engine.arena().template take<T>(2 * size);
    engine.copy_terms(terms, range, apart, apart + size - range.count);
    engine.copy({apart, range.count, terms.factors, 1, range.count},
                {apart + size, range.count, terms.factors, terms.factors, 1});
    std::vector<T> together(static_cast<std::size_t>(size));
    engine.download(apart + size, together.data(), size);
    return together;
  }

  Mode mode_;
  int factors_;
  Placement place_;
  Forest<Node<T>> forest_;
  std::vector<T> head_;
  std::vector<T> tail_;
};

template <Real T>
void sum_in_order(const Driver<T>& call, const Peers& peers, const Agreement& agreement,
                  Placement place, std::span<const Sum<T>> sums, std::span<T> results) {
  if (peers.size() == 1) {
    peers.agree(agreement);
    for (std::size_t i = 0; i < sums.size(); ++i) {
      const Index count = sums[i].range.count;
      results[i] = Piece<T>(call.engine, call.mode, sums[i], {0, count, count}).value();
    }
    return;
  }
  Message message;
  for (const Sum<T>& sum : agreement.complaint.empty() ? sums : sums.first(0))
    Piece<T>(call.engine, call.mode, sum, place).write(message);
  peers.exchange(agreement, message, [&](Message& left, Message& right) {
    MessageReader readers[] = {MessageReader(left), MessageReader(right)};
    Message joined;
    joined.reserve(left.size() + right.size());
    for (const Sum<T>& sum : sums) {
      Piece<T> first(call.mode, sum.terms.factors, readers[0]);
      Piece<T> next(call.mode, sum.terms.factors, readers[1]);
      first.join(next);
      first.write(joined);
    }
    left.swap(joined);
  });
  MessageReader reader(message);
  for (std::size_t i = 0; i < sums.size(); ++i)
    results[i] = Piece<T>(call.mode, sums[i].terms.factors, reader).value();
}

template <Real T>
void sum_naively(Engine<T>& engine, const Peers& peers, const Agreement& agreement,
                 std::span<const Sum<T>> sums, std::span<T> results) {
  for (std::size_t i = 0; i < sums.size() && agreement.complaint.empty(); ++i)
    results[i] = engine.sum_naively(sums[i].terms, sums[i].range);
  if (peers.size() == 1) return peers.agree(agreement);
  Message message;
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
  const Index count = sums.empty() ? 0 : sums[0].range.count;
  std::uint64_t kinds = sums.size();
  for (const Sum<T>& sum : sums) {
    kinds = kinds * 5 + static_cast<std::uint64_t>(sum.terms.factors + (sum.takes_root ? 2 : 0));
    if (!agreement.complaint.empty()) continue;
    if (sum.range.count < 0) agreement.complaint = "n is negative";
    if (partition != nullptr && sum.range.count != partition->count) {
      agreement.complaint = "there are " + std::to_string(sum.range.count) +
                            " terms, and the partition has " + std::to_string(partition->count);
    } else if (is_ordered && peers.size() > 1 && sum.range.count != count) {
      agreement.complaint = "in this mode, sums that go together must have as many terms";
    }
  }
  agreement.shared[0] = static_cast<Index>(kinds);
  agreement.shared[1] = (static_cast<Index>(call.mode) * 16 + Index{sizeof(T)}) * 2 +
                        (is_ordered && partition == nullptr ? 1 : 0);
  if (call.mode == Mode::exact) return sum_exactly(call.engine, peers, agreement, sums, results);
  if (is_ordered) {
    const Placement place = partition != nullptr ? *partition : peers.place(agreement, count);
    sum_in_order(call, peers, agreement, place, sums, results);
  } else {
    sum_naively(call.engine, peers, agreement, sums, results);
  }
  for (std::size_t i = 0; i < sums.size(); ++i) {
    if (sums[i].takes_root)
      results[i] = is_ordered ? root_if_safe(results[i]) : detail::sqrt(results[i]);
  }
  if (is_ordered) repair_sums(call.engine, peers, sums, results);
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
