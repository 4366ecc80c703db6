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
body { font: 15px/1.45 system-ui, sans-serif; color: #1a1a1a; background: #fff; max-width: 1500px; margin: 2em auto; padding: 0 1em; }
h2 { margin-top: 1.8em; border-bottom: 1px solid #ccc; }
p { max-width: 60em; }
nav ol { display: flex; flex-wrap: wrap; gap: 0.3em 1.6em; padding: 0; list-style: none; }
a { color: #0072B2; }
li, p.prose { overflow-wrap: anywhere; }
p.prose { white-space: pre-line; }
.parts { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 440px), 1fr)); gap: 20px; }
.parts > * { grid-column: 1 / -1; min-width: 0; margin: 0; }
.parts > figure { grid-column: auto; }
figcaption { font-weight: 600; overflow-wrap: anywhere; }
svg { font-size: 12px; }
summary { cursor: pointer; color: #0072B2; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; }
th, td { padding: 2px 7px; text-align: left; border-bottom: 1px solid #e4e4e4; }
td { white-space: pre; vertical-align: top; }
td.prose { white-space: pre-wrap; overflow-wrap: anywhere; min-width: 9em; }
.passed { background: #dcebf7; }
.failed { background: #a32000; color: #fff; font-weight: bold; }
li.failed { margin: 0.3em 0; padding: 0.4em 0.8em; }
.same, .changed { font-family: monospace; }
.same { background: #dcebf7; }
.changed { background: #f9d9b8; font-weight: bold; }
</style>
</head>
<body>
<h1>samesum report</h1>
)";

/// The findings that belong to no section.
std::vector<Cell> general_findings(const std::vector<Results>& runs, const Cases& cases) {
  std::vector<Cell> findings;
  const auto warn = [&](const std::string& text) { findings.emplace_back(text, "failed"); };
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
  const Cases verified = having(cases, of_case::relative_error);
  if (broken == 0 && !verified.empty())
    findings.emplace_back("No error bound was broken in " +
                          counted(std::ssize(verified), "verified case") + ".");
  for (const Cases& alike : grouped(verified, {of_case::precision})) {
    const Record& worst = least_accurate(alike);
    // Errors can be set side by side only on one problem.
    Cases same = alike;
    std::erase_if(same, [&](const Record* r) {
      return (*r)[of_case::problem_digest] != worst[of_case::problem_digest] ||
             setup_of(*r) != setup_of(worst);
    });
    std::vector<std::string> errors;
    for (const Cases& mode : grouped(same, {of_case::sum}))
      errors.push_back(number_text(mode[0]->or_nan(of_case::relative_error)) + " for " +
                       mode[0]->text(of_case::sum));
    findings.emplace_back(fmt::format("The hardest {} problem is the {}. Its relative error is {}.",
                                      worst[of_case::precision], worst[of_case::problem],
                                      listed(errors)));
  }
  return findings;
}

/// Whatever went wrong comes first, and is never left out.
Html summary(std::vector<Cell> findings, const std::vector<Section>& sections) {
  constexpr std::size_t most_of_a_section = 6;
  for (const Section& part : sections) {
    for (std::size_t i = 0; i < part.findings.size(); ++i) {
      if (i < most_of_a_section || !part.findings[i].style.empty())
        findings.push_back(part.findings[i]);
    }
    if (part.findings.size() > most_of_a_section)
      findings.emplace_back("There is more under " + part.title + ".");
  }
  std::stable_partition(findings.begin(), findings.end(),
                        [](const Cell& c) { return !c.style.empty(); });
  Html html{"<ul>\n"};
  for (const Cell& finding : findings) html += element("li", finding.text, finding.style);
  return html += {"</ul>\n"};
}

/// A table of contents, and then the sections that it links to.
Html with_contents(const std::vector<Section>& sections) {
  std::string links;
  std::string body;
  for (std::size_t i = 0; i < sections.size(); ++i) {
    links += fmt::format("<li><a href=\"#s{}\">{}</a></li>\n", i, escaped(sections[i].title));
    body += fmt::format("<section id=\"s{}\">{}</section>\n", i, sections[i].html.markup);
  }
  return {"<nav><h3>Contents</h3><ol>\n" + links + "</ol></nav>\n" + body};
}

Section all_cases(const Cases& cases) {
  Rows rows;
  for (const Record* r : cases) {
    rows.push_back({{r->text(file_of_case), "prose"},
                    {r->text(of_case::problem), "prose"},
                    r->text(of_case::sum),
                    {setup_of(*r), "prose"},
                    value_text(*r),
                    number_text(r->or_nan(of_case::relative_error)),
                    seconds_text(r->median()),
                    rate_text(*r),
                    r->text(of_case::digest)});
  }
  const Html listing = table(
      {"file", "problem", "sum", "set-up", "result", "rel. error", "time", "rate", "digest"}, rows);
  constexpr std::size_t few = 40;
  return section(
      "All cases",
      "The relative error is the rounding error over the size of the exact result. Times are the "
      "median of the timed calls.",
      {rows.size() > few ? folded(counted(std::ssize(rows), "case"), listing) : listing});
}

Section provenance(const std::vector<Results>& runs) {
  std::vector<Html> parts;
  for (const Results& run : runs) {
    Rows rows;
    for (const auto& [name, value] : run.provenance)
      rows.push_back({name, Cell{to_text(value), "prose"}});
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
      record.set(study_of_case, run.provenance.text(of_run::study));
      cases.push_back(&record);
    }
  }
  std::vector<Section> sections{verdicts(runs), suites(runs)};
  for (const auto part : {error_against_size, error_against_condition, accuracy_against_cost,
                          digest_grid, scaling, pattern_ratios, all_cases})
    sections.push_back(part(cases));
  sections.push_back(provenance(runs));
  std::erase_if(sections, [](const Section& part) { return part.title.empty(); });

  Html body = element("h3", "Findings from " + counted(std::ssize(cases), "case") + " in " +
                                counted(std::ssize(runs), "file"));
  body += summary(general_findings(runs, cases), sections);
  body += with_contents(sections);
  return std::string(page_signature) + std::string(head) + body.markup + "</body>\n</html>\n";
}

}  // namespace miniapp::report
