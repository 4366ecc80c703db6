#include "miniapp/arrays/table_start.hpp"

#include <numeric>
#include <optional>

#include <fmt/format.h>

#include "miniapp/arrays/number.hpp"
#include "miniapp/arrays/table_header.hpp"
#include "miniapp/model/names.hpp"

namespace miniapp::arrays {
namespace {

using Columns = std::vector<std::size_t>;

TableStart table_at(const Lines& row, const Lines* above, char separator,
                    const ChosenColumns& chosen) {
  const Fields fields = row.split(separator);
  const Fields header = above != nullptr ? above->split(separator) : Fields{};
  TableStart table{row, separator, width_of(fields), chosen.numbers};
  std::size_t index_columns = 0;
  if (header.size() == fields.size() && above != nullptr) {
    if (width_of(header) >= table.width) {
      table.width = width_of(header);
      table.has_header = above->line().find(", ") == nowhere;
      index_columns = unnamed_columns(header);
    }
  } else if (above != nullptr && has_quoted_index(*above, row, separator)) {
    index_columns = 1;
    table.width = fields.size();
    for (std::size_t& column : table.kept) column += chosen.header ? 1 : 0;
  } else if (chosen.header && (table.width > header.size() || separator == ' ')) {
    row.fail(row.line().data(),
             fmt::format("this row has {}, and the header names {}. Give `separator` or `decimal` "
                         "beside `file`, or `columns` as numbers",
                         counted(std::ssize(fields), "field"), header.size()));
  }
  if (table.kept.empty()) {
    table.index_columns = index_columns;
    table.kept.resize(table.width - index_columns);
    std::iota(table.kept.begin(), table.kept.end(), index_columns);
  }
  return table;
}

/// Whether the fields that would be kept are all numbers, or holes among numbers.
bool starts_here(const TableStart& table) {
  const Fields fields = table.lines.split(table.separator);
  if (fields.size() <= 1 && table.separator != ' ' && table.separator != '\n') return false;
  // Below an index's header, a row's first field may be any word.
  if (table.index_columns > 0)
    return width_of(fields) < table.width || !is_header(table.lines, table.separator);
  // Tabs that start every line are indentation, and no hole.
  if (table.separator == '\t' && fields[0].empty() && table.lines.rest().starts_with('\t'))
    return false;
  bool has_number = false;
  for (const std::size_t i : table.kept) {
    if (i >= fields.size() || (!fields[i].empty() && !is_number(fields[i]))) return false;
    if (table.separator == ',' && fields[i].find(' ') != nowhere) return false;
    has_number |= !fields[i].empty();
  }
  return has_number;
}

bool has_fraction(std::string_view field) {
  return is_number(field) && field.find_first_of(".,") < field.size() - 1;
}

/// Whether a line between the header and the table could be a damaged row.
bool could_be_row(const Lines& line, const TableStart& table) {
  const Fields fields = line.split(table.separator);
  const bool is_as_wide = width_of(fields) == table.width;
  const auto numbers = std::count_if(fields.begin(), fields.end(), is_number);
  const bool holds_a_row = table.width > 1 && numbers >= static_cast<Index>(table.width);
  if (numbers > 0 && (is_as_wide || holds_a_row || table.separator != ' ')) return true;
  // Above one column, "about 1.5" may be a value, and "Run 7" or "mean = 1.5" is a title.
  if (table.width == 1 && numbers > 0 && fields.size() <= 3 &&
      line.line().find_first_of("=:") == nowhere &&
      (line.number() > 1 || std::any_of(fields.begin(), fields.end(), has_fraction)))
    return true;
  // A title may start with a digit, as "2024 results" does.
  const bool has_words = std::count_if(line.line().begin(), line.line().end(), is_letter) > 5;
  return width_of(fields) == 0 ||
         (table.kept[0] < fields.size() && is_value(fields[table.kept[0]]) &&
          (is_as_wide || !has_words || table.width == 1));
}

[[noreturn]] void refuse_line(const Lines& line, char separator, Columns kept) {
  const Fields fields = line.split(separator);
  if (fields.size() == 2 && fields[1] == "*")
    line.fail(fields[0].data(),
              "MATLAB shows this as a factor of the values below; write them with `writematrix`");
  const std::string advice = advice_for(line, true, kept.empty() && fields.size() > 1);
  if (kept.empty()) {
    kept.resize(fields.size());
    std::iota(kept.begin(), kept.end(), 0);
  }
  for (const std::size_t i : kept) {
    if (i >= fields.size() || !is_number(fields[i])) refuse_field(line, fields, i, advice);
  }
  line.fail(line.line().data(), "this line is not separated as the table is" + advice);
}

}  // namespace

std::string advice_for(const Lines& line, bool may_be_title, bool may_have_labels) {
  return (may_be_title ? fmt::format(". If this line is not data, give `skip: {}` beside `file`",
                                     line.number())
                       : "") +
         (may_have_labels ? ". If some columns are not data, give `columns`" : "");
}

void refuse_field(const Lines& row, const Fields& fields, std::size_t field,
                  const std::string& advice) {
  if (field >= fields.size()) {
    row.fail(row.line().data() + row.line().size(),
             fmt::format("this row has no column {}, counting from 0{}", field, advice));
  }
  const std::string_view text = fields[field];
  row.fail(text.data(),
           (text.empty() ? "a value is missing"
                         : in_quotes(text) + " is not a number that a double can hold") +
               advice);
}

TableStart find_table(std::string_view text, const Request& request) {
  const TableOptions& options = request.table;
  // Commas can be both separator and decimal mark only with quotes.
  std::string separators =
      request.decimal == DecimalMark::comma && text.find('"') == nowhere ? ";|\t " : ";|\t, ";
  if (options.separator) separators = {*options.separator};
  const ChosenColumns chosen = choose_columns(text, options.columns, separators);
  if (!options.columns.empty()) separators = {chosen.separator};
  const Index skip =
      std::max(options.skip.value_or(0), chosen.header ? chosen.header->number() : 0);

  std::optional<Lines> above;
  std::vector<Lines> suspects;  // lines with values in them, since the last header
  const auto require_titles = [&](const TableStart& table) {
    for (const Lines& suspect : suspects) {
      if (could_be_row(suspect, table)) refuse_line(suspect, table.separator, chosen.numbers);
    }
  };
  Index titles = 0;
  for (Lines lines(text); titles < most_titles && lines.next_row(); above = lines) {
    if (lines.number() <= skip) continue;
    if (chosen.header) return table_at(lines, &*chosen.header, chosen.separator, chosen);
    const char separator = lines.first_separator(separators);
    const bool has_names = is_header(lines, separator);
    for (const char tried : has_names ? std::string{separator} : separators) {
      TableStart table = table_at(lines, above ? &*above : nullptr, tried, chosen);
      if ((has_names && table.index_columns == 0) || !starts_here(table)) continue;
      require_titles(table);
      if (!options.skip && table.index_columns == 0)
        require_no_labels_as_numbers(above ? &*above : nullptr, lines, tried,
                                     !options.columns.empty());
      return table;
    }
    const Fields fields = lines.split(separator);
    // No header excuses a line that starts as a row does. One like "100 Observations" is a title.
    const bool starts_as_row =
        separator == ' ' ? has_fraction(fields.at(0)) : is_number(fields.at(0));
    // Where rows may hold words, only the first line of their width can be the header.
    const bool follows_header = !options.columns.empty() && above && above->number() > skip &&
                                separator != ' ' && fields.size() > 1 &&
                                width_of(above->split(separator)) == fields.size();
    if (starts_as_row || follows_header) {
      require_titles({lines, separator, width_of(fields), {0}});
      refuse_line(lines, separator, chosen.numbers);
    }
    suspects.push_back(lines);
    if (has_names) suspects.clear();
    ++titles;
  }
  if (!suspects.empty())
    refuse_line(suspects[0], suspects[0].first_separator(separators), chosen.numbers);
  throw InputError(
      titles < most_titles
          ? "the file has no numbers"
          : fmt::format("its first {} lines have no numbers; give `skip` beside `file`", titles));
}

}  // namespace miniapp::arrays
