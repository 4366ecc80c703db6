#include "miniapp/judge/judge.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "miniapp/judge/causes.hpp"
#include "miniapp/model/record.hpp"

namespace miniapp::judge {
namespace {

constexpr std::size_t most_listed = 5;
constexpr const char* verdict_meanings[] = {
    "It is the exact result, as nearly as its digits can say.",
    "Another order of additions explains the difference.",
    "It is within the worst-case bound, but far past what rounding does in practice.",
    "No order of additions, with or without fused multiply-adds, can give it."};

void list_worst(const Inquiry& q, JudgedResult& ruling) {
  using Ranked = std::tuple<Verdict, double, Index>;
  std::vector<Ranked> worst;
  Index unproven = 0;
  Index overflowed = 0;
  for (Index i = 0; i < q.size(); ++i) {
    const Verdict verdict = q.verdicts[static_cast<std::size_t>(i)];
    if (verdict == Verdict::correctly_rounded) continue;
    const Assessment found = q.scales.assess(i, i);
    overflowed += found.outcome == Assessment::Outcome::overflowed ? 1 : 0;
    unproven +=
        verdict != Verdict::wrong && found.limit >= std::abs(q.evidence.exact.value(i)) ? 1 : 0;
    const Ranked ranked{verdict, std::isinf(found.error) ? found.error : found.error / found.limit,
                        -i};
    worst.insert(std::upper_bound(worst.begin(), worst.end(), ranked, std::greater<>()), ranked);
    if (worst.size() > most_listed) worst.pop_back();
  }
  for (const auto& [verdict, share, negated] : worst) {
    const Index i = -negated;
    const double exact = q.evidence.exact.value(i);
    ruling.worst.push_back({coordinates_of(i, q.evidence.problem.result_shape()), q.value(i), exact,
                            q.scales.assess(i, i).error / q.claim.format.ulp(exact), share});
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

void find_causes(const Inquiry& q, JudgedResult& ruling) {
  if (ruling.verdict == Verdict::correctly_rounded) return;
  if (ruling.verdict != Verdict::wrong) {
    if (const std::string naive = find_naive_loop(q); !naive.empty()) {
      // An honest order gives it, however far off it is.
      ruling.verdict = Verdict::within_rounding;
      ruling.counts[1] += std::exchange(ruling.counts[2], 0);
      ruling.causes.push_back(naive);
    }
  }
  if (ruling.verdict < Verdict::suspicious) return;
  for (const auto find : {find_permutation, find_operand_layout, find_lost_precision,
                          find_unwritten_part, find_missing_terms}) {
    if (const std::string cause = find(q); !cause.empty()) {
      ruling.causes.push_back(cause);
      break;
    }
  }
  if (const std::string nan = find_first_nan(q); !nan.empty()) ruling.causes.push_back(nan);
}

}  // namespace

JudgedResult rule(const Evidence& evidence, const Claim& claim) {
  const Scales scales(evidence, claim);
  JudgedResult ruling;
  ruling.label = claim.label;
  std::vector<Verdict> verdicts;
  verdicts.reserve(claim.values.size());
  for (Index i = 0; i < std::ssize(claim.values); ++i) {
    verdicts.push_back(scales.verdict(i, i));
    ++ruling.counts[static_cast<std::size_t>(verdicts.back())];
    ruling.verdict = std::max(ruling.verdict, verdicts.back());
  }
  const Inquiry inquiry{evidence, claim, scales, verdicts};
  list_worst(inquiry, ruling);
  find_causes(inquiry, ruling);
  if (const Shape shape = evidence.problem.result_shape();
      claim.shape != without_unit_axes(shape)) {
    ruling.caveats.push_back(
        fmt::format("it is {} and the result is {}, so its values were taken in row-major order",
                    to_string(claim.shape), to_string(shape)));
  }
  if (evidence.problem.integral) {
    ruling.caveats.push_back(
        fmt::format("the bound allows {:.2g} for computing the points and the integrand "
                    "differently; that part is an estimate",
                    scales.integrand_allowance()));
  }
  return ruling;
}

std::string to_text(const JudgedResult& ruling, const Claim& claim, const Problem& problem) {
  const auto verdict = static_cast<std::size_t>(ruling.verdict);
  std::string text = fmt::format("Verdict on {}: {}\n  {}\n", claim.label, verdict_names[verdict],
                                 verdict_meanings[verdict]);
  if (claim.values.size() > 1) {
    std::vector<std::string> parts;
    for (std::size_t v = 0; v < ruling.counts.size(); ++v) {
      if (ruling.counts[v] > 0)
        parts.push_back(fmt::format("{} {}", ruling.counts[v], verdict_names[v]));
    }
    text += fmt::format("  Elements: {}.\n", listed(parts));
  }
  for (const std::string& cause : ruling.causes)
    text += fmt::format("  {}: {}.\n",
                        ruling.verdict >= Verdict::suspicious ? "Likely cause" : "Cause", cause);
  for (const std::string& caveat : ruling.caveats) text += "  Note: " + caveat + ".\n";
  if (ruling.worst.empty()) return text;
  const bool has_coordinates = !ruling.worst[0].at.empty();
  const auto row = [&](const std::string& at, const std::string& value, const std::string& exact,
                       const std::string& ulps, const std::string& share) {
    text += fmt::format("  {:<{}}{:<25} {:<25} {:>9} {:>15}\n", at, has_coordinates ? 22 : 0, value,
                        exact, ulps, share);
  };
  row(has_coordinates ? "at (counting from 0)" : "", "value", "exact", "ulps", "share of bound");
  for (const Finding& f : ruling.worst) {
    const bool is_binary_f32 =
        claim.half_units.empty() && claim.format.unit >= Format::of(Precision::f32).unit;
    row(coordinates_text(f.at), shortest(f.value, is_binary_f32),
        shortest(f.exact, problem.precision == Precision::f32), fmt::format("{:.4g}", f.ulps),
        fmt::format("{:.3g}", f.share));
  }
  return text;
}

}  // namespace miniapp::judge
