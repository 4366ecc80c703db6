#include <algorithm>
#include <set>

#include "miniapp/report/chart.hpp"
#include "miniapp/report/sections.hpp"
#include "miniapp/report/units.hpp"

namespace miniapp::report {
namespace {

double cores_of(const Record& r) {
  return static_cast<double>(r[of_case::ranks]) * static_cast<double>(r[of_case::threads]);
}

const Record& on_fewest_cores(const Cases& cases) {
  return *std::ranges::min(cases, {}, [](const Record* r) { return cores_of(*r); });
}

/// Adds the text unless the list has it, and returns its place.
std::ptrdiff_t enlist(std::vector<std::string>& list, const std::string& text) {
  const auto place = std::ranges::find(list, text) - list.begin();
  if (place == std::ssize(list)) list.push_back(text);
  return place;
}

/// Gives each distinct digest of a row a letter, so that colour is not the only sign.
std::vector<Cell> digest_row(const Cases& row, const std::vector<std::string>& setups) {
  std::vector<std::string> digests;
  std::vector<Cell> cells{{row[0]->text(of_case::problem), "prose"}, row[0]->text(of_case::sum)};
  for (const std::string& setup : setups) {
    Cell cell("");
    for (const Record* record : row) {
      if (setup_of(*record) != setup) continue;
      const std::string digest = record->text(of_case::digest);
      const auto place = enlist(digests, digest);
      const std::string text =
          fmt::format("{} {:.8} ", static_cast<char>('A' + place % 26), digest);
      if (cell.text.find(text) == std::string::npos)
        cell = {cell.text + text, place > 0 || cell.style == "changed" ? "changed" : "same"};
    }
    cells.push_back(cell);
  }
  cells.emplace_back(digests.size() == 1 ? "same bits"
                                         : fmt::format("{} different results", digests.size()));
  return cells;
}

/// The speed of each run over that of the one on the fewest cores. It serves for a fixed problem
/// and for one that grows with the cores.
Html scaling_figure(const std::string& caption, const Cases& cases, std::vector<Cell>& findings) {
  std::vector<Series> series;
  Series ideal{"ideal", neutral_style, Series::Look::dashed, {}};
  Rows rows;
  for (const Cases& mode : grouped(cases, {of_case::sum})) {
    const Record& base = on_fewest_cores(mode);
    Series best{base[of_case::sum], style_of(base), Series::Look::solid, {}};
    std::map<double, double> fastest;
    for (const Record* r : mode) {
      const double speedup = r->rate() / base.rate();
      const double share = cores_of(*r) / cores_of(base);
      fastest[cores_of(*r)] = std::max(fastest[cores_of(*r)], speedup);
      if (series.empty()) ideal.points.push_back({cores_of(*r), share});
      const double communication = r->median("communication_seconds");
      rows.push_back({r->text(of_case::sum), r->text(of_case::sizes), r->text(of_case::ranks),
                      r->text(of_case::threads), seconds_text(r->median()),
                      seconds_text(r->median() - communication), seconds_text(communication),
                      number_text(speedup), percent_text(speedup / share)});
    }
    for (const auto& [cores, speedup] : fastest) best.points.push_back({cores, speedup});
    series.push_back(best);
  }
  const Point most = series.back().points.back();
  findings.emplace_back(fmt::format("{}: the speed-up of {} is {} on {} cores.", caption,
                                    series.back().name, number_text(most.y), most.x));
  series.push_back(ideal);
  return figure(caption, log_chart("cores (ranks x threads)", "speed-up (times)", series),
                table({"sum", "sizes", "ranks", "threads", "time", "compute", "communication",
                       "speed-up", "efficiency"},
                      rows));
}

bool varies_in_cores(const Cases& cases) {
  return std::any_of(cases.begin(), cases.end(),
                     [&](const Record* r) { return cores_of(*r) != cores_of(*cases[0]); });
}

/// The work for each core.
double load_of(const Record& r) { return r[of_case::work] / cores_of(r); }

bool is_alike(double load, double base) { return std::abs(load / base - 1) < 0.05; }

/// The load of each size on the fewest cores, if a case on more cores has a like one.
std::vector<double> weak_scaling_loads(const Cases& family) {
  const double fewest = cores_of(on_fewest_cores(family));
  Cases bases;
  std::set<double> on_more;
  for (const Record* r : family) {
    if (cores_of(*r) == fewest) {
      bases.push_back(r);
    } else {
      on_more.insert(load_of(*r));
    }
  }
  std::vector<double> loads;
  for (const Cases& base : grouped(bases, {of_case::sizes})) {
    const double load = load_of(*base[0]);
    const auto above = on_more.lower_bound(load);
    if ((above != on_more.end() && is_alike(*above, load)) ||
        (above != on_more.begin() && is_alike(*std::prev(above), load)))
      loads.push_back(load);
  }
  return loads;
}

}  // namespace

Section digest_grid(const Cases& cases) {
  std::vector<Cases> rows = grouped(cases, {of_case::problem_digest, of_case::sum});
  std::erase_if(rows, [](const Cases& row) {
    return grouped(row, {of_case::backend, of_case::ranks, of_case::threads, of_case::layout})
               .size() < 2;
  });
  if (rows.empty()) return {};
  std::vector<std::string> setups;
  for (const Cases& row : rows) {
    for (const Record* record : row) enlist(setups, setup_of(*record));
  }
  Rows cells;
  for (const Cases& row : rows) cells.push_back(digest_row(row, setups));
  setups.insert(setups.begin(), {"problem", "sum"});
  setups.emplace_back("finding");
  std::vector<Cell> findings;
  for (const Cases& mode : grouped(cases, {of_case::sum})) {
    const auto in_it = [&](const Cases& row) {
      return row[0]->text(of_case::sum) == mode[0]->text(of_case::sum);
    };
    const auto problems = std::ranges::count_if(rows, in_it);
    const auto changed = std::ranges::count_if(rows, [&](const Cases& row) {
      return in_it(row) && grouped(row, {of_case::digest}).size() > 1;
    });
    if (changed == 0) continue;
    findings.emplace_back(
        fmt::format("The bits of {} change with the set-up in {} of {}.",
                    mode[0]->text(of_case::sum), changed, counted(problems, "problem")),
        (*mode[0])[of_case::reproducible] != 0 ? "failed" : "");
  }
  findings.emplace_back(findings.empty()
                            ? "Each mode has the same bits in every set-up that ran it."
                            : "Every other mode has the same bits in every set-up that ran it.");
  return section("Digests by back end, threads and ranks",
                 "The start of each result's digest. In a row, the same letter means the same "
                 "bits. Only naive and blas may change.",
                 {table(setups, cells)}, findings);
}

Section scaling(const Cases& cases) {
  std::vector<Cell> findings;
  std::vector<Html> figures;
  for (const Cases& problem : grouped(
           cases, {study_of_case, of_case::problem_digest, of_case::backend, of_case::layout})) {
    if (varies_in_cores(problem))
      figures.push_back(scaling_figure("Strong scaling: " + problem[0]->text(of_case::problem) +
                                           ", " + problem[0]->text(of_case::backend),
                                       problem, findings));
  }
  for (const Cases& family :
       grouped(cases, {study_of_case, of_case::kernel, of_case::data, of_case::precision,
                       of_case::backend, of_case::layout})) {
    for (const double load : weak_scaling_loads(family)) {
      // Each figure takes a pass over the family, so one that is not shown is only counted.
      if (figures.size() >= most_parts) {
        figures.emplace_back();
        continue;
      }
      Cases series = family;
      std::erase_if(series, [&](const Record* r) { return !is_alike(load_of(*r), load); });
      figures.push_back(scaling_figure("Weak scaling from " + series[0]->text(of_case::problem) +
                                           ", " + series[0]->text(of_case::backend),
                                       series, findings));
    }
  }
  return section("Scaling",
                 "Work done a second, over that on the fewest cores. Where several mixes of ranks "
                 "and threads use as many cores, the chart shows "
                 "the fastest. The tables split each time into compute and communication, which "
                 "includes waiting.",
                 figures, findings);
}

Section pattern_ratios(const Cases& cases) {
  std::vector<Cell> findings;
  std::vector<Html> figures;
  for (const Cases& group :
       grouped(having(cases, of_case::ratio),
               {file_of_case, of_case::kernel, of_case::sizes, of_case::precision, of_case::sum,
                of_case::backend, of_case::layout, of_case::seed})) {
    std::vector<RatioRow> intervals;
    Rows rows;
    for (const Record* r : group) {
      intervals.push_back({r->text(of_case::data), r->or_nan(of_case::ratio),
                           r->or_nan(of_case::ratio_low), r->or_nan(of_case::ratio_high),
                           r->text(of_case::finding)});
      const auto fixed = [&](const Optional<double>& field) {
        return fmt::format("{:.3f}", r->or_nan(field));
      };
      rows.push_back({r->text(of_case::data), fixed(of_case::ratio), fixed(of_case::ratio_low),
                      fixed(of_case::ratio_high), r->text(of_case::finding),
                      number_text(r->median("clock_mhz")), number_text(r->median("power_watts")),
                      number_text(r->median("throttling"))});
    }
    const Record& r = *group[0];
    std::string outcomes;
    for (const Cases& alike : grouped(group, {of_case::finding})) {
      std::vector<std::string> patterns;
      for (const Record* one : alike) patterns.push_back(one->text(of_case::data));
      outcomes += fmt::format("{} {} for {}", outcomes.empty() ? "" : ";",
                              alike[0]->text(of_case::finding), listed(patterns));
    }
    findings.emplace_back(fmt::format("{} of {}, {}, {}:{}.", r[of_case::kernel], r[of_case::sizes],
                                      r[of_case::precision], r[of_case::sum], outcomes));
    const std::string missing = r.text(of_case::missing_sensors);
    const std::string caption =
        fmt::format("{}, {}, {}, {}; {}{}", r[of_case::kernel], r[of_case::sizes],
                    r[of_case::precision], r[of_case::sum], setup_of(r),
                    missing.empty() ? "" : ". The machine did not report " + missing);
    figures.push_back(figure(caption, ratio_chart("time / time on normal data", intervals),
                             table({"pattern", "ratio", "low", "high", "finding", "clock (MHz)",
                                    "power (W)", "throttling"},
                                   rows)));
  }
  return section("Speed against the data",
                 "Patterns took turns in the same buffers, in shuffled rounds. With 95% "
                 "confidence, all the intervals of a chart hold. A square marks "
                 "no measurable difference, a circle a difference, and a grey cross a result that "
                 "is inconclusive. The control is a second "
                 "copy of normal, and should be a square.",
                 figures, findings);
}

}  // namespace miniapp::report
