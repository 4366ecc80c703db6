#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "miniapp/model/record.hpp"

namespace miniapp::report {

/// How every CSV file of ours starts.
inline constexpr std::string_view csv_signature = "file,case,kernel,";

/// Quoted as needed. An apostrophe keeps a spreadsheet from running text such as -x^2 as a formula.
std::string text_field(std::string text);

/// One line for each case, under one line of headings.
std::string to_csv(const std::vector<Results>& runs);

}  // namespace miniapp::report
