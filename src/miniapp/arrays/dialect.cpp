#include "miniapp/arrays/dialect.hpp"

#include <optional>

#include "miniapp/arrays/number.hpp"
#include "miniapp/model/names.hpp"

namespace miniapp::arrays {
namespace {

using Fields = std::vector<std::string_view>;

// In order of preference, where a table reads equally well in several.
constexpr Dialect dialects[] = {{'\t', '.'}, {' ', '.'},  {',', '.'}, {';', '.'},
                                {';', ','},  {'\t', ','}, {' ', ','}, {',', ','}};

bool allows(DecimalMark decimal, Dialect dialect) {
  return decimal == DecimalMark::detect ||
         (decimal == DecimalMark::comma) == (dialect.decimal_mark == ',');
}

/// How many of the line's fields are numbers, or zero if one is a word. Holes do not count.
std::size_t numbers_in(const Lines& lines, Dialect dialect, Fields& fields) {
  // Commas can be both separator and decimal mark only inside quotes.
  if (dialect.separator == dialect.decimal_mark && lines.line().find('"') == std::string_view::npos)
    return 0;
  lines.split(dialect.separator, fields);
  std::size_t numbers = 0;
  for (const std::string_view field : fields) {
    if (field.empty()) continue;
    if (!parse_number(field, dialect.decimal_mark)) return 0;
    ++numbers;
  }
  return numbers;
}

bool is_empty_row(std::string_view line) {
  return line.find_first_not_of(",;\" \t\r") == std::string_view::npos;
}

bool all_digits(std::string_view text) {
  return text.find_first_not_of("0123456789") == std::string_view::npos;
}

/// Such as 1,234 or -12,500.
bool could_be_thousands(std::string_view field) {
  if (field.starts_with('-')) field.remove_prefix(1);
  const std::size_t comma = field.find(',');
  return comma >= 1 && comma <= 3 && field.size() == comma + 4 && field[0] != '0' &&
         all_digits(field.substr(comma + 1));
}

/// How far a dialect reads a table, judged on its first rows.
struct Reading {
  Dialect dialect;
  Index rows = 0;
  std::size_t columns = 0;
  bool is_whole = false;  // No row had a word, or another number of values.
};

Reading try_dialect(Lines lines, Dialect dialect) {
  constexpr std::size_t sample_bytes = 1 << 20;
  const std::size_t bytes_at_start = lines.bytes_left();
  Fields fields;
  Reading reading{dialect, 0, numbers_in(lines, dialect, fields)};
  if (reading.columns == 0) return reading;
  for (reading.rows = 1; lines.next() && bytes_at_start - lines.bytes_left() < sample_bytes;) {
    if (is_empty_row(lines.line())) continue;
    if (numbers_in(lines, dialect, fields) != reading.columns) return reading;
    ++reading.rows;
  }
  reading.is_whole = true;
  return reading;
}

[[noreturn]] void refuse_ambiguous(const Lines& lines, std::string_view value,
                                   const std::string& other_meaning) {
  lines.fail(value.data(),
             in_quotes(value) + " may have a decimal comma, or " + other_meaning +
                 ". Say which beside `file`, with `decimal: comma` or `decimal: point`");
}

/// Refuses decimal commas if every one of them could as well mark thousands.
void require_true_decimals(Lines lines, Dialect dialect) {
  std::optional<std::pair<Lines, std::string_view>> example;
  Fields fields;
  do {
    lines.split(dialect.separator, fields);
    for (const std::string_view field : fields) {
      if (field.find(',') == std::string_view::npos) continue;
      if (!could_be_thousands(field)) return;
      if (!example) example = {lines, field};
    }
  } while (lines.next());
  if (example) {
    example->first.fail(example->second.data(),
                        in_quotes(example->second) +
                            " may have a decimal comma, or a thousands separator. Give `decimal: "
                            "comma` beside `file`, or remove the separators");
  }
}

/// Rows such as 1,5 are two integers or one decimal. Only a header can tell.
Dialect settle_commas(const Lines& first, const std::optional<Lines>& header) {
  if (header && header->line().find(',') != std::string_view::npos) return {',', '.'};
  refuse_ambiguous(first, trimmed(first.line()), "be two columns");
}

Dialect choose_dialect(const Lines& first, const std::optional<Lines>& header,
                       DecimalMark decimal) {
  std::vector<Reading> readings;
  for (const Dialect dialect : dialects) {
    if (allows(decimal, dialect)) readings.push_back(try_dialect(first, dialect));
  }
  const Reading best =
      *std::max_element(readings.begin(), readings.end(),
                        [](const Reading& a, const Reading& b) { return a.rows < b.rows; });
  if (decimal != DecimalMark::detect) return best.dialect;
  const auto as_one_decimal = [](const Reading& r) {
    return r.is_whole && r.dialect.decimal_mark == ',' && r.columns == 1;
  };
  if (best.dialect.separator == ',' && best.columns == 2 &&
      std::any_of(readings.begin(), readings.end(), as_one_decimal)) {
    return settle_commas(first, header);
  }
  if (best.dialect.decimal_mark == ',') {
    // One column with and without commas could also be two columns with values missing.
    if (best.columns == 1 && header && header->line().find(',') != std::string_view::npos)
      return {',', '.'};
    require_true_decimals(first, best.dialect);
  }
  return best.dialect;
}

bool looks_like_a_value(std::string_view field) {
  const std::string word = lower_case(field);
  for (const std::string_view missing :
       {"na", "n/a", "#n/a", "null", "none", "missing", "?", "-"}) {
    if (word == missing) return true;
  }
  const std::size_t start = word.find_first_not_of("+-.$([");
  return word.starts_with('#') || word.starts_with("**") ||
         (start != std::string::npos && all_digits(word.substr(start, 1)));
}

/// The line above the data is a title or a header, unless it is shaped like a row and half its
/// fields look like values. Skipping that would drop them.
void require_not_a_row(const Lines& above, Dialect dialect, std::size_t columns) {
  Fields fields;
  above.split(dialect.separator, fields);
  std::erase(fields, std::string_view());
  const auto values =
      static_cast<std::size_t>(std::count_if(fields.begin(), fields.end(), looks_like_a_value));
  const bool has_row_shape = fields.size() == columns || (values >= columns && columns > 1);
  const bool is_phrase = std::any_of(fields.begin(), fields.end(), [](auto field) {
    return std::count(field.begin(), field.end(), ' ') > 1;
  });
  if (!has_row_shape || 2 * values < fields.size() || is_phrase) return;
  for (const std::string_view field : fields) {
    if (parse_number(field, dialect.decimal_mark)) continue;
    above.fail(field.data(),
               in_quotes(field) +
                   " is not a number. If this line is a title or a header, start it with #");
  }
}

}  // namespace

TableStart find_table(std::string_view text, DecimalMark decimal) {
  Lines lines(text);
  std::optional<Lines> header;
  Fields fields;
  const auto is_row = [&](Dialect dialect) {
    return allows(decimal, dialect) && numbers_in(lines, dialect, fields) > 0;
  };
  for (; lines.next(); header = is_empty_row(lines.line()) ? header : lines) {
    if (std::none_of(std::begin(dialects), std::end(dialects), is_row)) continue;
    const Dialect dialect = choose_dialect(lines, header, decimal);
    const std::size_t columns = numbers_in(lines, dialect, fields);
    if (header) require_not_a_row(*header, dialect, columns);
    return {lines, dialect};
  }
  if (!header) throw InputError("the file has no numbers");
  // No line is all numbers. The last one is most likely meant as data, so its first word is shown.
  const std::string_view last = header->line();
  const std::size_t separator = last.find_first_of(";\t") != std::string_view::npos
                                    ? last.find_first_of(";\t")
                                    : last.find(',');
  header->split(separator == std::string_view::npos ? ' ' : last[separator], fields);
  const auto word = std::find_if(fields.begin(), fields.end(),
                                 [](auto field) { return !field.empty() && !parse_number(field); });
  const std::string_view shown = word != fields.end() ? *word : trimmed(last);
  header->fail(shown.data(),
               in_quotes(shown) + " is not a number, and no line holds numbers alone");
}

}  // namespace miniapp::arrays
