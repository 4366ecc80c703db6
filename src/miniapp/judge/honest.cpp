#include "miniapp/judge/honest.hpp"

#include <algorithm>
#include <optional>

#include <fmt/format.h>

namespace miniapp::judge {
namespace {

std::string exactly(const Inquiry& q) {
  return q.claim.half_units.empty() ? "bit for bit" : "to every printed digit";
}

/// Compares one element with the results of honest orders, as they are found.
class Comparison {
 public:
  Comparison(const Inquiry& q, Index i, const Tally& tally)
      : q_(q),
        i_(i),
        usual_(q.scales.usual_error(i, tally)),
        error_(std::abs(q.value(i) - q.exact(i))) {}

  [[nodiscard]] bool is_usual() const { return std::isfinite(error_) && error_ <= usual_; }

  /// Whether the order's result shows that a like order can give the element.
  [[nodiscard]] bool is_like(const Order& order) const {
    const double value = q_.value(i_);
    // Where parts overflow both ways, another order may see either alone.
    if (!std::isfinite(value) || !std::isfinite(order.result))
      return value == order.result || (!std::isfinite(value) && std::isnan(order.result));
    // There is one way to sort, and its errors are so large that they would excuse bugs.
    if (order.kind == Order::Kind::sorted) return q_.scales.is_same(i_, order.result);
    const double order_error = order.result - q_.exact(i_);
    const double far_off = q_.magnitude(i_) / 64;
    // A result that is far off must be met closely. Its random error shrinks with its number of
    // parts, and is gone once they are stuck.
    const auto parts = static_cast<double>(std::min<Index>(order.blocks * order.lanes, 8));
    const double close = 8 * q_.scales.resolution(i_) + (order.is_stuck ? 0 : usual_ / parts);
    if (std::abs(value - order.result) <= (std::abs(order_error) > far_off ? close : usual_))
      return true;
    // The splits that were not tried err by as much as those that were, in either direction. An
    // order that is only partly random errs as the shuffled one does, by less.
    const bool has_kin =
        order.kind == Order::Kind::split ||
        (order.kind == Order::Kind::shuffled && (order_error > 0) == (value > q_.exact(i_)));
    // A bug must not hide between the true sum and one that is far off.
    return has_kin && error_ <= std::min(1.25 * std::abs(order_error), far_off) + usual_;
  }

 private:
  const Inquiry& q_;
  Index i_;
  double usual_;
  double error_;
};

/// Nothing if no honest order explains element i, and otherwise the reason, if one is needed.
/// `work` grows by the passes that it took.
std::optional<std::string> explain_by_order(const Inquiry& q, Index i, Index& work) {
  constexpr Index passes_for_family = 16;
  constexpr const char* as_large = "a plain loop over these terms, whole or split, errs as much";
  const Tally& tally = q.replays.tally(i, q.plain());
  const Comparison comparison(q, i, tally);
  const auto is_like = [&](double result) {
    return comparison.is_like({Order::Kind::split, 1, 1, result});
  };
  ++work;
  if (comparison.is_usual()) return "";
  if (std::any_of(tally.loops.begin(), tally.loops.end(), is_like)) return as_large;
  for (const Family family : {Family::blocks, Family::lanes, Family::rearranged}) {
    work += passes_for_family;
    bool any_like = false;
    for (const Order& order : q.replays.orders(i, q.claim.digits, family)) {
      if (q.size() == 1 && q.scales.is_same(i, order.result))
        return fmt::format("it is {} what a loop gives {}", exactly(q), order.description());
      any_like = any_like || comparison.is_like(order);
    }
    if (any_like) return as_large;
  }
  return std::nullopt;
}

/// Whether the claim is what a loop gives that steps x += h. Its points drift by rounding alone,
/// though by more than the bound allows for.
bool fits_stepped_points(const Inquiry& q) {
  Method stepping = q.plain();
  stepping.steps_x = true;
  const Tally& tally = q.replays.tally(0, stepping);
  const auto is_near = [&](double result) {
    return std::abs(q.value(0) - result) <= q.scales.usual_error(0, tally);
  };
  return std::isfinite(tally.sum) &&
         (is_near(tally.sum) || std::any_of(tally.loops.begin(), tally.loops.end(), is_near));
}

}  // namespace

std::string find_naive_loop(const Inquiry& q) {
  if (q.size() == 0) return {};
  const std::vector<Index> outputs = q.spread(1024, Index{1} << 24);
  const std::size_t forms = q.replays.tally(outputs[0], q.plain()).loops.size();
  for (std::size_t form = 0; form < forms; ++form) {
    const auto matches = [&](Index i) {
      return q.scales.is_same(i, q.replays.tally(i, q.plain()).loops[form]);
    };
    if (!std::all_of(outputs.begin(), outputs.end(), matches)) continue;
    return fmt::format("it is {} what the naive left-to-right loop gives{}{}", exactly(q),
                       form + 1 == forms ? " with fused multiply-adds" : "",
                       std::ssize(outputs) < q.size()
                           ? fmt::format(", in all {} outputs tried", outputs.size())
                           : "");
  }
  return {};
}

std::string clear_honest_elements(Inquiry& q) {
  std::vector<std::pair<double, Index>> suspects;
  for (Index i = 0; i < q.size(); ++i) {
    if (q.verdict(i) == Verdict::suspicious) suspects.emplace_back(q.excess(i), i);
  }
  std::make_heap(suspects.begin(), suspects.end());

  // The worst go first. Past the budget, or a long run of failures, the rest share the fate of the
  // last one examined, whose error is at least as unusual as theirs.
  constexpr Index least_examined = 16;
  constexpr Index most_failures = 64;
  const Index budget = (Index{1} << 24) / (q.evidence.problem.terms() + Terms::chunk_size);
  std::string first_explanation;
  Index failures = 0;
  for (Index examined = 0, work = 0; !suspects.empty(); ++examined) {
    if (failures == most_failures || (examined >= least_examined && work > budget)) break;
    std::pop_heap(suspects.begin(), suspects.end());
    const Index i = suspects.back().second;
    suspects.pop_back();
    const std::optional<std::string> explanation = explain_by_order(q, i, work);
    failures = explanation ? 0 : failures + 1;
    if (!explanation) continue;
    q.verdicts[static_cast<std::size_t>(i)] = Verdict::within_rounding;
    if (first_explanation.empty()) first_explanation = *explanation;
  }
  if (failures == 0) {
    for (const auto& [excess, i] : suspects)
      q.verdicts[static_cast<std::size_t>(i)] = Verdict::within_rounding;
  }

  if (q.evidence.problem.integral && q.is_bad(0) && fits_stepped_points(q)) {
    q.verdicts[0] = Verdict::within_rounding;
    return "it is what a loop gives that steps x += h, so that rounding moves its points";
  }
  return first_explanation;
}

}  // namespace miniapp::judge
