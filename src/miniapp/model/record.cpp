#include "miniapp/model/record.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <span>

namespace miniapp {

double Record::median(const std::string& name) const {
  const auto found = series.find(name);
  return median_of(found == series.end() ? std::vector<double>{} : found->second);
}

std::string value_text(const Record& r) {
  const std::optional<double> value = r[of_case::value];
  return value ? shortest(*value, r[of_case::precision] == "f32") : "";
}

Verdict verdict_of(const Attributes& stored) {
  // A name that this version does not know counts as the last, which is the worst.
  const auto known = std::span(verdict_names).first(verdict_names.size() - 1);
  return static_cast<Verdict>(std::ranges::find(known, stored[of_verdict::verdict]) -
                              known.begin());
}

std::string summary_of(const Attributes& verdict) {
  return verdict[of_verdict::result] + " is " + verdict[of_verdict::verdict] + ", as the " +
         verdict[of_verdict::problem];
}

double median_of(std::vector<double> values) {
  std::erase_if(values, [](double x) { return std::isnan(x); });
  if (values.empty()) return std::numeric_limits<double>::quiet_NaN();
  std::sort(values.begin(), values.end());
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

std::string shortest(double x, bool single) {
  if (std::isnan(x)) return "nan";
  char text[32];
  char* const end = text + sizeof(text);
  // Up to here, plain digits are all significant or short, and easier to read than an exponent.
  const bool plain = x == 0 || (std::abs(x) >= 1e-4 && std::abs(x) < (single ? 1e9 : 1e16));
  const auto format = plain ? std::chars_format::fixed : std::chars_format::scientific;
  return {text, single ? std::to_chars(text, end, static_cast<float>(x), format).ptr
                       : std::to_chars(text, end, x, format).ptr};
}

std::string coordinates_text(const Shape& at) {
  std::string text;
  for (const Index coordinate : at)
    text += (text.empty() ? "(" : ", ") + std::to_string(coordinate);
  return text.empty() ? text : text + ")";
}

}  // namespace miniapp
