#include "miniapp/compare/compare.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include <fmt/format.h>

#include "miniapp/arrays/load.hpp"
#include "miniapp/arrays/open.hpp"
#include "miniapp/h5/result_file.hpp"
#include "miniapp/judge/tolerance.hpp"
#include "miniapp/model/errors.hpp"

namespace miniapp::compare {
namespace {

struct Side {
  const Results& results;
  const Record& record;

  [[nodiscard]] std::shared_ptr<const Array> open(const std::string& name) const {
    if (!record.has("has_" + name)) return nullptr;
    return arrays::open({results.path, h5::case_path(record.number_in_deck) + "/" + name});
  }
};

enum class Agreement { same_bits, within_bounds, unchecked, differs };

struct Outcome {
  Agreement agreement;
  std::string summary;
  std::string details{};
};

std::string name_case(const Record& r) { return r.text("problem") + ", " + r.text("sum"); }

std::string name_setup(const Record& r) {
  return fmt::format("{} {}x{}{}", r.text("backend"), r.integer("ranks"), r.integer("threads"),
                     r.text("layout") == "left" ? " left" : "");
}

bool same_bits(double a, double b) {
  return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b);
}

/// Reads both results a slab at a time. With bounds, elements may differ by their sum.
Outcome compare_values(const std::array<Side, 2>& sides, bool uses_bounds) {
  constexpr Index slab = Index{1} << 20;
  constexpr Index most_listed = 5;
  const std::array results{sides[0].open("result"), sides[1].open("result")};
  const Shape& shape = results[0]->shape;
  if (shape != results[1]->shape)
    return {Agreement::differs,
            "DIFFERENT shapes: " + to_string(shape) + " and " + to_string(results[1]->shape)};
  std::array<std::shared_ptr<const Array>, 2> bounds;
  if (uses_bounds) bounds = {sides[0].open("result_bound"), sides[1].open("result_bound")};
  const bool single = sides[0].record.text("precision") == "f32";
  const auto format = judge::Format::of(single ? Precision::f32 : Precision::f64);

  const Index size = size_of(shape);
  Index unequal = 0;
  Index beyond = 0;
  double most_ulps = 0;
  std::string details;
  for (Index first = 0; first < size; first += slab) {
    const auto read = [&](const auto& array) {
      return array ? arrays::values_of(*array, first, std::min(slab, size - first))
                   : std::vector<double>();
    };
    const std::array values{read(results[0]), read(results[1]), read(bounds[0]), read(bounds[1])};
    for (std::size_t i = 0; i < values[0].size(); ++i) {
      const double a = values[0][i];
      const double b = values[1][i];
      if (same_bits(a, b) || (uses_bounds && std::isnan(a) && std::isnan(b))) continue;
      ++unequal;
      const double difference = std::isfinite(a) && std::isfinite(b)
                                    ? std::abs(a - b)
                                    : std::numeric_limits<double>::infinity();
      most_ulps = std::max(most_ulps, difference / format.ulp(std::isfinite(a) ? a : 1));
      if ((uses_bounds && difference <= values[2][i] + values[3][i]) || ++beyond > most_listed)
        continue;
      const std::string at = coordinates_text(coordinates_of(first + static_cast<Index>(i), shape));
      details +=
          fmt::format("    {}{} and {}\n",
                      at.empty() ? "" : "at " + at + ", counting from 0: ", shortest(a, single),
                      shortest(b, single));
    }
  }
  if (unequal == 0) return {Agreement::same_bits, "same bits"};
  if (beyond == 0)
    return {Agreement::within_bounds,
            fmt::format("within bounds, up to {:.3g} ulps apart", most_ulps)};
  return {Agreement::differs,
          fmt::format("DIFFERENT in {} of {} elements, up to {:.3g} ulps apart", beyond, size,
                      most_ulps),
          details};
}

Outcome compare_pair(const std::array<Side, 2>& sides) {
  const Record& a = sides[0].record;
  const Record& b = sides[1].record;
  const auto both_have = [&](const std::string& name) { return a.has(name) && b.has(name); };
  const bool is_baseline = !is_reproducible(find_name<Mode>(a.text("sum")).value_or(Mode::exact));
  const bool same_digest = a.has("digest") && a.text("digest") == b.text("digest");
  if (both_have("has_result")) {
    Outcome outcome = compare_values(sides, is_baseline && both_have("has_result_bound"));
    if (!is_baseline || both_have("has_result_bound") || outcome.agreement == Agreement::same_bits)
      return outcome;
  } else if (same_digest) {
    return {Agreement::same_bits, "same digest"};
  }
  if (!is_baseline)
    return {Agreement::differs,
            "DIFFERENT digests: " + a.text("digest") + " and " + b.text("digest")};
  if (!both_have("exact_digest"))
    return {Agreement::unchecked,
            "not checked: the bits differ, as they may, and without `verify` there is no bound"};
  if (a.text("exact_digest") != b.text("exact_digest"))
    return {Agreement::differs, "DIFFERENT exact results"};
  if (a.integer("broke_bound") + b.integer("broke_bound") > 0)
    return {Agreement::differs, "DIFFERENT: a result broke its bound"};
  return {Agreement::within_bounds, "each within its bound of the same exact result"};
}

using CasesByProblem = std::map<std::string, std::vector<const Record*>>;

std::string key_of(const Record& r) { return r.text("problem_digest") + r.text("sum"); }

CasesByProblem by_problem(const Results& results) {
  CasesByProblem cases;
  for (const Record& record : results.records) cases[key_of(record)].push_back(&record);
  return cases;
}

/// Prefers the same back end and layout, whose times are the most comparable.
const Record* partner_in(const CasesByProblem& others, const Record& record) {
  const auto found = others.find(key_of(record));
  if (found == others.end()) return nullptr;
  const auto likeness = [&](const Record* other) {
    return (other->text("backend") == record.text("backend") ? 4 : 0) +
           (other->text("layout") == record.text("layout") ? 2 : 0) +
           (other->number_in_deck == record.number_in_deck ? 1 : 0);
  };
  return *std::max_element(found->second.begin(), found->second.end(),
                           [&](auto x, auto y) { return likeness(x) < likeness(y); });
}

std::string build_differences(const Results& a, const Results& b) {
  std::string text;
  for (const char* fact : {"version", "commit", "compiler", "flags", "simd_bytes", "kokkos_version",
                           "mpi_version", "cpu", "gpu", "hosts"}) {
    if (a.provenance.text(fact) != b.provenance.text(fact))
      text +=
          fmt::format("  {}: {} | {}\n", fact, a.provenance.text(fact), b.provenance.text(fact));
  }
  return text.empty() ? "The builds and machines are the same.\n"
                      : "The builds or machines differ (A | B):\n" + text;
}

}  // namespace

Comparison compare(const std::string& first_path, const std::string& second_path) {
  const Results a = h5::read_results(first_path);
  const Results b = h5::read_results(second_path);
  std::string text =
      fmt::format("A is {}, and B is {}. Set-ups are shown as back end and ranks x threads.\n",
                  a.path, b.path) +
      build_differences(a, b);
  for (const Results* results : {&a, &b}) {
    if (results->provenance.integer("complete") == 0)
      text += results->path + " is not complete: its run was stopped, or is still going.\n";
  }
  std::map<Agreement, Index> counts;
  std::string unpaired;
  const auto add_pair = [&](const Record& left, const Record& right) {
    const Outcome outcome = compare_pair({Side{a, left}, Side{b, right}});
    ++counts[outcome.agreement];
    text += fmt::format("{} [{} | {}]: {}; time B/A {:.2f}\n{}", name_case(left), name_setup(left),
                        name_setup(right), outcome.summary, right.median() / left.median(),
                        outcome.details);
  };
  const std::array cases{by_problem(a), by_problem(b)};
  std::set<const Record*> paired;
  text += "\n";
  for (const Record& record : a.records) {
    const Record* const partner = partner_in(cases[1], record);
    if (partner == nullptr)
      unpaired += fmt::format("  only in {}: {}\n", a.path, name_case(record));
    if (partner != nullptr) add_pair(record, **paired.insert(partner).first);
  }
  for (const Record& record : b.records) {
    if (paired.contains(&record)) continue;
    const Record* const partner = partner_in(cases[0], record);
    if (partner == nullptr)
      unpaired += fmt::format("  only in {}: {}\n", b.path, name_case(record));
    if (partner != nullptr) add_pair(*partner, record);
  }
  if (!unpaired.empty()) text += "Unpaired cases:\n" + unpaired;

  const Index agreeing = counts[Agreement::same_bits] + counts[Agreement::within_bounds];
  const bool agrees = agreeing > 0 && counts[Agreement::differs] == 0;
  text +=
      fmt::format("\n{} with the same bits, {} within bounds, {} different, {} not checked.\n",
                  counted(counts[Agreement::same_bits], "pair"), counts[Agreement::within_bounds],
                  counts[Agreement::differs], counts[Agreement::unchecked]);
  text += agrees ? "The files agree.\n"
          : counts[Agreement::differs] > 0
              ? "The files disagree.\n"
              : "No pair of cases could be checked, which counts as a failure.\n";
  return {agrees, text};
}

}  // namespace miniapp::compare
