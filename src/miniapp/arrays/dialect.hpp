#pragma once
// Works out how a table of numbers was written, and where it starts.

#include "miniapp/arrays/lines.hpp"

namespace miniapp::arrays {

struct Dialect {
  char separator = ' ';  // ' ' stands for any run of blanks
  char decimal_mark = '.';
};

struct TableStart {
  Lines lines;  // at the first row
  Dialect dialect;
};

/// Throws where the text could be read in two ways, or a line above the data may be a damaged row.
TableStart find_table(std::string_view text, DecimalMark decimal);

}  // namespace miniapp::arrays
