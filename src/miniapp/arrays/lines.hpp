#pragma once
// The lines of a text, and the fields of a line.

#include <algorithm>
#include <string_view>
#include <vector>

#include "miniapp/arrays/formats.hpp"

namespace miniapp::arrays {

using Fields = std::vector<std::string_view>;

constexpr bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\f' || c == '\x1a'; }

constexpr std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// How many fields there are, less the empty ones at the end.
inline std::size_t width_of(const Fields& fields) {
  std::size_t width = fields.size();
  while (width > 0 && fields[width - 1].empty()) --width;
  return width;
}

/// A place in a text. It is cheap to copy, and the text must outlive it.
class Lines {
 public:
  explicit Lines(std::string_view text)
      : rest_(text), has_returns_(text.find('\r') != std::string_view::npos) {}

  /// Goes to the next line, whatever it holds.
  bool step();

  /// Goes to the next line that is neither blank nor a comment.
  bool next();

  /// Also passes rows of separators alone. A lone "" is no such row, but pandas's missing value.
  bool next_row();

  [[nodiscard]] std::string_view line() const { return line_; }
  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] Index number() const { return number_; }

  /// Makes a comment's text the line.
  void uncomment();

  /// Splits at `separator`, or with ' ' at runs of blanks, up to any comment. Fields lose their
  /// blanks and double quotes, and still point into the line.
  void split(char separator, Fields& fields) const;
  [[nodiscard]] Fields split(char separator) const;

  /// The first of these that splits the line, or else the last.
  [[nodiscard]] char first_separator(std::string_view separators) const;

  /// `at` points into the line.
  [[noreturn]] void fail(const char* at, const std::string& cause) const {
    throw TextError(number_, at - line_.data() + 1, cause);
  }

 private:
  std::string_view rest_;
  bool has_returns_;
  std::string_view line_;
  Index number_ = 0;
};

}  // namespace miniapp::arrays
