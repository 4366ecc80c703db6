#include "miniapp/report/csv.hpp"

#include <cmath>

namespace miniapp::report {
namespace {

constexpr const char* text_attributes[] = {"kernel",  "sum",    "precision",
                                           "backend", "layout", "data"};
constexpr const char* number_attributes[] = {"batch",
                                             "m",
                                             "n",
                                             "k",
                                             "seed",
                                             "ranks",
                                             "threads",
                                             "reproducible",
                                             "value",
                                             "max_ulps",
                                             "error",
                                             "bound",
                                             "relative_error",
                                             "condition",
                                             "broke_bound",
                                             "total_error",
                                             "method_error",
                                             "fallback_share",
                                             "ratio",
                                             "ratio_low",
                                             "ratio_high",
                                             "peak_bytes"};
constexpr const char* series[] = {"seconds", "communication_seconds", "clock_mhz", "power_watts"};

/// An apostrophe keeps a spreadsheet from running text such as -x^2 as a formula.
std::string text_field(std::string text) {
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(0, "'");
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  std::string field = "\"";
  for (const char c : text) field += c == '"' ? "\"\"" : std::string(1, c);
  return field + "\"";
}

std::string number_field(double x) { return std::isnan(x) ? "" : shortest(x); }

}  // namespace

std::string to_csv(const std::vector<Results>& runs) {
  std::string text = "file,case";
  for (const char* name : text_attributes) text += std::string(",") + name;
  for (const char* name : number_attributes) text += std::string(",") + name;
  for (const char* name : series) text += std::string(",") + name;
  text += ",rate,rate_unit,digest\n";
  for (const Results& run : runs) {
    for (const Record& record : run.records) {
      text += text_field(run.path) + "," + std::to_string(record.number_in_deck);
      for (const char* name : text_attributes) text += "," + text_field(record.text(name));
      for (const char* name : number_attributes)
        text += "," + (std::isnan(record.number(name)) ? text_field(record.text(name))
                                                       : record.text(name));
      for (const char* name : series) text += "," + number_field(record.median(name));
      text += "," + number_field(record.rate()) + "," + text_field(record.text("rate_unit")) + "," +
              text_field(record.text("digest")) + "\n";
    }
  }
  return text;
}

}  // namespace miniapp::report
