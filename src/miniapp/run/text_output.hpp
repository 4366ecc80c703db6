#pragma once
// Reports and CSV files. They can be made again, so one may replace another, but nothing else.

#include <string>
#include <string_view>
#include <vector>

#include "miniapp/report/csv.hpp"
#include "miniapp/report/page.hpp"

namespace miniapp {

struct TextFormat {
  std::string_view name;
  std::string_view signature;  // how each of our files starts
};
inline constexpr TextFormat html_format{"HTML", report::page_signature};
inline constexpr TextFormat csv_format{"CSV", report::csv_signature};

/// Throws InputError unless `path` is free, is ours, or is to be forced, is none of the `inputs`,
/// and has no other format's ending.
void check_text_output(const std::string& path, const std::vector<std::string>& inputs,
                       TextFormat format, bool force);

/// An empty path is standard output.
void write_text_output(const std::string& path, const std::string& text);

}  // namespace miniapp
