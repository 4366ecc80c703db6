#pragma once
// What the digits of a file or list of decimals say, beyond their values.

#include <cmath>
#include <string_view>
#include <vector>

#include "miniapp/arrays/number.hpp"
#include "miniapp/model/array.hpp"

namespace miniapp::arrays {

class PrintedDigits {
 public:
  /// Only a judged result keeps the digits of every value.
  explicit PrintedDigits(bool is_judged) : is_judged_(is_judged) {}

  /// `text` is the number that was read as `value`, or is empty if the value was not printed.
  void add(std::string_view text, double value, char decimal_mark = '.') {
    if (is_judged_ || std::abs(value) >= 0x1p53) examine(text, value, decimal_mark);
  }

  /// How far printing may have moved each value, in the order in which they were added.
  ///
  /// A printer may drop trailing zeros, so a value's own last digit does not tell. It kept either
  /// a number of decimals or a number of significant digits: no fewer than any value shows.
  [[nodiscard]] std::vector<double> half_units() const;

  /// Notes how many whole numbers a double could not hold.
  void note_rounding(Array& array) const;

 private:
  void examine(std::string_view text, double value, char decimal_mark);

  bool is_judged_;
  std::vector<Digits> printed_;
  Index rounded_integers_ = 0;
};

}  // namespace miniapp::arrays
