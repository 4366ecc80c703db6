#pragma once
// Where the rows of a text table start, and which of their fields are data.

#include <vector>

#include "miniapp/arrays/lines.hpp"

namespace miniapp::arrays {

struct TableStart {
  Lines lines;  // at the first row
  char separator = ' ';
  std::size_t width = 0;            // of a row, less any separators that end it
  std::vector<std::size_t> kept{};  // the fields that are data
  std::size_t index_columns = 0;    // which the header leaves unnamed, and which are not kept
  bool has_header = false;          // that is separated just as the rows are
};

/// Refuses a table if a line above its first row could be data.
TableStart find_table(std::string_view text, const Request& request);

/// The keys that would leave out what is wrong in this line.
std::string advice_for(const Lines& line, bool may_be_title, bool may_have_labels);

/// Why a field, which the row may lack, is no value.
[[noreturn]] void refuse_field(const Lines& row, const Fields& fields, std::size_t field,
                               const std::string& advice);

}  // namespace miniapp::arrays
