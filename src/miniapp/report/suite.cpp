#include "miniapp/report/suite.hpp"

#include <algorithm>
#include <limits>

#include "miniapp/report/sections.hpp"
#include "miniapp/report/units.hpp"

namespace miniapp::report {
namespace {

constexpr double not_measured = std::numeric_limits<double>::quiet_NaN();
constexpr const char* legend =
    "of limit: the rate as a share of the GEMM rate for gemm, and of the bandwidth for the "
    "others.\n"
    "over blas: the time over that of mode blas. spread: the slowest call less the quickest, over "
    "the median.\n";

std::vector<std::string> headings() {
  return {"kernel", "sizes",    "precision", "sum",    "time",
          "rate",   "of limit", "over blas", "spread", "rel. error"};
}

double share_of_limit(const Attributes& machine, const Record& r) {
  const bool is_f32 = r[of_case::precision] == "f32";
  if (r.has(of_case::k))
    return r.rate() / machine.or_nan(is_f32 ? of_run::gemm_rate_f32 : of_run::gemm_rate_f64);
  const double bandwidth = machine.or_nan(of_run::bandwidth);
  if (!r.has(of_case::entries))
    return r[of_case::rate_unit] == "GB/s" ? r.rate() / bandwidth : not_measured;
  // Indices are left out, since their size depends on how a mode stores the matrix.
  const double values = r.or_nan(of_case::entries) + r.or_nan(of_case::m) + r.or_nan(of_case::n);
  return values * (is_f32 ? 4 : 8) * 1e-9 / r.median() / bandwidth;
}

double spread_of(const Record& r) {
  const auto seconds = r.series.find("seconds");
  if (seconds == r.series.end() || seconds->second.empty()) return not_measured;
  const auto [least, most] = std::ranges::minmax(seconds->second);
  return (most - least) / r.median();
}

Cases cases_of(const Results& run) {
  Cases cases;
  for (const Record& record : run.records) cases.push_back(&record);
  return cases;
}

Rows rows_of(const Results& run) {
  Rows rows;
  for (const Cases& problem : grouped(cases_of(run), {of_case::problem})) {
    const Cases blas = in_mode(problem, Mode::blas);
    for (const Record* r : problem) {
      rows.push_back({r->text(of_case::kernel), r->text(of_case::sizes),
                      r->text(of_case::precision), r->text(of_case::sum), seconds_text(r->median()),
                      rate_text(*r), percent_text(share_of_limit(run.provenance, *r)),
                      blas.empty() ? "" : fmt::format("{:.2f}", r->median() / blas[0]->median()),
                      percent_text(spread_of(*r)),
                      r->broke_bound() ? Cell("BROKE ITS BOUND", "failed")
                                       : Cell(number_text(r->or_nan(of_case::relative_error)))});
    }
  }
  return rows;
}

std::string limits_text(const Attributes& machine) {
  return fmt::format(
      "Memory bandwidth: {} GB/s. GEMM rate: {} GFLOP/s in f32, and {} in f64.\n{}\n",
      number_text(machine.or_nan(of_run::bandwidth)),
      number_text(machine.or_nan(of_run::gemm_rate_f32)),
      number_text(machine.or_nan(of_run::gemm_rate_f64)),
      machine.has(of_run::blas)
          ? "BLAS: " + machine.text(of_run::blas)
          : "This build has no blas mode, so the GEMM rate is that of pairwise, and no cost over "
            "blas is shown.");
}

/// The geometric mean, over the exact cases, of the terms added in a second.
std::string merit_text(const Results& run) {
  const Cases exact = in_mode(cases_of(run), Mode::exact);
  if (std::ssize(run.records) != run.provenance[of_run::cases] || exact.empty())
    return "The suite did not finish, so it has no figure of merit.";
  if (std::ranges::any_of(run.records, &Record::broke_bound))
    return "A result broke its error bound, so there is no figure of merit.";
  double logarithms = 0;
  for (const Record* r : exact) {
    const auto size = [&](const auto& field) { return r->has(field) ? r->or_nan(field) : 1; };
    const double terms = r->has(of_case::entries)
                             ? size(of_case::entries)
                             : size(of_case::m) * size(of_case::n) * size(of_case::k);
    logarithms += std::log(terms * 1e-9 / r->median());
  }
  return fmt::format("The figure of merit is {} Gterm/s, summed exactly.",
                     number_text(std::exp(logarithms / static_cast<double>(exact.size()))));
}

}  // namespace

std::string suite_text(const Results& run) {
  constexpr std::size_t columns_of_words = 4;
  Rows rows = rows_of(run);
  const std::vector<std::string> names = headings();
  rows.emplace(rows.begin(), names.begin(), names.end());
  std::vector<std::size_t> widths(names.size());
  for (const std::vector<Cell>& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], row[i].text.size());
  }
  std::string text;
  for (const std::vector<Cell>& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      text += i < columns_of_words ? fmt::format("{:<{}}  ", row[i].text, widths[i])
                                   : fmt::format("{:>{}}", row[i].text, widths[i] + 2);
    }
    text += "\n";
  }
  const std::string slow = run.provenance.text(of_run::slow_ranks);
  return fmt::format(
      "{}\n{}\n{}{}{}\n", text, legend, limits_text(run.provenance),
      slow.empty() && run.provenance[of_run::ranks] > 1 ? "No rank is slow.\n" : slow,
      merit_text(run));
}

Section suites(const std::vector<Results>& runs) {
  std::vector<Html> parts;
  std::vector<Cell> findings;
  for (const Results& run : runs) {
    if (!run.provenance.has(of_run::bandwidth)) continue;
    findings.emplace_back(run.path + ": " + merit_text(run));
    if (const std::string slow = run.provenance.text(of_run::slow_ranks); !slow.empty())
      findings.emplace_back(run.path + ": " + slow, "failed");
    Html part = element("h3", run.path);
    part += element("p", limits_text(run.provenance) + merit_text(run), "prose");
    part += table(headings(), rows_of(run));
    parts.push_back(part);
  }
  return section("Suite", legend, parts, findings);
}

}  // namespace miniapp::report
