#include "miniapp/arrays/printed_digits.hpp"

#include <algorithm>
#include <limits>

#include <fmt/format.h>

#include "miniapp/model/names.hpp"

namespace miniapp::arrays {
namespace {

constexpr int default_digits = 6;      // of %g, and of C++'s streams
constexpr int spreadsheet_width = 11;  // A cell shows as many digits as fit in so many characters.

}  // namespace

void PrintedDigits::examine(std::string_view text, double value, char decimal_mark) {
  const std::string form = in_c_form(text, decimal_mark);
  const Digits printed = digits_of(form);
  if (is_judged_) printed_.push_back(printed);
  if (std::abs(value) >= 0x1p53 && printed.is_decimal && !printed.has_exponent &&
      form.find(fmt::format("{:.0f}", std::abs(value))) == std::string::npos) {
    ++rounded_integers_;
  }
}

std::vector<double> PrintedDigits::half_units() const {
  int finest_place = std::numeric_limits<int>::max();
  int most_digits = 0;
  bool has_fractions = false;
  for (const Digits& value : printed_) {
    if (!value.is_decimal) continue;
    finest_place = std::min<int>(finest_place, value.last_place);
    most_digits = std::max<int>(most_digits, value.significant);
    has_fractions |= value.last_place < 0 && (!value.has_exponent || value.significant > 1);
  }
  // Nobody prints results to a digit or two with no decimals. 3 and 1e-05 have lost their zeros.
  const bool is_bare = !has_fractions && most_digits < 3;
  if (is_bare) most_digits = default_digits;

  const auto half_unit = [&](const Digits& value) {
    if (!value.is_decimal) return 0.0;
    // Only decimals can hide a value as zero, and 0.0 alone is how the shortest forms spell it.
    if (value.significant == 0) {
      const bool has_decimals = has_fractions && finest_place < (most_digits > 0 ? 0 : -1);
      return has_decimals && !value.has_exponent ? half_unit_at(finest_place) : 0.0;
    }
    if (value.significant >= default_digits && most_digits <= spreadsheet_width)
      return half_unit_at(value.last_place);
    const int by_digits = value.last_place + value.significant - most_digits;
    return half_unit_at(is_bare ? by_digits : std::max(by_digits, finest_place));
  };
  std::vector<double> halves(printed_.size());
  std::transform(printed_.begin(), printed_.end(), halves.begin(), half_unit);
  return halves;
}

void PrintedDigits::note_rounding(Array& array) const {
  if (rounded_integers_ == 0) return;
  array.notes.push_back(fmt::format("converting to f64 changed {} of its {}", rounded_integers_,
                                    counted(size_of(array.shape), "value")));
}

}  // namespace miniapp::arrays
