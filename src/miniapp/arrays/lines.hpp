#pragma once
// The lines of a text, and the fields of a line.

#include <algorithm>
#include <string_view>
#include <vector>

#include "miniapp/arrays/formats.hpp"

namespace miniapp::arrays {

constexpr bool is_blank(char c) {
  return c == ' ' || c == '\t' || c == '\r' || c == '\f' || c == '\x1a';
}

constexpr std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// Visits the lines that are neither blank nor comments. Those start with #, %, ! or //.
class Lines {
 public:
  explicit Lines(std::string_view text)
      : rest_(text), ending_(text.find('\n') == std::string_view::npos ? '\r' : '\n') {}

  bool next() {
    while (!rest_.empty()) {
      line_ = rest_.substr(0, rest_.find(ending_));
      rest_.remove_prefix(std::min(line_.size() + 1, rest_.size()));
      ++number_;
      const std::string_view text = trimmed(line_);
      if (!text.empty() && !starts_comment(text)) return true;
    }
    return false;
  }

  [[nodiscard]] std::string_view line() const { return line_; }
  [[nodiscard]] Index number() const { return number_; }
  [[nodiscard]] std::size_t bytes_left() const { return rest_.size(); }

  /// Splits at `separator`, or with ' ' at runs of blanks, up to any comment. Fields lose their
  /// blanks and double quotes, and still point into the line.
  void split(char separator, std::vector<std::string_view>& fields) const {
    fields.clear();
    const char* at = line_.data();
    const char* const end = at + line_.size();
    for (;; ++at) {
      while (at != end && is_blank(*at) && (*at != separator || separator == ' ')) ++at;
      if (separator == ' ' && (at == end || starts_comment({at, end}))) return;
      const char* const start = at;
      if (at != end && *at == '"') at = std::find(at + 1, end, '"');
      at = std::find_if(at, end,
                        [&](char c) { return separator == ' ' ? is_blank(c) : c == separator; });
      std::string_view field(start, at);
      const bool has_comment = separator != ' ' && cut_comment(field);
      field = trimmed(field);
      if (field.size() >= 2 && field.front() == '"' && field.back() == '"')
        field = trimmed(field.substr(1, field.size() - 2));
      fields.push_back(field);
      if (at == end || has_comment) return;
    }
  }

  /// `at` points into the line.
  [[noreturn]] void fail(const char* at, const std::string& cause) const {
    throw TextError(number_, at - line_.data() + 1, cause);
  }

 private:
  /// A spreadsheet's #N/A or #DIV/0! is a failed value, and must not vanish as a comment.
  static constexpr bool starts_comment(std::string_view text) {
    if (text[0] == '#') {
      constexpr std::string_view failures[] = {"#N/A",  "#DIV/0!", "#VALUE!", "#NUM!",
                                               "#REF!", "#NAME?",  "#NULL!"};
      return std::none_of(std::begin(failures), std::end(failures),
                          [&](auto failure) { return text.starts_with(failure); });
    }
    return text[0] == '%' || text[0] == '!' || text.starts_with("//");
  }

  /// A comment within a field follows a blank. A lone % there is a percentage, not a comment.
  static bool cut_comment(std::string_view& field) {
    for (std::size_t at = field.find(' '); at != std::string_view::npos && at + 2 < field.size();
         at = field.find(' ', at + 1)) {
      if (!starts_comment(field.substr(at + 1)) || trimmed(field.substr(at + 1)) == "%") continue;
      field = field.substr(0, at);
      return true;
    }
    return false;
  }

  std::string_view rest_;
  char ending_;
  std::string_view line_;
  Index number_ = 0;
};

}  // namespace miniapp::arrays
