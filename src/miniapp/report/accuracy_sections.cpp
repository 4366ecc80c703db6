#include <algorithm>

#include "miniapp/report/chart.hpp"
#include "miniapp/report/sections.hpp"
#include "miniapp/report/units.hpp"

namespace miniapp::report {
namespace {

constexpr const char* error_title = "rounding error / size of exact result";

double relative_method_error(const Record& r) {
  return std::abs(r.number("method_error") / r.number("integral"));
}

/// One line for each mode, with its bound, against the attribute `x`.
Html error_figure(const std::string& caption, const Cases& cases, const char* x,
                  const std::string& x_title) {
  std::vector<Series> series;
  Series method{"method error", neutral_style, Series::Look::solid, {}};
  Rows rows;
  for (const Cases& mode : grouped(cases, {"sum"})) {
    Series errors{mode[0]->text("sum"), style_of(*mode[0]), Series::Look::solid, {}};
    Series bounds{"", errors.style, Series::Look::dashed, {}};
    for (const Cases& repeats : grouped(mode, {x})) {
      // Where several runs have the same point, the worst stands for them.
      const Record& r = **std::max_element(repeats.begin(), repeats.end(), [](auto a, auto b) {
        return a->number("relative_error") < b->number("relative_error");
      });
      errors.points.push_back({r.number(x), r.number("relative_error")});
      bounds.points.push_back({r.number(x), r.number("relative_bound")});
      if (series.empty() && r.has("method_error"))
        method.points.push_back({r.number(x), relative_method_error(r)});
      rows.push_back({r.text("sum"), number_text(r.number(x)),
                      number_text(r.number("relative_error")),
                      number_text(r.number("relative_bound")), number_text(r.number("max_ulps")),
                      number_text(relative_method_error(r))});
    }
    series.insert(series.end(), {errors, bounds});
  }
  if (!method.points.empty()) series.push_back(method);
  series.push_back({"bounds", neutral_style, Series::Look::dashed, {}});
  return figure(
      caption, log_chart(x_title, error_title, series),
      table({"sum", x_title, "relative error", "relative bound", "ulps", "relative method error"},
            rows));
}

}  // namespace

Html error_against_size(const Cases& cases) {
  std::vector<Html> figures;
  for (const Cases& group :
       grouped(having(cases, "relative_error"), {"kernel", "data", "precision"})) {
    if (grouped(group, {"terms"}).size() < 2) continue;
    const Record& r = *group[0];
    figures.push_back(
        error_figure(r.text("kernel") + " of " + r.text("data") + ", " + r.text("precision"), group,
                     "terms", "n (terms in each sum)"));
  }
  return section("Error against n",
                 "Each mode's distance from the exact result, with its bound dashed. For an "
                 "integral, the method error is what the midpoint rule "
                 "itself leaves, measured with exact sums in the same precision. A mode whose "
                 "rounding error is below that line costs no accuracy.",
                 figures);
}

Html error_against_condition(const Cases& cases) {
  Cases conditioned = having(cases, "relative_error");
  std::erase_if(conditioned,
                [](const Record* r) { return !r->text("data").starts_with("ill_conditioned"); });
  std::vector<Html> figures;
  for (const Cases& group : grouped(conditioned, {"kernel", "sizes", "precision"})) {
    if (grouped(group, {"data"}).size() < 2) continue;
    const Record& r = *group[0];
    figures.push_back(
        error_figure(r.text("kernel") + ", " + r.text("sizes") + ", " + r.text("precision"), group,
                     "condition", "condition (sum of magnitudes / size of result)"));
  }
  return section(
      "Error against condition",
      "The more the terms cancel, the more digits a mode loses. At an error of 1, none is left.",
      figures);
}

Html accuracy_against_cost(const Cases& cases) {
  std::vector<Html> figures;
  for (const Cases& kind : grouped(having(cases, "relative_error"), {"kernel", "precision"})) {
    std::vector<Cases> problems =
        grouped(kind, {"problem_digest", "backend", "layout", "ranks", "threads"});
    std::erase_if(problems,
                  [](const Cases& problem) { return grouped(problem, {"sum"}).size() < 2; });
    if (problems.empty()) continue;
    const Cases& largest = *std::max_element(
        problems.begin(), problems.end(),
        [](const Cases& a, const Cases& b) { return a[0]->number("work") < b[0]->number("work"); });
    std::vector<Series> series;
    Rows rows;
    for (const Cases& mode : grouped(largest, {"sum"})) {
      const Record& r = *mode[0];
      series.push_back({r.text("sum"),
                        style_of(r),
                        Series::Look::markers,
                        {{1e3 * r.median(), r.number("relative_error")}}});
      rows.push_back({r.text("sum"), seconds_text(r.median()),
                      number_text(r.rate()) + " " + r.text("rate_unit"),
                      number_text(r.number("relative_error"))});
    }
    figures.push_back(figure(largest[0]->text("problem") + "; " + setup_of(*largest[0]),
                             log_chart("time for one call (ms)", error_title, series),
                             table({"sum", "time", "rate", "relative error"}, rows)));
  }
  return section(
      "Accuracy against cost",
      "The largest problem of each kernel and precision. Lower and further left is better.",
      figures);
}

}  // namespace miniapp::report
