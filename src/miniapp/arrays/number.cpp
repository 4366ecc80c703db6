#include "miniapp/arrays/number.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <string>

#include "miniapp/model/names.hpp"

namespace miniapp::arrays {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// The same number as C would write it.
std::string in_c_form(std::string_view text, char decimal_mark) {
  std::string form = lower_case(text);
  for (std::size_t at = 0; (at = form.find("\xE2\x88\x92", at)) != std::string::npos;)
    form.replace(at, 3, "-");
  if (decimal_mark == ',') {
    for (char& c : form) c = c == ',' ? '.' : c == '.' ? '?' : c;
  }
  if (form.find_first_of("xn") != std::string::npos) return form;
  std::replace_if(
      form.begin(), form.end(), [](char c) { return c == 'd' || c == 'q'; }, 'e');
  // Fortran drops the letter from an exponent of three digits: 1.5-100.
  const std::size_t sign = form.find_last_of("+-");
  if (sign != std::string::npos && sign > 0 && sign + 4 == form.size() &&
      is_digit(form[sign - 1]) && form.find('.') < sign) {
    form.insert(sign, "e");
  }
  return form;
}

}  // namespace

std::optional<double> parse_number(std::string_view text, char decimal_mark) {
  double value = 0;
  const char* const end = text.data() + text.size();
  if (decimal_mark == '.') {
    if (const auto quick = std::from_chars(text.data(), end, value);
        quick.ec == std::errc() && quick.ptr == end)
      return value;
  }
  const std::string form = in_c_form(text, decimal_mark);
  if (form.empty() || std::isspace(static_cast<unsigned char>(form[0])) != 0) return std::nullopt;
  if (const auto plain = std::from_chars(form.data(), form.data() + form.size(), value);
      plain.ec == std::errc() && plain.ptr == form.data() + form.size()) {
    return value;
  }
  char* stop = nullptr;
  value = std::strtod(form.c_str(), &stop);
  const bool overflowed = std::isinf(value) && form.find("inf") == std::string::npos;
  if (stop != form.data() + form.size() || overflowed) return std::nullopt;
  return value;
}

double half_unit_of(std::string_view text) {
  const std::string form = in_c_form(text, text.find(',') == std::string_view::npos ? '.' : ',');
  if (form.find_first_of("xn") != std::string::npos) return 0;
  const std::size_t letter = std::min(form.find('e'), form.size());
  const std::size_t point = form.find('.');
  const double exponent =
      letter < form.size() ? std::strtod(form.c_str() + letter + 1, nullptr) : 0;
  const double decimals = point < letter ? static_cast<double>(letter - point - 1) : 0;
  return 0.5 * std::pow(10.0, exponent - decimals) * (1 + 0x1p-48);
}

}  // namespace miniapp::arrays
