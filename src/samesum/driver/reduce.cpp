// A reduction whose terms the peers hold in consecutive pieces.
//
// A chunk belongs to the peer that holds its first term. The terms before a peer's first chunk
// border, its head, go to the owner of that chunk, which may be several ranks back.

#include <array>
#include <vector>

#include "samesum/core/environment.hpp"
#include "samesum/core/midpoint.hpp"
#include "samesum/core/node.hpp"
#include "samesum/core/tree.hpp"
#include "samesum/driver/driver.hpp"
#include "samesum/driver/exchange.hpp"
#include "samesum/order.hpp"

namespace samesum::detail {

const Peers alone;

namespace {

template <Real T>
struct Piece {
  const Driver<T>& call;
  const Peers& peers;
  const Terms<T>& terms;
  Range range;
  Placement place;
  /// On all peers, whether every piece starts at a chunk border.
  bool on_borders;

  [[nodiscard]] T sum() const {
    if (!has_same_bits_everywhere(call.mode)) {
      T total = call.engine.sum_naively(terms, range);
      peers.add(std::span(&total, 1));
      return total;
    }
    if (const T total = sum_in_order(); all_finite(total)) return total;
    accumulators::LongAccumulator total;
    call.engine.add_exactly(terms, range, total);
    add_over_peers(peers, &total);
    return total.take<T>();
  }

 private:
  static constexpr Index chunk = order::reduce_chunk<T>;

  [[nodiscard]] T sum_in_order() const {
    if (place.total == 0) return 0;
    const Range head = range.slice(0, round_up(place.offset, chunk) - place.offset);
    const Range owned = range.slice(head.count, range.count);
    const bool ends_the_sum = place.offset + range.count == place.total;
    const Range whole = owned.slice(0, ends_the_sum ? owned.count : owned.count / chunk * chunk);
    const Range tail = owned.slice(whole.count, owned.count);

    // The ends are exchanged first, so that no peer waits for another's whole piece.
    const std::vector<T> last =
        on_borders ? std::vector<T>() : exchange(head, tail, owned.count > 0);
    Forest<Node<T>> forest(ceil_div(place.offset, chunk));
    call.engine.sum_chunks(call.mode, terms, whole, ends_the_sum, forest);
    if (!last.empty()) {
      const Terms<T> joined{terms.factors, {last.data(), last.data() + 1}, {terms.factors, 2}};
      host_engine<T>(Workers())->sum_chunks(call.mode, joined,
                                            {0, std::ssize(last) / terms.factors}, false, forest);
    }
    append_over_peers(peers, &forest, 1);
    return forest.total().value();
  }

  /// Sends the head away, and returns the chunk that the tail begins.
  [[nodiscard]] std::vector<T> exchange(Range head, Range tail, bool owns_a_chunk) const {
    const Index term_bytes = terms.factors * Index{sizeof(T)};
    const std::vector<T> sent = term_by_term(head);
    std::vector<T> last = term_by_term(tail);
    const Index tail_offset = place.offset + tail.first - range.first;
    if (tail.count > 0)
      last.resize(
          static_cast<std::size_t>(smaller(chunk, place.total - tail_offset) * terms.factors));
    peers.pass_heads_back(owns_a_chunk, std::as_bytes(std::span(sent)),
                          place.offset % chunk * term_bytes,
                          std::as_writable_bytes(std::span(last)), tail.count * term_bytes);
    return last;
  }

  /// A term's factors are adjacent, so that runs of terms can follow each other.
  [[nodiscard]] std::vector<T> term_by_term(Range part) const {
    std::vector<T> apart(static_cast<std::size_t>(part.count * terms.factors));
    if (part.count > 0) call.engine.download_terms(terms, part, apart.data());
    std::vector<T> together;
    together.reserve(apart.size());
    for (Index i = 0; i < part.count; ++i) {
      for (int f = 0; f < terms.factors; ++f) together.push_back(apart.data()[f * part.count + i]);
    }
    return together;
  }
};

}  // namespace

template <Real T>
T Driver<T>::reduce(const Peers& peers, const Terms<T>& terms, Index count,
                    const std::string& complaint) const {
  const Placement place = peers.place(count);
  const bool is_ragged = count > 0 && place.offset % order::reduce_chunk<T> != 0;
  const bool is_unusual = peers.any(is_ragged || count < 0 || !complaint.empty());
  if (is_unusual) peers.refuse_together(function, count < 0 ? "n is negative" : complaint);
  return in_default_environment([&] {
    return Piece<T>{*this, peers, terms, {0, count}, place, !is_unusual}.sum();
  });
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
  const std::array<Index, 4> shared{rule.points, bit_cast<Bits<T>>(rule.from),
                                    bit_cast<Bits<T>>(rule.length), static_cast<Index>(mode)};
  peers.refuse_together(function, rule.points < 1 ? "n must be at least 1" : "", shared,
                        "the interval, n or the mode");
  const Range mine =
      Range{0, rule.points}.share(peers.rank(), peers.size(), order::reduce_chunk<T>);
  return in_default_environment([&] {
    const T sum = Piece<T>{*this, peers, terms, mine, {mine.first, rule.points}, true}.sum();
    const T integral = multiply(sum, rule.length) / static_cast<T>(rule.points);
    return has_same_bits_everywhere(mode) ? canonical(integral) : integral;
  });
}

template float Driver<float>::reduce(const Peers&, const Terms<float>&, Index,
                                     const std::string&) const;
template MidpointRule<float> Driver<float>::midpoint_rule(float, float, Index);
template float Driver<float>::integrate(const Peers&, const MidpointRule<float>&,
                                        const Terms<float>&) const;
template double Driver<double>::reduce(const Peers&, const Terms<double>&, Index,
                                       const std::string&) const;
template MidpointRule<double> Driver<double>::midpoint_rule(double, double, Index);
template double Driver<double>::integrate(const Peers&, const MidpointRule<double>&,
                                          const Terms<double>&) const;

}  // namespace samesum::detail
