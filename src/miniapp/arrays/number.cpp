#include "miniapp/arrays/number.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "miniapp/model/names.hpp"

namespace miniapp::arrays {
namespace {

/// No double needs more characters, even with every digit of a subnormal.
constexpr std::size_t longest = 2000;

/// In ASCII and lower case, with a point for the decimal mark and a comma for the other mark.
std::string plainly_spelt(std::string_view text, char decimal_mark) {
  // The minus sign; the no-break, thin and narrow spaces; the apostrophe; the byte-order mark.
  constexpr std::pair<std::string_view, std::string_view> typography[] = {
      {"\u2212", "-"}, {"\u00a0", " "}, {"\u2009", " "},
      {"\u202f", " "}, {"\u2019", "'"}, {"\ufeff", ""}};
  std::string form = lower_case(text);
  if (std::any_of(form.begin(), form.end(), [](unsigned char c) { return c > 127; })) {
    for (const auto& [fancy, plain] : typography) {
      for (std::size_t at = 0; (at = form.find(fancy, at)) != nowhere;)
        form.replace(at, fancy.size(), plain);
    }
    form.erase(form.find_last_not_of(' ') + 1);
    form.erase(0, form.find_first_not_of(' '));
  }
  if (decimal_mark == ',') {
    for (char& c : form) c = c == ',' ? '.' : c == '.' ? ',' : c;
  }
  return form;
}

/// Joins 1,234,567 or 1 234 567. Groups of any other length stay apart, and so are no number.
void join_thousands(std::string& form) {
  const std::size_t start = form.starts_with('-') || form.starts_with('+') ? 1 : 0;
  const auto end_of_digits = [&](std::size_t from) {
    while (from < form.size() && is_digit(form[from])) ++from;
    return from;
  };
  std::size_t at = end_of_digits(start);
  const char gap = form[at];
  if (at == start || at > start + 3 || form[start] == '0') return;
  if (gap != ',' && gap != ' ' && gap != '\'') return;
  for (; form[at] == gap && end_of_digits(at + 1) == at + 4; at += 3) form.erase(at, 1);
}

void mend_dialects(std::string& form) {
  if (const std::size_t hash = form.find("1.#"); hash <= 1) {
    const std::string_view word = std::string_view(form).substr(hash + 3);
    const bool is_nan =
        word.starts_with("ind") || word.starts_with("qnan") || word.starts_with("snan");
    if (is_nan || word.starts_with("inf")) form.replace(hash, nowhere, is_nan ? "nan" : "inf");
  }
  if (std::any_of(form.begin(), form.end(), [](char c) { return c == 'x' || c == 'n'; })) return;
  std::replace_if(
      form.begin(), form.end(), [](char c) { return c == 'd' || c == 'q'; }, 'e');
  // Fortran drops the letter from an exponent of three digits: 1.5-100.
  const std::size_t sign = form.size() - 4;
  if (form.size() > 4 && (form[sign] == '+' || form[sign] == '-') && is_digit(form[sign - 1]) &&
      form.find('.') < sign) {
    form.insert(sign, "e");
  }
}

std::optional<double> parse_c_form(const std::string& form) {
  if (const std::optional<double> plain = parse_plain<double>(form)) return plain;
  if (form.empty() || form[0] <= ' ') return std::nullopt;
  char* stop = nullptr;
  const double value = std::strtod(form.c_str(), &stop);
  const bool overflowed = std::isinf(value) && form.find("inf") == nowhere;
  if (stop != form.data() + form.size() || overflowed) return std::nullopt;
  return value;
}

}  // namespace

std::string in_c_form(std::string_view text, char decimal_mark) {
  std::string form = plainly_spelt(text, decimal_mark);
  join_thousands(form);
  mend_dialects(form);
  return form;
}

std::optional<double> parse_number(std::string_view text, char decimal_mark) {
  if (decimal_mark == '.') {
    if (const std::optional<double> plain = parse_plain<double>(text)) return plain;
  }
  if (text.size() > longest) return std::nullopt;
  std::string form = plainly_spelt(text, decimal_mark);
  mend_dialects(form);
  return parse_c_form(form);
}

std::optional<double> parse_grouped(std::string_view text, char decimal_mark) {
  if (const std::optional<double> ungrouped = parse_number(text, decimal_mark)) return ungrouped;
  return text.size() > longest ? std::nullopt : parse_c_form(in_c_form(text, decimal_mark));
}

bool is_number(std::string_view text) {
  return parse_grouped(text, '.') || parse_grouped(text, ',');
}

bool is_value(std::string_view text) {
  constexpr std::string_view missing[] = {"na", "n/a", "<na>", "null", "none",   "missing",
                                          "?",  "-",   "--",   ".",    "\u2013", "\u2014"};
  const bool is_full_width_digit = text >= "\uff10" && text < "\uff1a";
  const auto* const digit = std::find_if(text.begin(), text.end(), is_digit);
  return (digit != text.end() && std::none_of(text.begin(), digit, is_letter)) || is_number(text) ||
         is_full_width_digit ||
         std::count(std::begin(missing), std::end(missing), lower_case(text)) > 0 ||
         (text.size() > 1 && text[0] == '#') ||
         (text.size() > 1 && text.find_first_not_of('*') == nowhere);  // Fortran's overflow
}

Digits digits_of(std::string_view c_form) {
  if (c_form.empty() || c_form.find_first_of("xn") != nowhere) return {};
  constexpr long beyond_doubles = 5000;
  const std::string_view mantissa = c_form.substr(0, c_form.find('e'));
  const bool has_exponent = mantissa.size() < c_form.size();
  const long exponent =
      has_exponent
          ? std::strtol(std::string(c_form.substr(mantissa.size() + 1)).c_str(), nullptr, 10)
          : 0;
  const auto digits_from = [&](std::size_t start) {
    const std::string_view tail = mantissa.substr(std::min(start, mantissa.size()));
    return std::min<long>(std::count_if(tail.begin(), tail.end(), is_digit), beyond_doubles);
  };
  return {static_cast<std::int16_t>(std::clamp(exponent, -beyond_doubles, beyond_doubles) -
                                    digits_from(mantissa.find('.'))),
          static_cast<std::int16_t>(digits_from(mantissa.find_first_of("123456789"))), true,
          has_exponent};
}

double half_unit_at(int place) { return 0.5 * std::pow(10.0, place) * (1 + 0x1p-48); }

}  // namespace miniapp::arrays
