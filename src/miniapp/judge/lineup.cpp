#include "miniapp/judge/lineup.hpp"

#include <algorithm>
#include <numeric>
#include <set>

namespace miniapp::judge {
namespace {

/// The distances of sampled elements from what is predicted, for each way of adding: the accurate
/// sum, and each form of the loop.
class Distances {
 public:
  explicit Distances(bool drops_bias) : drops_bias_(drops_bias) {}

  void add(const Inquiry& q, Index i, const Tally& tally) {
    const double scale = std::isnormal(q.magnitude(i)) ? q.magnitude(i) : 1;
    floors_.push_back(q.scales.resolution(i) / scale);
    ways_.resize(tally.loops.size() + 1);
    for (std::size_t way = 0; way < ways_.size(); ++way)
      ways_[way].push_back((q.value(i) - (way == 0 ? tally.sum : tally.loops[way - 1])) / scale);
  }

  /// Those of the way that is nearest over all, and their norm.
  [[nodiscard]] std::pair<std::vector<double>, double> nearest() const {
    std::pair<std::vector<double>, double> best{{}, std::numeric_limits<double>::infinity()};
    for (std::vector<double> way : ways_) {
      const double bias = drops_bias_ ? std::accumulate(way.begin(), way.end(), 0.0) /
                                            static_cast<double>(way.size())
                                      : 0;
      double norm = 0;
      for (std::size_t i = 0; i < way.size(); ++i) {
        way[i] = std::max(std::abs(way[i] - bias), floors_[i]);
        norm = std::hypot(norm, way[i]);
      }
      if (norm < best.second) best = {way, norm};
    }
    return best;
  }

 private:
  bool drops_bias_;
  std::vector<double> floors_;
  std::vector<std::vector<double>> ways_;
};

/// Whether rounding explains what is left between element i and a fault's prediction.
bool is_explained(const Inquiry& q, Index i, const Tally& tally) {
  double loop_error = 0;
  for (const double loop : tally.loops) {
    if (q.scales.is_same(i, loop)) return true;
    loop_error = std::fmax(loop_error, std::abs(loop - tally.sum));
  }
  const double distance = std::abs(q.value(i) - tally.sum);
  return std::isfinite(distance) && distance <= q.scales.usual_error(i, tally) + 1.25 * loop_error;
}

/// The logarithm of the chance that an error of the size seen lands so near a prediction. In m
/// dimensions that is the ratio of the two distances to the power m, unless a few elements hold
/// all of the error.
double log_chance(const Distances& with_fault, const Distances& without) {
  const auto [left, left_norm] = with_fault.nearest();
  const auto [errors, error_norm] = without.nearest();
  if (errors.empty() || !(2 * left_norm < error_norm)) return 0;
  double by_element = 0;
  for (std::size_t i = 0; i < errors.size(); ++i) by_element += std::log(left[i] / errors[i]);
  return std::max(by_element,
                  static_cast<double>(errors.size()) * std::log(left_norm / error_norm));
}

}  // namespace

Lineup::Lineup(const Inquiry& q, Purpose purpose)
    : q_(q), purpose_(purpose), sample_(q.spread(64, Index{1} << 22)) {
  std::pair<double, Index> worst{-1, 0};
  for (Index i = 0; i < q.size(); ++i) worst = std::max(worst, {q.excess(i), -i});
  std::erase(sample_, -worst.second);
  sample_.insert(sample_.begin(), -worst.second);
}

void Lineup::consider(const Fault& fault, const std::function<Tally(Index)>& predict) {
  // An honest sum may err alike in every element, and a fault may do the same by chance.
  Distances with_fault(purpose_ == Purpose::overturn_a_pass);
  Distances without = with_fault;
  std::set<double> seen;  // Equal elements are one piece of evidence.
  for (const Index i : sample_) {
    const Tally predicted = predict(i);
    if (!is_explained(q_, i, predicted)) return;
    if (!std::isfinite(q_.value(i)) || !seen.insert(q_.value(i)).second) continue;
    with_fault.add(q_, i, predicted);
    without.add(q_, i, q_.replays.tally(i, q_.plain()));
  }
  const double chance = log_chance(with_fault, without) + std::log(fault.rivals);
  if (chance <= std::log(most_chance())) fits_.emplace_back(chance, fault);
}

std::string Lineup::best() const {
  if (fits_.empty()) return {};
  const auto least = std::min_element(
      fits_.begin(), fits_.end(), [](const auto& x, const auto& y) { return x.first < y.first; });
  // Faults are considered from the commonest on, so among equals the first is named first.
  const double as_good = least->first + std::log(8.0);
  std::set<std::string> kinds;
  std::string text;
  for (const auto& [chance, fault] : fits_) {
    if (chance <= as_good && kinds.insert(fault.kind).second)
      text += (text.empty() ? "" : "; or, just as well, ") + fault.text;
  }
  return text;
}

}  // namespace miniapp::judge
