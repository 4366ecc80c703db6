#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "miniapp/model/record.hpp"

namespace miniapp::report {

/// How every CSV file of ours starts.
inline constexpr std::string_view csv_signature = "file,case,kernel,";

/// One line for each case, under one line of headings.
std::string to_csv(const std::vector<Results>& runs);

}  // namespace miniapp::report
