#pragma once
// Sums that were computed again. They are kept, since many results may be judged on one problem.

#include <map>
#include <tuple>

#include "miniapp/judge/integrand_allowance.hpp"
#include "miniapp/judge/orders.hpp"
#include "miniapp/judge/partial_sums.hpp"

namespace miniapp::judge {

class Replays {
 public:
  explicit Replays(const Evidence& evidence) : terms_(evidence) {}

  [[nodiscard]] const Evidence& evidence() const { return terms_.evidence(); }

  const Tally& tally(Index output, const Method& method) {
    return kept(tallies_, {output, method}, [&] { return tally_terms(terms_, output, method); });
  }

  const std::vector<Order>& orders(Index output, int digits, Family family) {
    return kept(orders_, {output, digits, family},
                [&] { return add_in_orders(terms_, output, digits, family); });
  }

  const PartialSums& partial_sums(Index output, int digits) {
    return kept(partial_sums_, {output, digits},
                [&] { return PartialSums(terms_, output, digits); });
  }

  /// Zero unless the problem is an integral.
  double allowance(int digits) {
    const Problem& problem = evidence().problem;
    return kept(allowances_, digits, [&] {
      return problem.integral ? integrand_allowance(problem, Format::with_digits(digits)) : 0;
    });
  }

  /// Bounds the memory. It ends the life of every reference that was returned.
  void forget_if_large() {
    constexpr std::size_t most_kept = 1 << 16;
    if (tallies_.size() + 16 * orders_.size() + partial_sums_.size() < most_kept) return;
    tallies_.clear();
    orders_.clear();
    partial_sums_.clear();
  }

 private:
  template <class Map, class Compute>
  static const typename Map::mapped_type& kept(Map& map, const typename Map::key_type& key,
                                               const Compute& compute) {
    const auto found = map.find(key);
    return (found != map.end() ? found : map.emplace(key, compute()).first)->second;
  }

  Terms terms_;
  std::map<std::pair<Index, Method>, Tally> tallies_;
  std::map<std::tuple<Index, int, Family>, std::vector<Order>> orders_;
  std::map<std::pair<Index, int>, PartialSums> partial_sums_;
  std::map<int, double> allowances_;
};

}  // namespace miniapp::judge
