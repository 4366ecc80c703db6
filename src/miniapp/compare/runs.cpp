#include <array>
#include <map>
#include <set>

#include <fmt/format.h>

#include "miniapp/compare/kinds.hpp"
#include "miniapp/compare/pair.hpp"
#include "miniapp/h5/isolated.hpp"
#include "miniapp/report/csv.hpp"

namespace miniapp::compare {
namespace {

std::string name_case(const Record& r) { return r[of_case::problem] + ", " + r[of_case::sum]; }

std::string name_setup(const Record& r) {
  return fmt::format("{} {}x{}{}", r[of_case::backend], r[of_case::ranks], r[of_case::threads],
                     r[of_case::layout] == "left" ? " left" : "");
}

/// Finds a run's case with a given problem and mode.
class Partners {
 public:
  explicit Partners(const Results& run) {
    for (const Record& record : run.records) {
      for (std::string& key : keys_of(record)) cases_.try_emplace(std::move(key), &record);
    }
  }

  [[nodiscard]] const Record* find(const Record& other) const {
    for (const std::string& key : keys_of(other)) {
      if (const auto found = cases_.find(key); found != cases_.end()) return found->second;
    }
    return nullptr;
  }

 private:
  /// The best match first: the same back end and layout have the most comparable times.
  static std::array<std::string, 5> keys_of(const Record& r) {
    const std::string problem = r[of_case::problem_digest] + " " + r[of_case::sum];
    const std::string backend = " " + r[of_case::backend];
    const std::string layout = " " + r[of_case::layout];
    return {problem + backend + layout + std::to_string(r.number_in_deck),
            problem + backend + layout, problem + backend, problem + layout, problem};
  }

  std::map<std::string, const Record*> cases_;
};

std::string build_differences(const Results& a, const Results& b) {
  std::string text;
  using namespace of_run;
  for (const AnyField& fact :
       std::initializer_list<AnyField>{version, commit, compiler, flags, simd_bytes, kokkos_version,
                                       mpi_version, blas, cpu, gpu, hosts}) {
    if (a.provenance.text(fact) != b.provenance.text(fact))
      text += fmt::format("  {}: {} | {}\n", fact.name, a.provenance.text(fact),
                          b.provenance.text(fact));
  }
  return text.empty() ? "The builds and machines are the same.\n"
                      : "The builds or machines differ (A | B):\n" + text;
}

struct Tally {
  std::map<Agreement, Index> pairs;
  Index unpaired = 0;
  Index unfinished = 0;
  Index too_slow = 0;
  std::string csv{csv_headings};
};

/// An unpaired case has a null partner, whose fields are empty.
std::string csv_line(const Record* a, const Record* b, std::string_view agreement, bool too_slow) {
  const auto both = [&](const auto& text_of) {
    return (a != nullptr ? text_of(*a) : "") + "," + (b != nullptr ? text_of(*b) : "");
  };
  const Record& either = a != nullptr ? *a : *b;
  return fmt::format(
      "{},{},{},{},{},{},{},{:d}\n",
      both([](const Record& r) { return std::to_string(r.number_in_deck); }),
      report::text_field(either[of_case::problem]), report::text_field(either[of_case::sum]),
      both([](const Record& r) { return report::text_field(name_setup(r)); }),
      both([](const Record& r) { return shortest(r.median()); }),
      a != nullptr && b != nullptr ? shortest(b->median() / a->median()) : "", agreement, too_slow);
}

std::string compare_cases(const Results& a, const Results& b, const Request& request,
                          Tally& tally) {
  // In the order of Agreement.
  constexpr std::array agreements{"same bits", "within bounds", "not checked", "different"};
  const h5::Snapshot file_a(a.path);
  const h5::Snapshot file_b(b.path);
  std::string text;
  std::string unpaired;
  std::set<const Record*> paired;
  for (const bool from_a : {true, false}) {
    const Results& run = from_a ? a : b;
    const Partners partners(from_a ? b : a);
    for (const Record& record : run.records) {
      h5::note_progress();
      if (paired.contains(&record)) continue;
      const Record* const partner = partners.find(record);
      if (partner == nullptr) {
        ++tally.unpaired;
        tally.csv +=
            csv_line(from_a ? &record : nullptr, from_a ? nullptr : &record, "unpaired", false);
        unpaired += fmt::format("  only in {}: {} (case {})\n", run.path, name_case(record),
                                record.number_in_deck);
        continue;
      }
      paired.insert(partner);
      const Record& left = from_a ? record : *partner;
      const Record& right = from_a ? *partner : record;
      const Outcome outcome = compare_pair({file_a, left}, {file_b, right});
      ++tally.pairs[outcome.agreement];
      const double slowdown = right.median() / left.median();
      const bool too_slow = request.max_slowdown && slowdown > *request.max_slowdown;
      tally.too_slow += too_slow ? 1 : 0;
      tally.csv += csv_line(&left, &right, agreements[static_cast<std::size_t>(outcome.agreement)],
                            too_slow);
      text += fmt::format("{} [{} | {}]: {}; time B/A {:.2f}{}\n{}", name_case(left),
                          name_setup(left), name_setup(right), outcome.summary, slowdown,
                          too_slow ? ", TOO SLOW" : "", outcome.details);
    }
  }
  return unpaired.empty() ? text : text + "Unpaired cases:\n" + unpaired;
}

/// Only results with the same bits are said to agree.
Comparison conclude(Tally tally, bool common_only) {
  const Index same = tally.pairs[Agreement::same_bits];
  const Index within = tally.pairs[Agreement::within_bounds];
  const Index unchecked = tally.pairs[Agreement::unchecked];
  const Index different = tally.pairs[Agreement::differs];
  const std::string counts =
      fmt::format("{} with the same bits, {} within bounds, {} different, {} not checked.\n",
                  counted(same, "pair"), within, different, unchecked);
  if (different > 0) return {false, counts + "The files disagree.\n"};
  if (same + within == 0)
    return {false, counts + "No pair of cases could be checked, which counts as a failure.\n"};
  std::vector<std::string> gaps;
  if (tally.unpaired > 0) gaps.push_back(counted(tally.unpaired, "unpaired case"));
  if (tally.unfinished > 0) gaps.push_back(counted(tally.unfinished, "unfinished run"));
  if (!gaps.empty() && !common_only) {
    return {false, counts + "The comparison fails on " + listed(gaps) +
                       ". Add --common to compare only the cases that both hold.\n"};
  }
  if (within + unchecked > 0) {
    return {true, counts + (tally.too_slow > 0 ? "The" : "The comparison passes, but the") +
                      " results differ in " + counted(within + unchecked, "pair") +
                      " of naive or blas, as they may.\n"};
  }
  return {true, counts + (gaps.empty() ? "The files agree.\n" : "The common cases agree.\n")};
}

Comparison compare_read(const Results& a, const Results& b, const Request& request) {
  Tally tally;
  std::string text =
      fmt::format("A is {}, and B is {}. Set-ups are shown as back end and ranks x threads.\n",
                  a.path, b.path) +
      build_differences(a, b) + "\n" + compare_cases(a, b, request, tally) + "\n";
  for (const Results* run : {&a, &b}) {
    if (run->provenance[of_run::complete] == 0) {
      ++tally.unfinished;
      text += run->path + " is not complete: its run was stopped, or is still going.\n";
    }
    for (const Attributes& verdict : run->verdicts) {
      if (is_failure(verdict))
        text += run->path + " holds the verdict that " + summary_of(verdict) + ".\n";
    }
  }
  const Comparison conclusion = conclude(tally, request.common_only);
  text += conclusion.text;
  if (request.max_slowdown) {
    text += fmt::format("{}: B takes over {} times as long as A in {}.\n",
                        tally.too_slow > 0 ? "The comparison fails on speed" : "The speed passes",
                        shortest(*request.max_slowdown), counted(tally.too_slow, "case"));
  }
  return {conclusion.passes && tally.too_slow == 0, text, tally.csv};
}

}  // namespace

Comparison compare_runs(const Request& request) {
  const Results a = h5::read_results(request.first);
  const Results b = h5::read_results(request.second);
  const std::string answer = h5::isolated(a.path + " or " + b.path, [&] {
    const Comparison comparison = compare_read(a, b, request);
    return (comparison.passes ? "+" : "-") + comparison.text + '\0' + comparison.csv;
  });
  const std::size_t end = answer.find('\0');
  return {answer[0] == '+', answer.substr(1, end - 1), answer.substr(end + 1)};
}

}  // namespace miniapp::compare
