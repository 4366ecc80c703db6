#pragma once
// What the readers of the formats share. Their errors leave the file's name to `open`.

#include <string_view>
#include <vector>

#include "miniapp/arrays/open.hpp"
#include "miniapp/model/errors.hpp"

namespace miniapp::arrays {

std::shared_ptr<Array> open_hdf5(const Request& request);
std::shared_ptr<Array> open_matlab(const Request& request);
std::shared_ptr<Array> open_npy(const Request& request);
std::shared_ptr<Array> parse_matrix_market(std::string_view text, const Request& request);
std::shared_ptr<Array> parse_text(std::string_view text, const Request& request);

/// Any text but Octave's own format, which `parse_text` also takes.
std::shared_ptr<Array> parse_table(std::string_view text, const Request& request);

/// A fault at a place in a text file. Lines and columns count from 1, as in an editor.
class TextError : public InputError {
 public:
  TextError(Index line, Index column, const std::string& cause)
      : InputError(std::to_string(line) + ":" + std::to_string(column) + ": " + cause) {}
};

/// The array that `wanted` names, or the only one. Otherwise the error lists them.
std::string choose_array(const std::optional<std::string>& wanted,
                         const std::vector<std::string>& names);

/// "the file holds 'a' and 'b'".
std::string holdings(const std::vector<std::string>& names);

/// The number of elements. Refuses a shape that no file or memory could hold.
Index checked_size(const Shape& shape);

[[noreturn]] void refuse_complex();

}  // namespace miniapp::arrays
