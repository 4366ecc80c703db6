#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "miniapp/model/record.hpp"

namespace miniapp::report {

/// How every page of ours starts.
inline constexpr std::string_view page_signature = "<!DOCTYPE html>\n<!-- miniapp report -->\n";

/// One HTML page that needs no other file and no network.
std::string to_page(std::vector<Results> runs);

}  // namespace miniapp::report
