#include "miniapp/report/csv.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace miniapp::report {
namespace {

/// Scripts may count columns, so new ones go at the end of a line, and not here.
std::vector<AnyField> columns() {
  using namespace of_case;
  // clang-format off
  return {kernel, sum, precision, backend, layout, data, batch, m, n, k, seed, ranks, threads,
          reproducible, value, max_ulps, error, bound, relative_error, condition, broke_bound,
          total_error, method_error, fallback_share, ratio, ratio_low, ratio_high, peak_bytes};
  // clang-format on
}

constexpr const char* series[] = {"seconds", "communication_seconds", "clock_mhz", "power_watts"};

std::string number_field(double x) { return std::isnan(x) ? "" : shortest(x); }

/// By the number of a case: the worst of those on its problem.
std::map<Index, std::optional<Verdict>> worst_verdicts(const Results& run) {
  std::map<Index, std::optional<Verdict>> worst;
  for (const Attributes& verdict : run.verdicts) {
    auto record = std::ranges::lower_bound(run.records, verdict[of_verdict::first_case], {},
                                           &Record::number_in_deck);
    for (; record != run.records.end() && record->number_in_deck <= verdict[of_verdict::last_case];
         ++record) {
      std::optional<Verdict>& so_far = worst[record->number_in_deck];
      so_far = std::max(so_far, {verdict_of(verdict)});
    }
  }
  return worst;
}

}  // namespace

std::string text_field(std::string text) {
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(0, "'");
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  std::string field = "\"";
  for (const char c : text) field += c == '"' ? "\"\"" : std::string(1, c);
  return field + "\"";
}

std::string to_csv(const std::vector<Results>& runs) {
  std::string text = "file,case";
  const std::vector<AnyField> fields = columns();
  for (const AnyField& field : fields) text += std::string(",") + field.name;
  for (const char* name : series) text += std::string(",") + name;
  text += ",rate,rate_unit,digest,verdict,axis,entries\n";
  for (const Results& run : runs) {
    std::map<Index, std::optional<Verdict>> worst = worst_verdicts(run);
    for (const Record& record : run.records) {
      text += text_field(run.path) + "," + std::to_string(record.number_in_deck);
      for (const AnyField& field : fields) {
        const bool is_text = field.accepts(std::string());
        text += "," + (is_text ? text_field(record.text(field)) : record.text(field));
      }
      for (const char* name : series) text += "," + number_field(record.median(name));
      text += "," + number_field(record.rate()) + "," + text_field(record[of_case::rate_unit]) +
              "," + text_field(record[of_case::digest]);
      const std::optional<Verdict> verdict = worst[record.number_in_deck];
      text += "," + (verdict ? name_of(*verdict) : "") + "," + record.text(of_case::axis) + "," +
              record.text(of_case::entries) + "\n";
    }
  }
  return text;
}

}  // namespace miniapp::report
