#include <fmt/format.h>

#include "miniapp/judge/judge.hpp"
#include "miniapp/model/record.hpp"

namespace miniapp::judge {
namespace {

constexpr const char* verdict_meanings[] = {
    "It is the exact result, as nearly as its digits can say.",
    "Another order of additions explains the difference.",
    "It is within the worst-case bound, but no usual order of additions explains it.",
    "No order of additions, with or without fused multiply-adds, can give it."};

}  // namespace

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
    text += fmt::format("  {}: {}.\n", fails(ruling.verdict) ? "Likely cause" : "Cause", cause);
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
    const bool is_binary_f32 = claim.half_units.empty() && claim.digits <= f32_digits;
    row(coordinates_text(f.at), shortest(f.value, is_binary_f32),
        shortest(f.exact, problem.precision == Precision::f32), fmt::format("{:.4g}", f.ulps),
        fmt::format("{:.3g}", f.share));
  }
  return text;
}

}  // namespace miniapp::judge
