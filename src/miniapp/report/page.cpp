#include "miniapp/report/page.hpp"

#include <algorithm>

#include "miniapp/report/sections.hpp"
#include "miniapp/report/units.hpp"

namespace miniapp::report {
namespace {

constexpr std::string_view head = R"(<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>samesum report</title>
<style>
body { font: 15px/1.45 system-ui, sans-serif; color: #1a1a1a; background: #fff; max-width: 1240px; margin: 2em auto; padding: 0 1em; }
h2 { margin-top: 1.8em; border-bottom: 1px solid #ccc; }
p { max-width: 60em; }
.parts { display: flex; flex-wrap: wrap; gap: 20px; }
.parts > * { flex: 1 1 100%; min-width: 0; }
.parts > figure { flex: 0 1 600px; margin: 0; }
figcaption { font-weight: 600; overflow-wrap: anywhere; }
svg { font-size: 12px; }
summary { cursor: pointer; color: #0072B2; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; }
th, td { padding: 2px 10px; text-align: left; border-bottom: 1px solid #e4e4e4; }
td { white-space: pre; vertical-align: top; }
td.prose { white-space: pre-line; overflow-wrap: anywhere; min-width: 9em; }
.passed { background: #dcebf7; }
.failed { background: #a32000; color: #fff; font-weight: bold; }
p.failed { padding: 0.4em 0.8em; overflow-wrap: anywhere; }
.same, .changed { font-family: monospace; }
.same { background: #dcebf7; }
.changed { background: #f9d9b8; font-weight: bold; }
</style>
</head>
<body>
<h1>samesum report</h1>
)";

/// The first thing on the page is whatever went wrong.
Html overview(const std::vector<Results>& runs, const Cases& cases) {
  Html html = element(
      "p", counted(std::ssize(cases), "case") + " from " + counted(std::ssize(runs), "file") + ".");
  const auto warn = [&](const std::string& text) { html += element("p", text, "failed"); };
  for (const Results& run : runs) {
    if (const auto failures = std::ranges::count_if(run.verdicts, is_failure); failures > 0) {
      warn(fmt::format("In {}, {} of {} failed.", run.path, failures,
                       counted(std::ssize(run.verdicts), "judged result")));
    }
    if (run.provenance[of_run::complete] == 0)
      warn(run.path + " is not complete: cases or verdicts are missing.");
  }
  const auto broken =
      std::ranges::count_if(cases, [](const Record* r) { return r->broke_bound(); });
  if (broken > 0) warn(counted(broken, "case") + " broke the error bound.");
  return html;
}

Html all_cases(const Cases& cases) {
  Rows rows;
  for (const Record* r : cases) {
    rows.push_back(
        {r->text(file_of_case), r->text(of_case::problem), r->text(of_case::sum), setup_of(*r),
         value_text(*r), number_text(r->or_nan(of_case::max_ulps)), seconds_text(r->median()),
         number_text(r->rate()) + " " + r->text(of_case::rate_unit), r->text(of_case::digest)});
  }
  const Html listing =
      table({"file", "problem", "sum", "set-up", "result", "ulps", "time", "rate", "digest"}, rows);
  constexpr std::size_t few = 40;
  return section(
      "All cases", "Times are the median of the timed calls.",
      {rows.size() > few ? folded(counted(std::ssize(rows), "case"), listing) : listing});
}

Html provenance(const std::vector<Results>& runs) {
  std::vector<Html> parts;
  for (const Results& run : runs) {
    Rows rows;
    for (const auto& [name, value] : run.provenance) rows.push_back({name, to_text(value)});
    const Attributes& p = run.provenance;
    parts.push_back(
        folded(fmt::format("{}: {}, {}, {}", run.path, p[of_run::gpu].value_or(p[of_run::cpu]),
                           p[of_run::compiler], p[of_run::time]),
               table({"attribute", "value"}, rows)));
  }
  return section("Provenance", "How, where and when each file was made.", parts);
}

}  // namespace

std::string to_page(std::vector<Results> runs) {
  Cases cases;
  for (Results& run : runs) {
    for (Record& record : run.records) {
      record.set(file_of_case, run.path);
      cases.push_back(&record);
    }
  }
  Html body = overview(runs, cases);
  body += verdicts(runs);
  for (const auto part : {error_against_size, error_against_condition, accuracy_against_cost,
                          digest_grid, scaling, pattern_ratios, all_cases})
    body += part(cases);
  body += provenance(runs);
  return std::string(page_signature) + std::string(head) + body.markup + "</body>\n</html>\n";
}

}  // namespace miniapp::report
