#include "miniapp/run/commands.hpp"

#include <fmt/format.h>

#include "miniapp/check/golden.hpp"
#include "miniapp/h5/result_reader.hpp"
#include "miniapp/kernels/runtime.hpp"
#include "miniapp/model/errors.hpp"
#include "miniapp/patterns/info.hpp"
#include "miniapp/report/console.hpp"
#include "miniapp/report/csv.hpp"
#include "miniapp/report/page.hpp"
#include "miniapp/run/text_output.hpp"
#include "miniapp/run/trial.hpp"

namespace miniapp {

constexpr TextFormat pairs_format{"CSV", compare::csv_headings};

int run_compare(const Group& world, const compare::Request& request) {
  bool fails = false;
  world.on_root([&] {
    if (request.csv && !request.csv->empty())
      check_text_output(*request.csv, {request.first, request.second}, pairs_format, request.force);
    const compare::Comparison comparison = compare::compare(request);
    if (request.csv == "") {
      std::fputs(comparison.text.c_str(), stderr);
    } else {
      write_text_output("", comparison.text);
    }
    if (request.csv) write_text_output(*request.csv, comparison.csv);
    fails = !comparison.passes;
  });
  return world.any(fails) ? status::disagreement : status::done;
}

int run_report(const Group& world, const ReportRequest& request) {
  world.on_root([&] {
    std::vector<std::string> others = request.files;
    if (!request.html.empty()) check_text_output(request.html, others, html_format, request.force);
    others.push_back(request.html);
    if (request.csv && !request.csv->empty())
      check_text_output(*request.csv, others, csv_format, request.force);
    std::vector<Results> runs;
    runs.reserve(request.files.size());
    for (const std::string& file : request.files) runs.push_back(h5::read_results(file));
    if (!request.html.empty()) write_text_output(request.html, report::to_page(runs));
    if (request.csv) write_text_output(*request.csv, report::to_csv(runs));
    if (!request.html.empty() && request.csv != "")
      write_text_output("", "Wrote " + request.html + "\n");
  });
  return status::done;
}

int run_check(const Launch& launch, bool lists_passes) {
  report::Console console(launch.world().is_root() ? stdout : nullptr);
  console.print(launch.summary());
  Index passed = 0;
  Index failed = 0;
  for (const Backend backend : built_backends()) {
    for (const check::Golden& golden : check::goldens()) {
      std::string failures;
      for (const Layout layout : check::layouts_for(golden.problem)) {
        Trial trial(launch.world(), golden.problem, backend, layout);
        for (const auto& [mode, expected] : golden.digests) {
          trial.run(mode);
          const Digest digest = trial.digest_of_result(trial.result());
          ++(digest == expected ? passed : failed);
          if (digest != expected)
            failures += fmt::format("       {}, {}: {} instead of {}\n", name_of(mode),
                                    name_of(layout), to_hex(digest), to_hex(expected));
        }
      }
      if (failures.empty() && !lists_passes) continue;
      console.print(fmt::format("{:<6} {:<7} {}\n{}", failures.empty() ? "ok" : "FAILED",
                                name_of(backend), golden.problem.description(), failures));
    }
  }
  console.print(
      fmt::format("{}{} passed, {} failed\n", lists_passes ? "" : "check: ", passed, failed));
  return failed == 0 ? status::done : status::disagreement;
}

int run_info(const Launch& launch) {
  Attributes facts = launch.provenance();
  std::vector<std::string> backends;
  for (const Backend backend : built_backends()) backends.push_back(name_of(backend));
  std::vector<std::string> modes = all_names<Mode>();
  if (!has_blas()) std::erase(modes, name_of(Mode::blas));
  std::vector<std::string> patterns;
  for (const patterns::Info& pattern : patterns::all()) patterns.emplace_back(pattern.name);
  patterns.emplace_back(stencil_name);
  facts.set_unchecked("backends", listed(backends));
  facts.set_unchecked("modes", listed(modes));
  facts.set_unchecked("patterns", listed(patterns));
  std::string text;
  for (const auto& [name, value] : facts) text += fmt::format("{:<15} {}\n", name, to_text(value));
  report::Console(launch.world().is_root() ? stdout : nullptr).print(text + launch.summary());
  return status::done;
}

}  // namespace miniapp
