// Looks for terms that a claim leaves out. Some partial sum is near almost any value, so a match
// counts only if it is too close, or at too round a place, for chance.

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "miniapp/judge/causes.hpp"

namespace miniapp::judge {
namespace {

/// The terms from `from` up to `to` are lost.
struct Gap {
  Index from;
  Index to;
  bool holds_x;
  double rivals = 1;
  double chance = 0;  // on the worst element alone
};

/// Stands for the several shapes of gap, and the many degrees of roundness, that are all tried.
constexpr double families = 40;

/// The rivals of a gap of `lost` terms with an edge at k: the edges as round that lose no more.
double rivals_of(Index k, Index lost) {
  Index decimal = 1;
  while (k % (10 * decimal) == 0) decimal *= 10;
  if (k % (5 * decimal) == 0) decimal *= 5;
  const Index spacing = std::max(decimal, k & -k);
  const double as_round = std::ceil(static_cast<double>(lost) / static_cast<double>(spacing));
  // Each degree of roundness would otherwise add as many false matches as the first.
  return families * as_round * (k == spacing ? 1 : 1 + std::log2(as_round));
}

Fault fault_of(const Gap& gap, Index n, bool is_integral) {
  if (gap.holds_x) {
    return {"unevaluated",
            fmt::format("only the first {} of the {} points were evaluated, and the rest still "
                        "hold x, as when a launch is too small",
                        gap.from, n),
            gap.rivals};
  }
  if (gap.to == n) {
    return {"tail",
            fmt::format("it is the sum of only the first {} of the {} terms{}, as when a launch or "
                        "a loop is too small",
                        gap.from, n, is_integral ? ", with the other points never evaluated" : ""),
            gap.rivals};
  }
  const std::string lost = gap.to == gap.from + 1
                               ? fmt::format("term {}", gap.from)
                               : fmt::format("terms {} to {}", gap.from, gap.to - 1);
  return {"gap", fmt::format("it is the sum without {} of the {}, counting from 0", lost, n),
          gap.rivals};
}

/// Finds the few gaps that best fit the worst element.
class GapSearch {
 public:
  explicit GapSearch(const Lineup& lineup)
      : q_(lineup.inquiry()),
        i_(lineup.worst()),
        n_(q_.evidence.terms_of(i_)),
        value_(q_.value(i_)),
        missing_(q_.exact(i_) - value_),
        usual_(q_.scales.usual_error(i_, q_.replays.tally(i_, q_.plain()))),
        sums_(q_.replays.partial_sums(i_, q_.claim.digits)),
        // Where there are more elements, they decide.
        most_chance_(lineup.sample().size() > 1 ? std::numeric_limits<double>::infinity()
                                                : lineup.most_chance()) {
    tails();
    heads();
    shares();
    single_terms();
    if (q_.evidence.problem.integral) unevaluated_points();
  }

  [[nodiscard]] const std::vector<Gap>& best() const { return best_; }

 private:
  /// `leniency` is for a distance that the full trial will shrink.
  void offer(Gap gap, double distance, double leniency = 1) {
    constexpr std::size_t most_kept = 4;
    if (gap.from >= gap.to || gap.to - gap.from == n_) return;
    const double resolved = std::max(std::abs(distance), q_.scales.resolution(i_));
    gap.chance = gap.rivals * resolved / std::abs(missing_);
    if (!(gap.chance <= leniency * most_chance_)) return;
    const auto is_same = [&](const Gap& g) {
      return g.from == gap.from && g.to == gap.to && g.holds_x == gap.holds_x;
    };
    if (const auto twin = std::find_if(best_.begin(), best_.end(), is_same); twin != best_.end()) {
      if (twin->chance <= gap.chance) return;
      best_.erase(twin);
    }
    const auto is_better = [](const Gap& x, const Gap& y) { return x.chance < y.chance; };
    best_.insert(std::upper_bound(best_.begin(), best_.end(), gap, is_better), gap);
    if (best_.size() > most_kept) best_.pop_back();
  }

  /// For a gap at either end, whose rivals depend on how round its inner edge is.
  void offer_if_round(Gap gap, double distance, double leniency = 1) {
    if (families * std::abs(distance) > leniency * most_chance_ * std::abs(missing_)) return;
    gap.rivals = rivals_of(gap.from > 0 ? gap.from : gap.to, gap.to - gap.from);
    offer(gap, distance, leniency);
  }

  /// Visits the partial sums, short of the whole, that may be within `window` of a target.
  void near(const std::function<double(Index)>& target, double window,
            const PartialSums::Visitor& visitor) const {
    sums_.search(
        [&](Index first, double low, double high) {
          const auto [least, most] =
              std::minmax({target(first), target(first + Terms::chunk_size)});
          return least <= high + window && most >= low - window;
        },
        [&](const PartialSum& partial) {
          if (partial.count < n_) visitor(partial);
        });
  }

  [[nodiscard]] double from_value(const PartialSum& partial) const {
    return std::min(std::abs(value_ - partial.sum), std::abs(value_ - partial.loop));
  }

  void tails() {
    near([&](Index) { return value_; }, usual_,
         [&](const PartialSum& p) {
           offer_if_round({p.count, n_, false}, from_value(p));
         });
  }

  void heads() {
    near([&](Index) { return missing_; }, usual_,
         [&](const PartialSum& p) {
           offer_if_round({0, p.count, false}, missing_ - p.sum);
         });
  }

  /// The share of one thread or rank is lost, or that of all but the first.
  void shares() {
    constexpr Index most_threads = 16;
    for (Index threads = 2; threads <= std::min(most_threads, n_); ++threads) {
      const double rivals = families * static_cast<double>(threads * threads);
      PartialSum before;
      for (Index thread = 1; thread <= threads; ++thread) {
        const PartialSum after = sums_.of_first(block_start(thread, threads, n_));
        offer({before.count, after.count, false, rivals}, missing_ - (after.sum - before.sum));
        if (thread == 1) offer({after.count, n_, false, rivals}, from_value(after));
        before = after;
      }
    }
  }

  void single_terms() {
    constexpr Index most_terms = 1 << 16;
    if (n_ > most_terms) return;
    double before = 0;
    sums_.search([](Index, double, double) { return true; },
                 [&](const PartialSum& p) {
                   offer({p.count - 1, p.count, false, families * static_cast<double>(n_)},
                         missing_ - (p.sum - std::exchange(before, p.sum)));
                 });
  }

  /// A kernel that replaces x by f(x) in place leaves x wherever it does not reach.
  void unevaluated_points() {
    const Grid grid(q_.evidence.problem, q_.plain());
    const auto evaluated_part = [&](Index k) {
      const double x = grid.from + static_cast<double>(k) * grid.step;
      return value_ - (grid.to - x) * (grid.to + x) / 2;
    };
    // The loop's own error may hide the match until it is replayed, which takes a whole pass.
    const bool is_lenient = n_ <= Index{1} << 25;
    const double drift =
        is_lenient ? std::min(static_cast<double>(n_) * q_.scales.format().unit, 0x1p-9) : 0;
    near(evaluated_part, usual_ + drift * std::abs(value_), [&](const PartialSum& p) {
      offer_if_round({p.count, n_, true}, evaluated_part(p.count) - p.sum,
                     is_lenient && p.count % 1024 == 0 ? 16 : 1);
    });
  }

  const Inquiry& q_;
  Index i_;
  Index n_;
  double value_;
  double missing_;
  double usual_;
  const PartialSums& sums_;
  double most_chance_;
  std::vector<Gap> best_;
};

}  // namespace

void consider_lost_terms(Lineup& lineup) {
  const Inquiry& q = lineup.inquiry();
  const Problem& problem = q.evidence.problem;
  const Index i = lineup.worst();
  if (!std::isfinite(q.value(i) - q.exact(i)) || q.claim.is_zero()) return;
  const GapSearch search(lineup);
  for (const Gap& gap : search.best()) {
    Method method = q.plain();
    method.lost_from = gap.from;
    method.lost_to = gap.to;
    method.leaves_lost_as_x = gap.holds_x;
    lineup.consider(fault_of(gap, q.evidence.terms_of(i), problem.integral != nullptr), method);
  }
}

}  // namespace miniapp::judge
