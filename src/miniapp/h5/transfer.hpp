#pragma once
// Results as bytes, on their way from the child process that read them. They are never stored.

#include <string>
#include <string_view>

#include "miniapp/model/record.hpp"

namespace miniapp::h5 {

std::string to_bytes(const Results& results);
Results from_bytes(std::string_view bytes);

}  // namespace miniapp::h5
