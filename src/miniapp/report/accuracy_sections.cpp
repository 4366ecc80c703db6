#include <algorithm>

#include "miniapp/report/chart.hpp"
#include "miniapp/report/sections.hpp"
#include "miniapp/report/units.hpp"

namespace miniapp::report {
namespace {

constexpr const char* error_title = "rounding error / size of exact result";

double relative_method_error(const Record& r) {
  return std::abs(r.or_nan(of_case::method_error) / r.or_nan(of_case::integral));
}

/// One line for each mode, with its bound, against the attribute `x`.
template <class XField>
Html error_figure(const std::string& caption, const Cases& cases, const XField& x,
                  const std::string& x_title) {
  std::vector<Series> series;
  Series method{"method error", neutral_style, Series::Look::solid, {}};
  Rows rows;
  for (const Cases& mode : grouped(cases, {of_case::sum})) {
    Series errors{mode[0]->text(of_case::sum), style_of(*mode[0]), Series::Look::solid, {}};
    Series bounds{"", errors.style, Series::Look::dashed, {}};
    for (const Cases& repeats : grouped(mode, {x})) {
      // Where several runs have the same point, the worst stands for them.
      const Record& r = least_accurate(repeats);
      const double at = r.or_nan(x);
      errors.points.push_back({at, r.or_nan(of_case::relative_error)});
      bounds.points.push_back({at, r.or_nan(of_case::relative_bound)});
      if (series.empty() && r.has(of_case::method_error))
        method.points.push_back({at, relative_method_error(r)});
      rows.push_back(
          {r[of_case::sum], number_text(at), number_text(r.or_nan(of_case::relative_error)),
           number_text(r.or_nan(of_case::relative_bound)), number_text(r.or_nan(of_case::max_ulps)),
           number_text(relative_method_error(r))});
    }
    series.insert(series.end(), {errors, bounds});
  }
  if (!method.points.empty()) series.push_back(method);
  series.push_back({"bounds", neutral_style, Series::Look::dashed, {}});
  return figure(caption, log_chart(x_title, error_title, series),
                table({"sum", x_title, "relative error", "relative bound", "most ulps",
                       "relative method error"},
                      rows));
}

}  // namespace

Section error_against_size(const Cases& cases) {
  std::vector<Html> figures;
  for (const Cases& group : grouped(having(cases, of_case::relative_error),
                                    {of_case::kernel, of_case::data, of_case::precision})) {
    if (grouped(group, {of_case::terms}).size() < 2) continue;
    const Record& r = *group[0];
    figures.push_back(
        error_figure(r[of_case::kernel] + " of " + r[of_case::data] + ", " + r[of_case::precision],
                     group, of_case::terms, "n (terms in each sum)"));
  }
  return section("Error against n",
                 "Each mode's distance from the exact result, with its bound dashed. For an "
                 "integral, the method error is what the midpoint rule "
                 "itself leaves, measured with exact sums in the same precision. A mode whose "
                 "rounding error is below that line costs no accuracy.",
                 figures);
}

Section error_against_condition(const Cases& cases) {
  Cases conditioned = having(cases, of_case::relative_error);
  std::erase_if(conditioned, [](const Record* r) {
    return !r->text(of_case::data).starts_with("ill_conditioned");
  });
  std::vector<Html> figures;
  for (const Cases& group :
       grouped(conditioned, {of_case::kernel, of_case::sizes, of_case::precision})) {
    if (grouped(group, {of_case::data}).size() < 2) continue;
    const Record& r = *group[0];
    figures.push_back(
        error_figure(r[of_case::kernel] + ", " + r[of_case::sizes] + ", " + r[of_case::precision],
                     group, of_case::condition, "condition (sum of magnitudes / size of result)"));
  }
  return section(
      "Error against condition",
      "The more the terms cancel, the more digits a mode loses. At an error of 1, none is left.",
      figures);
}

Section accuracy_against_cost(const Cases& cases) {
  std::vector<Html> figures;
  for (const Cases& kind :
       grouped(having(cases, of_case::relative_error), {of_case::kernel, of_case::precision})) {
    std::vector<Cases> problems =
        grouped(kind, {of_case::problem_digest, of_case::backend, of_case::layout, of_case::ranks,
                       of_case::threads});
    std::erase_if(problems,
                  [](const Cases& problem) { return grouped(problem, {of_case::sum}).size() < 2; });
    if (problems.empty()) continue;
    const Cases& largest = *std::ranges::max_element(
        problems, {}, [](const Cases& c) { return (*c[0])[of_case::work]; });
    std::vector<Series> series;
    Rows rows;
    for (const Cases& mode : grouped(largest, {of_case::sum})) {
      const Record& r = *mode[0];
      series.push_back({r[of_case::sum],
                        style_of(r),
                        Series::Look::markers,
                        {{1e3 * r.median(), r.or_nan(of_case::relative_error)}}});
      rows.push_back({r[of_case::sum], seconds_text(r.median()), rate_text(r),
                      number_text(r.or_nan(of_case::relative_error))});
    }
    figures.push_back(figure(largest[0]->text(of_case::problem) + "; " + setup_of(*largest[0]),
                             log_chart("time for one call (ms)", error_title, series),
                             table({"sum", "time", "rate", "relative error"}, rows)));
  }
  return section(
      "Accuracy against cost",
      "The largest problem of each kernel and precision. Lower and further left is better.",
      figures);
}

}  // namespace miniapp::report
