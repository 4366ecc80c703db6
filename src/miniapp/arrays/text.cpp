// A table of numbers as delimited text.

#include <utility>

#include <fmt/format.h>

#include "miniapp/arrays/dialect.hpp"
#include "miniapp/arrays/number.hpp"
#include "miniapp/arrays/storage.hpp"
#include "miniapp/model/names.hpp"

namespace miniapp::arrays {

std::shared_ptr<Array> parse_text(std::string_view text, const Request& request) {
  auto [lines, dialect] = find_table(text, request.decimal);
  const Index first_line = lines.number();
  std::vector<double> values;
  std::vector<double> half_units;
  std::vector<std::string_view> fields;
  std::size_t columns = 0;
  Index rows = 0;
  Index gaps = 0;
  Index last_line = first_line - 1;
  do {
    lines.split(dialect.separator, fields);
    // A separator may end each row, and a spreadsheet writes an empty row as separators alone.
    const char* const row_end = lines.line().data() + lines.line().size();
    while (!fields.empty() && fields.back().empty()) fields.pop_back();
    if (fields.empty()) continue;
    if (rows++ == 0) {
      columns = fields.size();
      values.reserve(columns * (text.size() / (lines.line().size() + 1) * 9 / 8 + 1));
    }
    for (const std::string_view field : fields) {
      const std::optional<double> value = parse_number(field, dialect.decimal_mark);
      if (!value)
        lines.fail(field.data(),
                   field.empty() ? "a value is missing"
                                 : in_quotes(field) + " is not a number that a double can hold");
      values.push_back(*value);
      if (request.is_judged) half_units.push_back(half_unit_of(field));
    }
    if (fields.size() != columns) {
      lines.fail(fields.size() > columns ? fields[columns].data() : row_end,
                 fmt::format("this row has {} values, and line {} has {}", fields.size(),
                             first_line, columns));
    }
    gaps += lines.number() - std::exchange(last_line, lines.number()) - 1;
  } while (lines.next());

  const Shape shape{rows, static_cast<Index>(columns)};
  auto array = array_of(shape, std::move(values));
  if (request.is_judged) array->half_units = array_of(shape, std::move(half_units));
  if (first_line > 1)
    array->notes.push_back("skipped " + counted(first_line - 1, "line") + " above the data");
  if (gaps > 0)
    array->notes.push_back("skipped " + counted(gaps, "empty or comment line") + " among the data");
  return array;
}

}  // namespace miniapp::arrays
