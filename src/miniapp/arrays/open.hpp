#pragma once
// Opens a user's file of any supported format. Errors are InputError, and name the file.

#include <memory>
#include <optional>
#include <string>

#include "miniapp/model/array.hpp"

namespace miniapp::arrays {

enum class DecimalMark { detect, point, comma };

struct Request {
  std::string path;
  std::optional<std::string> name{};
  DecimalMark decimal = DecimalMark::detect;
  /// Asks text formats for Array::half_units.
  bool is_judged = false;
};

std::shared_ptr<Array> open(const Request& request);

}  // namespace miniapp::arrays
