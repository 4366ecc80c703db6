#pragma once
// What a table's header says: the names of its columns, and which of them are an index.

#include <optional>
#include <vector>

#include "miniapp/arrays/lines.hpp"

namespace miniapp::arrays {

inline constexpr Index most_titles = 10'000;

/// The columns that a deck asks for.
struct ChosenColumns {
  std::vector<std::size_t> numbers{};
  std::optional<Lines> header{};  // if any was chosen by name
  char separator = ' ';
};

/// Names are sought in comments too, where NumPy puts its header.
ChosenColumns choose_columns(std::string_view text, const std::vector<Column>& columns,
                             std::string_view separators);

/// A line of words alone, or the ",0,1,2" of pandas's default export.
bool is_header(const Lines& line, char separator);

/// How many leading columns a header leaves unnamed, as pandas and R do for their index.
std::size_t unnamed_columns(const Fields& header);

/// R's write.table quotes its index, and gives it no place in the header.
bool has_quoted_index(const Lines& header, const Lines& row, char separator);

/// Refuses a first row that may be a header, and a first column that may be an index.
void require_no_labels_as_numbers(const Lines* header, const Lines& row, char separator,
                                  bool has_chosen_columns);

}  // namespace miniapp::arrays
