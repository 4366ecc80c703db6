// A table of numbers as delimited text.

#include <utility>

#include <fmt/format.h>

#include "miniapp/arrays/number.hpp"
#include "miniapp/arrays/printed_digits.hpp"
#include "miniapp/arrays/storage.hpp"
#include "miniapp/arrays/table_start.hpp"
#include "miniapp/model/names.hpp"

namespace miniapp::arrays {
namespace {

[[noreturn]] void refuse_mark(const Lines& row, std::string_view field) {
  row.fail(field.data(), in_quotes(field) +
                             " may have a decimal mark, or a thousands separator. Give `decimal: "
                             "comma` or `decimal: point` beside `file`");
}

/// The mark of the first number that has only one reading.
char find_decimal_mark(const TableStart& table, DecimalMark given) {
  if (given != DecimalMark::detect) return given == DecimalMark::comma ? ',' : '.';
  const char sign_of_commas = table.separator == ',' ? '"' : ',';
  Lines row = table.lines;
  if (table.separator != ';' && row.line().find(sign_of_commas) == nowhere &&
      row.rest().find(sign_of_commas) == nowhere)
    return '.';
  std::optional<std::pair<Lines, std::string_view>> unclear;
  Fields fields;
  do {
    row.split(table.separator, fields);
    for (const std::size_t i : table.kept) {
      if (i >= fields.size() || fields[i].find_first_of(".,") == nowhere) continue;
      const bool with_point = parse_grouped(fields[i], '.').has_value();
      if (with_point != parse_grouped(fields[i], ',').has_value()) return with_point ? '.' : ',';
      // Semicolons are how spreadsheets export where 1.234 is a thousand.
      if (with_point && !unclear && (table.separator == ';' || fields[i].find(',') != nowhere))
        unclear = {row, fields[i]};
    }
  } while (row.next_row());
  if (unclear) refuse_mark(unclear->first, unclear->second);
  return '.';
}

/// Refuses rows that could all be one number each, as 1,5 and 1 234.5 could, and also be several.
void require_one_width(const TableStart& table, char mark, const Request& request) {
  const bool has_bare_commas = mark == ',' && request.decimal == DecimalMark::detect;
  const bool header_decides = table.has_header && table.width > 1 && mark == '.';
  if (request.table.separator || header_decides || (table.width == 1 && !has_bare_commas) ||
      (table.separator != ',' && table.separator != ' ') ||
      (!request.table.columns.empty() && table.kept != std::vector<std::size_t>{0}))
    return;
  std::optional<Lines> example;
  Lines row = table.lines;
  do {
    const std::string_view text = trimmed(row.line());
    if (!(request.decimal != DecimalMark::comma && parse_grouped(text, '.')) &&
        !(request.decimal != DecimalMark::point && parse_grouped(text, ',')))
      return;
    if (!example && text.find_first_of(", ") != nowhere) example = row;
  } while (row.next_row());
  if (!example) return;
  const std::string_view text = trimmed(example->line());
  const bool has_space = text.find(' ') != nowhere;
  example->fail(
      text.data(),
      fmt::format("{} may be one number, or several columns. Give `{}` beside `file` for "
                  "one number, or `separator: {}` for columns",
                  in_quotes(text),
                  has_space || parse_grouped(text, '.') ? "separator: none" : "decimal: comma",
                  has_space ? "space" : "comma"));
}

/// How many fields there are up to the last number.
std::size_t numeric_width(const Fields& fields) {
  return static_cast<std::size_t>(fields.rend() -
                                  std::find_if(fields.rbegin(), fields.rend(), is_number));
}

class Reader {
 public:
  Reader(std::string_view text, const Request& request)
      : request_(request),
        table_(find_table(text, request)),
        row_(table_.lines),
        mark_(find_decimal_mark(table_, request.decimal)),
        digits_(request.is_judged) {
    require_one_width(table_, mark_, request);
    if (!request.table.columns.empty()) first_row_ = row_.split(table_.separator);
    // A value takes at least two bytes, however short the first row is.
    values_.reserve(
        std::min(table_.kept.size() * (text.size() / (row_.line().size() + 1) * 9 / 8 + 1),
                 text.size() / 2 + 1));
  }

  std::shared_ptr<Array> read() {
    Index rows = 0;
    Lines last = row_;
    do {
      read_row();
      ++rows;
      last = row_;
    } while (row_.next_row());

    if (rows > 1 && table_.kept.size() < table_.width) require_no_total(last);

    const Shape shape{rows, std::ssize(table_.kept)};
    auto array = array_of(shape, std::move(values_));
    if (request_.is_judged) array->half_units = array_of(shape, digits_.half_units());
    const Index above = table_.lines.number() - 1;
    if (above > 0) array->notes.push_back("skipped " + counted(above, "line") + " above the data");
    if (const Index gaps = last.number() - above - rows; gaps > 0)
      array->notes.push_back("skipped " + counted(gaps, "empty or comment line") +
                             " among the data");
    if (table_.index_columns > 0)
      array->notes.push_back("left out " +
                             counted(static_cast<Index>(table_.index_columns), "unnamed column") +
                             ", as an index");
    digits_.note_rounding(*array);
    return array;
  }

 private:
  void read_row() {
    row_.split(table_.separator, fields_);
    // Hand-typed tables mix tabs and spaces.
    if (table_.separator == '\t' && table_.kept.size() == table_.width &&
        fields_.size() < table_.width && std::count(fields_.begin(), fields_.end(), "") == 0)
      row_.split(' ', fields_);
    for (const std::size_t i : table_.kept) {
      if (i >= fields_.size()) break;
      const std::optional<double> plain = parse_number(fields_[i], mark_);
      values_.push_back(plain ? *plain : read_grouped(i));
      digits_.add(fields_[i], values_.back(), mark_);
    }
    require_width();
    for (std::size_t i = 0; i < table_.index_columns; ++i) {
      if (fields_[i].find_first_of(".,") == nowhere || !is_number(fields_[i])) continue;
      row_.fail(fields_[i].data(), "this column has no name, like an index, but " +
                                       in_quotes(fields_[i]) +
                                       " looks like data. Give `columns` beside `file`");
    }
  }

  [[nodiscard]] double read_grouped(std::size_t i) const {
    const std::string_view field = fields_[i];
    const char other_mark = mark_ == '.' ? ',' : '.';
    const std::optional<double> value = parse_grouped(field, mark_);
    const bool fits_other_mark = parse_number(field, other_mark).has_value();
    if (!value && fits_other_mark) {
      row_.fail(field.data(),
                fmt::format("{} has a decimal {}, and the table has decimal {}s", in_quotes(field),
                            mark_ == '.' ? "comma" : "point", mark_ == '.' ? "point" : "comma"));
    }
    if (!value) refuse_field(row_, fields_, i, advice());
    if (fits_other_mark && request_.decimal == DecimalMark::detect) refuse_mark(row_, field);
    return *value;
  }

  [[nodiscard]] std::string advice() const {
    return advice_for(row_, row_.number() == table_.lines.number(),
                      table_.kept.size() > 1 && request_.table.columns.empty());
  }

  /// Where rows have labels, a spreadsheet's last row may repeat the others as their total.
  void require_no_total(const Lines& last) const {
    constexpr std::string_view totals[] = {"total", "total:", "totals", "grand total", "sum"};
    const Fields fields = last.split(table_.separator);
    for (const std::string_view label : fields) {
      if (std::ranges::count(totals, lower_case(label)) == 0) continue;
      last.fail(label.data(), in_quotes(label) +
                                  " may label a total of the rows above. Start the line with #, or "
                                  "if it is data change the label");
    }
  }

  /// A row of another width has lost or gained a separator, so its columns may have moved.
  void require_width() const {
    if (!request_.table.columns.empty()) {
      const std::size_t last = *std::max_element(table_.kept.begin(), table_.kept.end());
      if (last >= fields_.size()) refuse_field(row_, fields_, last, advice());
      // Remarks may follow the numbers.
      if (fields_.size() == first_row_.size() ||
          numeric_width(fields_) == numeric_width(first_row_))
        return;
    }
    const std::size_t width = width_of(fields_);
    if (width == table_.width) return;
    row_.fail(width > table_.width ? fields_[table_.width].data()
                                   : row_.line().data() + row_.line().size(),
              fmt::format("this row has {}, and line {} has {}{}",
                          counted(static_cast<Index>(width), "value"), table_.lines.number(),
                          table_.width,
                          table_.width == 1 && is_number(trimmed(row_.line()))
                              ? ". If it is one number, give `separator: none` beside `file`"
                              : ""));
  }

  const Request& request_;
  TableStart table_;
  Lines row_;
  char mark_;
  PrintedDigits digits_;
  Fields first_row_;
  Fields fields_;
  std::vector<double> values_;
};

}  // namespace

std::shared_ptr<Array> parse_table(std::string_view text, const Request& request) {
  if (!request.name) return Reader(text, request).read();
  if (!request.table.columns.empty())
    throw InputError("give `name` for one column of a table, or `columns`, and not both");
  Request one_column = request;
  one_column.table.columns = {*request.name};
  auto array = Reader(text, one_column).read();
  array->label = *request.name;
  return array;
}

}  // namespace miniapp::arrays
