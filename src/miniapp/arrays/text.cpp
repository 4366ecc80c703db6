// Text is a table, unless it is in Octave's own format. That is a table only if it holds one dense
// matrix: the numbers of any other type are indices, extents or limits.

#include <fmt/format.h>

#include "miniapp/arrays/lines.hpp"
#include "miniapp/arrays/number.hpp"

namespace miniapp::arrays {
namespace {

struct OctaveMatrix {
  std::string name;
  std::optional<double> rows;
};

std::optional<OctaveMatrix> find_octave_matrix(std::string_view text) {
  constexpr std::string_view dense[] = {"matrix", "scalar", "float matrix", "float scalar", "bool"};
  if (text.find("# name: ") == std::string_view::npos) return std::nullopt;
  std::optional<OctaveMatrix> matrix;
  std::string_view above;
  for (Lines lines(text); lines.step(); above = trimmed(lines.line())) {
    const std::string_view line = trimmed(lines.line());
    const bool starts_variable = above.starts_with("# name: ") && line.starts_with("# type: ");
    if (starts_variable ? matrix || std::ranges::count(dense, line.substr(8)) == 0
                        : matrix && line.starts_with("# ndims: ")) {
      lines.fail(line.data(),
                 "Octave's text format is read only if it holds one dense matrix of floats; write "
                 "the file with `save -v7`");
    }
    if (starts_variable) matrix = {std::string(above.substr(8)), std::nullopt};
    if (matrix && line.starts_with("# rows: ")) matrix->rows = parse_number(line.substr(8));
  }
  return matrix;
}

}  // namespace

std::shared_ptr<Array> parse_text(std::string_view text, const Request& request) {
  const std::optional<OctaveMatrix> matrix = find_octave_matrix(text);
  if (!matrix) return parse_table(text, request);
  Request plain = request;
  plain.name.reset();
  plain.table.separator = ' ';
  auto array = parse_table(text, plain);
  if (request.name) array->label = choose_array(request.name, {matrix->name});
  const auto rows = static_cast<double>(array->shape[0]);
  if (matrix->rows && *matrix->rows != rows) {
    throw InputError(fmt::format("{}its header calls for {} rows, and it has {}",
                                 rows < *matrix->rows ? "the file is truncated: " : "",
                                 *matrix->rows, array->shape[0]));
  }
  return array;
}

}  // namespace miniapp::arrays
