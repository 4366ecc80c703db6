#pragma once
// Numbers as programs and people write them: C's forms, hex floats, Fortran's exponents, a
// leading plus, a typographic minus, Inf and NaN, also as Microsoft's C spelt them.

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace miniapp::arrays {

inline constexpr std::size_t nowhere = std::string_view::npos;

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

/// Nothing unless all of `text` is a T as std::from_chars reads it.
template <class T>
std::optional<T> parse_plain(std::string_view text) {
  T value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

/// The nearest double, if all of `text` is a number that does not overflow.
std::optional<double> parse_number(std::string_view text, char decimal_mark = '.');

/// The same, but the thousands may be set apart by the other mark, a space or an apostrophe.
std::optional<double> parse_grouped(std::string_view text, char decimal_mark);

/// Whether it is a number with either decimal mark.
bool is_number(std::string_view text);

/// A number, a damaged one, or the mark of a missing one: anything but a word.
bool is_value(std::string_view text);

/// A number as C would write it, in lower case and with its thousands joined.
std::string in_c_form(std::string_view text, char decimal_mark);

struct Digits {
  std::int16_t last_place = 0;   // the power of ten of the last digit
  std::int16_t significant = 0;  // from the first that is not zero
  bool is_decimal = false;       // Hex floats, Inf and NaN stand for their values.
  bool has_exponent = false;
};

Digits digits_of(std::string_view c_form);

/// Half of a power of ten, rounded up.
double half_unit_at(int place);

}  // namespace miniapp::arrays
