#include "miniapp/arrays/table_header.hpp"

#include <fmt/format.h>

#include "miniapp/arrays/number.hpp"
#include "miniapp/model/names.hpp"

namespace miniapp::arrays {
namespace {

/// Case matters only if that tells two columns apart.
std::optional<std::size_t> find_column(const std::string& name, const Lines& header,
                                       const Fields& fields) {
  for (const bool exactly : {true, false}) {
    const auto matches = [&](std::string_view field) {
      return exactly ? field == name : lower_case(field) == lower_case(name);
    };
    const auto first = std::find_if(fields.begin(), fields.end(), matches);
    if (first == fields.end()) continue;
    if (const auto again = std::find_if(first + 1, fields.end(), matches); again != fields.end())
      header.fail(again->data(),
                  "two columns are named " + in_quotes(name) + "; give `columns` as numbers");
    return static_cast<std::size_t>(first - fields.begin());
  }
  return std::nullopt;
}

/// Nothing unless the header has every name.
std::optional<std::vector<std::size_t>> numbers_of(const std::vector<Column>& columns,
                                                   const Lines& header, const Fields& fields) {
  std::vector<std::size_t> numbers;
  for (const Column& column : columns) {
    const auto* const name = std::get_if<std::string>(&column);
    const std::optional<std::size_t> number =
        name != nullptr ? find_column(*name, header, fields)
                        : static_cast<std::size_t>(std::get<Index>(column));
    if (!number) return std::nullopt;
    numbers.push_back(*number);
  }
  return numbers;
}

/// A title may hold the names too, so the header is the last such line before any numbers.
std::optional<ChosenColumns> find_header(std::string_view text, const std::vector<Column>& columns,
                                         char separator) {
  std::optional<ChosenColumns> chosen;
  for (Lines lines(text); lines.step() && lines.number() <= most_titles;) {
    Lines line = lines;
    line.uncomment();
    const Fields fields = line.split(separator);
    if (chosen && std::any_of(fields.begin(), fields.end(), is_number)) break;
    if (const auto numbers = numbers_of(columns, lines, fields))
      chosen = {*numbers, line, separator};
  }
  return chosen;
}

/// Other columns may hold anything, so a title could pass for a row. The last line cannot be one.
char separator_of_last_row(std::string_view text, std::string_view separators) {
  Lines last(text);
  for (Lines lines = last; lines.next_row();) last = lines;
  for (const char separator : separators) {
    const Fields fields = last.split(separator);
    const auto is_plain = [](std::string_view f) {
      return parse_number(f) || parse_number(f, ',');
    };
    if (fields.size() > 1 && std::all_of(fields.begin(), fields.end(), is_plain)) return separator;
  }
  return last.first_separator(separators);
}

/// pandas calls columns 0, 1, 2 and so on, if they have no names.
bool counts_from_zero(const Fields& fields, std::size_t first) {
  for (std::size_t i = first; i < width_of(fields); ++i) {
    if (fields[i] != std::to_string(i - first)) return false;
  }
  return true;
}

/// R quotes words, and leaves numbers bare.
bool starts_with_label(const Lines& row, const Fields& fields) {
  return row.line().starts_with('"') &&
         std::any_of(fields.begin() + 1, fields.end(),
                     [](auto field) { return field.data()[-1] != '"'; });
}

}  // namespace

ChosenColumns choose_columns(std::string_view text, const std::vector<Column>& columns,
                             std::string_view separators) {
  if (columns.empty()) return {};
  const char likeliest = separator_of_last_row(text, separators);
  if (const auto numbers = numbers_of(columns, Lines(text), {})) return {*numbers, {}, likeliest};
  for (const char separator : likeliest + std::string(separators)) {
    if (const auto chosen = find_header(text, columns, separator)) return *chosen;
  }
  Lines first(text);
  first.next_row();
  std::vector<std::string> names;
  for (const Column& column : columns) {
    if (const auto* name = std::get_if<std::string>(&column)) names.push_back(in_quotes(*name));
  }
  throw InputError("the table has no header that names " + listed(names) + "; its first line is " +
                   in_quotes(first.line()));
}

std::size_t unnamed_columns(const Fields& header) {
  const auto end = header.begin() + static_cast<std::ptrdiff_t>(width_of(header));
  const auto first = std::find_if(header.begin(), end, [](std::string_view name) {
    return !name.empty() && !name.starts_with("Unnamed: ");
  });
  const bool rest_is_named = first != end && std::count(first, end, "") == 0;
  return rest_is_named ? static_cast<std::size_t>(first - header.begin()) : 0;
}

bool is_header(const Lines& line, char separator) {
  const Fields fields = line.split(separator);
  if (std::none_of(fields.begin(), fields.end(), is_value)) return width_of(fields) > 0;
  const std::size_t unnamed = unnamed_columns(fields);
  Lines below = line;
  return unnamed > 0 && counts_from_zero(fields, unnamed) && below.next_row() &&
         !below.split(separator).at(0).empty();
}

bool has_quoted_index(const Lines& header, const Lines& row, char separator) {
  const Fields fields = row.split(separator);
  return header.line().starts_with('"') && header.split(separator).size() + 1 == fields.size() &&
         starts_with_label(row, fields);
}

void require_no_labels_as_numbers(const Lines* header, const Lines& row, char separator,
                                  bool has_chosen_columns) {
  Lines second = row;
  const Fields fields = row.split(separator);
  if (width_of(fields) < 2 || !second.next_row()) return;
  const std::size_t names = header != nullptr ? width_of(header->split(separator)) : 0;
  if (separator != ' ' && names != fields.size() && counts_from_zero(fields, 0)) {
    row.fail(
        row.line().data(),
        fmt::format("{} may be data, or pandas's header for columns with no names. Give `skip: "
                    "{}` beside `file` to read it, or `skip: {}` to leave it out",
                    in_quotes(row.line()), row.number() - 1, row.number()));
  }
  const std::string_view below = second.split(separator).at(0);
  const bool counts = (fields[0] == "0" && below == "1") || (fields[0] == "1" && below == "2");
  const bool lacks_a_name = names + 1 == fields.size() && header->number() + 1 == row.number() &&
                            header->split(separator).size() == names;
  if (counts && !has_chosen_columns &&
      (lacks_a_name || (names == 0 && starts_with_label(row, fields)))) {
    row.fail(fields[0].data(),
             fmt::format("the first column counts the rows and has no name, so it may be an index. "
                         "Give `columns` beside `file` to leave it out, or `skip: {}` to read it",
                         row.number() - 1));
  }
}

}  // namespace miniapp::arrays
