#include <algorithm>

#include "miniapp/model/verdict.hpp"
#include "miniapp/report/sections.hpp"
#include "miniapp/report/units.hpp"

namespace miniapp::report {
namespace {

std::string elements_text(const Shape& counts) {
  std::string text;
  for (std::size_t i = 0; i < std::min(counts.size(), verdict_names.size()); ++i) {
    if (counts[i] > 0) text += fmt::format("{} {}\n", counts[i], verdict_names[i]);
  }
  return text;
}

std::string worst_text(const Attributes& verdict) {
  if (!verdict.has(of_verdict::worst_ulps)) return "";
  const std::string at = verdict.text(of_verdict::worst_at);
  return fmt::format("{}{} ulps\nvalue {}\nexact {}", at.empty() ? "" : "at " + at + ": ",
                     number_text(verdict.or_nan(of_verdict::worst_ulps)),
                     verdict.text(of_verdict::worst_value), verdict.text(of_verdict::worst_exact));
}

}  // namespace

Section verdicts(const std::vector<Results>& runs) {
  Rows rows;
  for (const bool failures : {true, false}) {
    for (const Results& run : runs) {
      for (const Attributes& verdict : run.verdicts) {
        if (is_failure(verdict) != failures) continue;
        rows.push_back({{verdict[of_verdict::verdict], failures ? "failed" : "passed"},
                        {verdict[of_verdict::result], "prose"},
                        {verdict[of_verdict::problem] + "\nin " + run.path, "prose"},
                        elements_text(verdict[of_verdict::counts]),
                        worst_text(verdict),
                        {verdict[of_verdict::causes], "prose"},
                        {verdict[of_verdict::notes], "prose"}});
      }
    }
  }
  if (rows.empty()) return {};
  return section(
      "Verdicts",
      "Results from other programs, judged against the exact result. Those that are "
      "wrong or suspicious come first. Coordinates count from 0.",
      {table({"verdict", "result", "problem", "elements", "worst element", "cause", "notes"},
             rows)});
}

}  // namespace miniapp::report
