#include "miniapp/arrays/lines.hpp"

#include "miniapp/arrays/number.hpp"

namespace miniapp::arrays {
namespace {

/// A spreadsheet's failed value in any language, such as #N/A, #DIV/0! or #NV, is in capitals.
bool starts_failed_value(std::string_view text) {
  const std::string_view word = text.substr(0, text.find_first_of(",;|\t "));
  const std::string_view after = text.substr(word.size());
  if (word.size() < 3 || static_cast<unsigned char>(word[1]) < 'A' ||
      std::any_of(word.begin(), word.end(), [](char c) { return c >= 'a' && c <= 'z'; }))
    return false;
  return word.find_first_of("!?/") != nowhere || (word.size() == 3 && word[1] == 'N') ||
         (after.size() > 1 && after[0] != ' ' && (is_digit(after[1]) || after[1] == '-'));
}

bool starts_comment(std::string_view text) {
  if (text[0] == '#') return !starts_failed_value(text);
  return text[0] == '%' || text[0] == '!' || text.starts_with("//");
}

/// After a value, a % with no word behind it is a percentage.
bool starts_trailing_comment(std::string_view text) {
  const std::string_view start = text.substr(0, 80);
  return starts_comment(start) &&
         (start[0] != '%' || std::any_of(start.begin(), start.end(), is_letter));
}

/// The end of the quotes that open at `at`. A doubled quote stands for one.
const char* past_quotes(const char* at, const char* end) {
  while (at != end && *at == '"') {
    at = std::find(at + 1, end, '"');
    if (at != end) ++at;
  }
  return at;
}

/// Cuts a comment that follows a number and a blank. In a label, such as "Run #2", there is none.
bool cut_comment(std::string_view& field, const char* line_end) {
  const std::size_t blank = std::min(field.find(' '), field.find('\t'));
  if (blank == nowhere) return false;
  const std::string_view after = trimmed(field.substr(blank));
  const std::string_view before = field.substr(0, blank);
  if (!starts_trailing_comment({after.data(), line_end}) || !is_number(before)) return false;
  field = before;
  return true;
}

}  // namespace

bool Lines::step() {
  if (rest_.empty()) return false;
  const auto is_ending = [](char c) { return c == '\n' || c == '\r'; };
  line_ = has_returns_
              ? std::string_view(rest_.begin(), std::find_if(rest_.begin(), rest_.end(), is_ending))
              : rest_.substr(0, rest_.find('\n'));
  rest_.remove_prefix(line_.size());
  rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(rest_.size(), 1));
  ++number_;
  return true;
}

bool Lines::next() {
  while (step()) {
    const std::string_view text = trimmed(line_);
    if (!text.empty() && !starts_comment(text)) return true;
  }
  return false;
}

void Lines::uncomment() {
  line_.remove_prefix(std::min(line_.find_first_not_of("#%! "), line_.size()));
}

void Lines::split(char separator, Fields& fields) const {
  fields.clear();
  const char* at = line_.data();
  const char* const end = at + line_.size();
  for (;; ++at) {
    while (at != end && is_blank(*at) && (*at != separator || separator == ' ')) ++at;
    if (separator == ' ' && at == end) return;
    const bool follows_blank = !fields.empty() && at != end && is_blank(at[-1]);
    if (follows_blank && starts_trailing_comment({at, end}) && is_number(fields.back())) return;
    const char* const start = at;
    bool has_blank = false;
    for (at = past_quotes(at, end); at != end && *at != separator; ++at) {
      if (static_cast<unsigned char>(*at) > ' ' || !is_blank(*at)) continue;
      if (separator == ' ') break;
      has_blank = true;
    }
    std::string_view field(start, at);
    if (has_blank) field = trimmed(field);
    const bool has_comment = has_blank && cut_comment(field, end);
    if (field.size() >= 2 && field.front() == '"' && field.back() == '"')
      field = trimmed(field.substr(1, field.size() - 2));
    fields.push_back(field);
    if (at == end || has_comment) return;
  }
}

Fields Lines::split(char separator) const {
  Fields fields;
  split(separator, fields);
  return fields;
}

char Lines::first_separator(std::string_view separators) const {
  const auto splits = [&](char separator) { return split(separator).size() > 1; };
  return *std::find_if(separators.begin(), separators.end() - 1, splits);
}

bool Lines::next_row() {
  while (next()) {
    if (line_.find_first_not_of(",;|\" \t") != nowhere || trimmed(line_) == R"("")") return true;
  }
  return false;
}

}  // namespace miniapp::arrays
