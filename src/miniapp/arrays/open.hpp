#pragma once
// Opens a user's file of any supported format. Errors are InputError, and name the file.

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "miniapp/model/array.hpp"

namespace miniapp::arrays {

enum class DecimalMark { detect, point, comma };

/// What becomes of a value that the file marks as missing.
enum class Missing { refuse, zero, keep };

/// A name in a table's header, or a number that counts from 0.
using Column = std::variant<std::string, Index>;

/// What only a text table can be asked.
struct TableOptions {
  /// A space stands for any run of blanks, and a line feed for rows of one value.
  std::optional<char> separator{};
  std::optional<Index> skip{};
  std::vector<Column> columns{};

  // NOLINTNEXTLINE(modernize-use-nullptr): the 0 is in what the compiler writes.
  auto operator<=>(const TableOptions&) const = default;
};

struct Request {
  std::string path;
  std::optional<std::string> name{};
  DecimalMark decimal = DecimalMark::detect;
  /// Asks text formats for Array::half_units.
  bool is_judged = false;
  std::optional<int> stated_digits{};
  TableOptions table{};
  Missing missing = Missing::refuse;
  bool transpose = false;

  // NOLINTNEXTLINE(modernize-use-nullptr, readability-implicit-bool-conversion): the same.
  auto operator<=>(const Request&) const = default;
};

std::shared_ptr<Array> open(const Request& request);

}  // namespace miniapp::arrays
