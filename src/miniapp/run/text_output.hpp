#pragma once
// Reports and CSV files. They can be made again, so one may replace another, but nothing else.

#include <string>
#include <string_view>
#include <vector>

namespace miniapp {

/// Throws InputError unless `path` is free, starts with `signature`, or is to be forced, and is
/// none of the `inputs`.
void check_text_output(const std::string& path, const std::vector<std::string>& inputs,
                       std::string_view signature, bool force);

/// An empty path is standard output.
void write_text_output(const std::string& path, const std::string& text);

}  // namespace miniapp
