#include "miniapp/judge/judge.hpp"

#include <algorithm>
#include <tuple>

#include <fmt/format.h>

#include "miniapp/judge/causes.hpp"
#include "miniapp/judge/honest.hpp"
#include "miniapp/judge/precision.hpp"

namespace miniapp::judge {
namespace {

constexpr std::size_t most_listed = 5;

void list_worst(const Inquiry& q, JudgedResult& ruling) {
  using Ranked = std::tuple<Verdict, double, Index>;
  std::vector<Ranked> worst;
  Index unproven = 0;
  Index overflowed = 0;
  for (Index i = 0; i < q.size(); ++i) {
    const Verdict verdict = q.verdict(i);
    if (verdict == Verdict::correctly_rounded) continue;
    const Assessment found = q.scales.assess(i);
    overflowed += found.outcome == Assessment::Outcome::overflowed ? 1 : 0;
    unproven += verdict != Verdict::wrong && found.limit >= std::abs(q.exact(i)) ? 1 : 0;
    const Ranked ranked{verdict, std::isinf(found.error) ? found.error : found.error / found.limit,
                        -i};
    worst.insert(std::upper_bound(worst.begin(), worst.end(), ranked, std::greater<>()), ranked);
    if (worst.size() > most_listed) worst.pop_back();
  }
  for (const auto& [verdict, share, negated] : worst) {
    const Index i = -negated;
    const double exact = q.exact(i);
    ruling.worst.push_back({coordinates_of(i, q.evidence.problem.result_shape()), q.value(i), exact,
                            q.scales.assess(i).error / q.scales.format().ulp(exact), share});
  }
  const auto how_many = [&](Index count) {
    return q.size() == 1 ? std::string() : fmt::format(" for {} of {} elements", count, q.size());
  };
  if (unproven > 0)
    ruling.caveats.push_back("the bound is too wide to prove anything" + how_many(unproven) +
                             ": it exceeds the exact value itself");
  if (overflowed > 0)
    ruling.caveats.push_back("a partial sum can overflow" + how_many(overflowed) +
                             ", so Inf or NaN is not proof of a bug");
}

/// Rounded operands can hide inside the usual error of a long sum. Many elements together still
/// show them.
std::string find_hidden_fault(Inquiry& q) {
  constexpr std::size_t least_sample = 4;
  Lineup lineup(q, Lineup::Purpose::overturn_a_pass);
  if (lineup.sample().size() < least_sample) return {};
  consider_rounded_operands(lineup);
  std::string fault = lineup.best();
  if (!fault.empty())
    std::ranges::replace(q.verdicts, Verdict::within_rounding, Verdict::suspicious);
  return fault;
}

std::string find_fault_of_method(const Inquiry& q) {
  Lineup lineup(q, Lineup::Purpose::explain_a_failure);
  for (const auto consider :
       {consider_layouts, consider_rounded_operands, consider_other_lost_digits, consider_rules,
        consider_lost_terms, consider_factors})
    consider(lineup);
  return lineup.best();
}

void explain_failure(const Inquiry& q, JudgedResult& ruling) {
  std::string cause = find_permutation(q);
  const NarrowerFormat narrower = cause.empty() ? find_narrower_format(q) : NarrowerFormat{};
  const std::string name = format_name(narrower.digits);
  if (narrower.is_evident) {
    cause = fmt::format("it has only {} accuracy: every value is exactly {}", name,
                        narrower.digits == f32_digits ? "a float" : "one of " + name + "'s");
  }
  if (cause.empty()) cause = find_fault_of_method(q);
  if (cause.empty()) cause = find_unwritten_part(q);
  if (narrower.digits > 0 && (narrower.is_evident || cause.empty())) {
    ruling.caveats.push_back(
        fmt::format("its errors are of {0}'s size; if the program works in {0}, give `precision: "
                    "{0}` beside it",
                    name));
  }
  for (const std::string& found : {cause, find_first_nan(q)}) {
    if (!found.empty()) ruling.causes.push_back(found);
  }
}

Verdict worst_verdict(const Inquiry& q) {
  return q.size() == 0 ? Verdict::correctly_rounded : std::ranges::max(q.verdicts);
}

/// Decides the elements' verdicts, and gives the reasons.
void examine(Inquiry& q, JudgedResult& ruling) {
  if (worst_verdict(q) == Verdict::correctly_rounded) return;
  std::string cause = clear_honest_elements(q);
  if (fails(worst_verdict(q))) return explain_failure(q, ruling);
  if (const std::string loop = find_naive_loop(q); !loop.empty()) {
    cause = loop;
  } else if (const std::string fault = find_hidden_fault(q); !fault.empty()) {
    cause = fault;
  }
  if (!cause.empty()) ruling.causes.push_back(cause);
}

}  // namespace

JudgedResult Judge::rule(Claim& claim) {
  const Problem& problem = replays_.evidence().problem;
  replays_.forget_if_large();
  JudgedResult ruling;
  ruling.label = claim.label;
  if (const std::string note = infer_format(claim, replays_, deck_states_precision_); !note.empty())
    ruling.caveats.push_back(note);
  Inquiry inquiry(replays_, claim);
  examine(inquiry, ruling);
  ruling.verdict = worst_verdict(inquiry);
  for (const Verdict verdict : inquiry.verdicts) ++ruling.counts[static_cast<std::size_t>(verdict)];
  list_worst(inquiry, ruling);
  if (const Shape shape = problem.result_shape(); claim.shape != without_unit_axes(shape)) {
    ruling.caveats.push_back(
        fmt::format("it is {} and the result is {}, so its values were taken in row-major order",
                    to_string(claim.shape), to_string(shape)));
  }
  if (problem.integral) {
    ruling.caveats.push_back(
        fmt::format("the bound allows {:.2g} for computing the points and the integrand "
                    "differently; that part is an estimate",
                    replays_.allowance(claim.digits)));
  }
  return ruling;
}

}  // namespace miniapp::judge
