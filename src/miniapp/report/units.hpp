#pragma once
// Quantities as a person reads them. NaN, for what was not measured, is empty.

#include <cmath>
#include <string>

#include <fmt/format.h>

#include "miniapp/model/record.hpp"

namespace miniapp::report {

/// Three significant digits, or all the digits of a whole number below a million.
inline std::string number_text(double x) {
  if (std::isnan(x)) return {};
  return std::abs(x) >= 999.5 && std::abs(x) < 1e6 ? fmt::format("{:.0f}", x)
                                                   : fmt::format("{:.3g}", x);
}

inline std::string seconds_text(double seconds) {
  if (std::isnan(seconds)) return {};
  if (seconds < 1e-3) return number_text(seconds * 1e6) + " us";
  return seconds < 1 ? number_text(seconds * 1e3) + " ms" : number_text(seconds) + " s";
}

inline std::string bytes_text(double bytes) {
  const char* unit = "B";
  for (const char* larger : {"KiB", "MiB", "GiB", "TiB", "PiB"}) {
    if (bytes < 1024) break;
    bytes /= 1024;
    unit = larger;
  }
  return number_text(bytes) + " " + unit;
}

inline std::string rate_text(const Record& r) {
  return number_text(r.rate()) + " " + r[of_case::rate_unit];
}

inline std::string percent_text(double share) {
  return std::isnan(share) ? "" : number_text(100 * share) + "%";
}

}  // namespace miniapp::report
