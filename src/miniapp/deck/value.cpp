#include "miniapp/deck/value.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>
#include <utility>

#include <fmt/format.h>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/eventhandler.h>

#include "miniapp/arrays/number.hpp"
#include "miniapp/formula/parser.hpp"

namespace miniapp::deck {
namespace {

/// What people most often meant, on the line where the parser stopped or the one before.
std::string syntax_hint(const std::string& text, const YAML::Mark& mark) {
  const auto at = std::min(static_cast<std::size_t>(std::max(mark.pos, 0)), text.size());
  const std::size_t start = at == 0 ? 0 : text.rfind('\n', at - 1) + 1;
  if (text.substr(start, text.find('\n', start) - start).find('\t') != std::string::npos)
    return "; YAML indents with spaces, not tabs";
  return "; check the brackets, the indentation, and that a space follows each colon";
}

/// At a comma outside any list, yaml-cpp starts empty documents for ever. This throws instead.
class StrayCommaFinder : public YAML::EventHandler {
 public:
  static void check(const std::string& text) {
    std::istringstream stream(text);
    YAML::Parser parser(stream);
    for (StrayCommaFinder finder; parser.HandleNextDocument(finder);) continue;
  }

 private:
  using Mark = const YAML::Mark&;
  using Text = const std::string&;
  using Style = YAML::EmitterStyle::value;

  void OnDocumentStart(Mark mark) override {
    if (std::exchange(last_start_, mark.pos) == mark.pos)
      throw YAML::ParserException(mark, "a comma outside any list");
  }
  void OnDocumentEnd() override {}
  void OnNull(Mark, YAML::anchor_t) override {}
  void OnAlias(Mark, YAML::anchor_t) override {}
  void OnScalar(Mark, Text, YAML::anchor_t, Text) override {}
  void OnSequenceStart(Mark, Text, YAML::anchor_t, Style) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(Mark, Text, YAML::anchor_t, Style) override {}
  void OnMapEnd() override {}

  int last_start_ = -1;
};

}  // namespace

Value Value::parse(const std::string& text, const std::string& source, const std::string& key) {
  const auto at_line = [&](const YAML::Mark& mark) {
    return Value({}, source, key, mark.line + 1);
  };
  try {
    StrayCommaFinder::check(text);
    std::vector<YAML::Node> documents;
    for (const YAML::Node& document : YAML::LoadAll(text)) {
      if (!document.IsNull()) documents.push_back(document);
    }
    if (documents.size() > 1)
      at_line(documents[1].Mark()).fail("a deck is one YAML document, and a second starts here");
    return {documents.empty() ? YAML::Node() : documents[0], source, key,
            documents.empty() ? 0 : documents[0].Mark().line + 1};
  } catch (const YAML::DeepRecursion& error) {
    at_line(error.mark).fail("the lists and maps nest too deeply");
  } catch (const YAML::Exception& error) {
    at_line(error.mark).fail("not valid YAML: " + error.msg + syntax_hint(text, error.mark));
  }
}

Value Value::child(const YAML::Node& node, const std::string& key, const YAML::Node& at) const {
  return {node, source_, key, at.IsNull() ? line_ : at.Mark().line + 1};
}

void Value::fail(const std::string& cause) const {
  if (source_ == "--set") throw InputError(fmt::format("--set {}: {}", key_, cause));
  throw InputError(fmt::format("{}{}: {}{}", source_, line_ > 0 ? fmt::format(":{}", line_) : "",
                               key_.empty() ? "" : key_ + ": ", cause));
}

std::vector<Value> Value::items() const {
  if (!is_list()) return {};
  std::vector<Value> values;
  for (const YAML::Node& item : node_) values.push_back(child(item, key_, item));
  require_no_split_numbers(values);
  return values;
}

/// YAML splits [1,000] and [1,5, 2,5] at every comma. Their spacing and zeros show what was meant.
void Value::require_no_split_numbers(const std::vector<Value>& items) {
  struct Run {
    const Value* first;
    std::string text;  // of the items that have only a comma between them
    bool has_leading_zero = false;
  };
  std::vector<Run> runs;
  int end = -2;
  for (const Value& item : items) {
    if (!item.node_.IsScalar()) return;
    const std::string& text = item.node_.Scalar();
    const int start = item.node_.Mark().pos;
    if (start == end + 1) {
      runs.back().text += "," + text;
      runs.back().has_leading_zero |=
          text.size() > 1 && text[0] == '0' && arrays::is_digit(text[1]);
    } else {
      runs.push_back({&item, text});
    }
    end = start + static_cast<int>(text.size());
  }
  if (runs.size() == items.size()) return;
  const auto is_one_number = [](const Run& run) { return arrays::is_number(run.text); };
  const bool may_all_be_numbers =
      runs.size() > 1 && std::all_of(runs.begin(), runs.end(), is_one_number);
  for (const Run& run : runs) {
    if (run.has_leading_zero || (may_all_be_numbers && run.text != run.first->text()))
      run.first->fail(in_quotes(run.text) +
                      " may be one number, or several. Write one as 1.5, 1e6 or 1_000_000, and put "
                      "a space after each comma between two");
  }
}

std::vector<Value> Value::sweep() const {
  if (!is_list()) return {*this};
  if (node_.size() == 0) fail("the list is empty");
  return items();
}

Fields Value::fields(const std::vector<std::string>& valid) const {
  if (!is_map()) fail("expected lines of the form 'key: value', with a space after the colon");
  Fields entries;
  for (const auto& entry : node_) {
    const Value label = child(entry.first, key_, entry.first);
    const std::string key = lower_case(label.text());
    if (std::find(valid.begin(), valid.end(), key) == valid.end()) {
      label.fail(key.find(':') != std::string::npos
                     ? in_quotes(label.text()) + " needs a space after the colon"
                     : unknown_name("key", label.text(), valid));
    }
    const Value value = child(entry.second, key_.empty() ? key : key_ + ": " + key, entry.first);
    if (const Value* earlier = find(entries, key))
      value.fail(fmt::format("this key is repeated; it is first given on line {}", earlier->line_));
    entries.emplace(key, value);
  }
  return entries;
}

std::string Value::text() const {
  if (is_null()) fail("the value is missing");
  if (!node_.IsScalar())
    fail(is_list() ? "expected one value, and found a list"
                   : "expected one value, and found a map");
  return node_.Scalar();
}

bool Value::boolean() const {
  bool value = false;
  if (!YAML::convert<bool>::decode(YAML::Node(lower_case(text())), value))
    fail("expected true or false, and found " + in_quotes(text()));
  return value;
}

std::string Value::literal() const {
  std::string typed = lower_case(text());
  if (typed.ends_with(".inf") || typed.ends_with(".nan"))
    typed.erase(typed.size() - 4, 1);  // YAML's spelling
  std::erase(typed, '_');
  // In a text file 0.5+100 is Fortran's 0.5e100. Here it is a sum.
  const std::size_t sign = typed.find_last_of("+-");
  const bool is_sum = sign != std::string::npos && sign > 0 && arrays::is_digit(typed[sign - 1]);
  return !is_sum && arrays::parse_number(typed) ? typed : "";
}

double Value::number() const {
  if (const std::optional<double> value = arrays::parse_number(literal())) return *value;
  const std::string typed = text();
  // As in MATLAB, a sign that has a space before it and none after starts a number.
  const auto is_blank = [](char c) { return c == ' ' || c == '\t' || c == '\n'; };
  char before = '(';
  for (std::size_t at = 0; at + 1 < typed.size(); ++at) {
    if (is_blank(typed[at])) continue;
    const bool follows_number = std::string_view("+-*/^(,").find(
                                    std::exchange(before, typed[at])) == std::string_view::npos;
    if (follows_number && (typed[at] == '-' || typed[at] == '+') && is_blank(typed[at - 1]) &&
        !is_blank(typed[at + 1]))
      fail(in_quotes(typed) +
           " may be several numbers, or a formula. Put commas between numbers, or a space after "
           "the sign");
  }
  return within([&] { return formula::parse_constant(typed).f64; });
}

Index Value::integer(Index least, Index most) const {
  std::string digits = text();
  if (digits.find(',') != std::string::npos)
    fail(in_quotes(digits) + " has a comma; write 1e6 or 1_000_000, and put a list in [ ]");
  if (digits.find('.') != std::string::npos && arrays::parse_grouped(digits, ','))
    fail(in_quotes(digits) + " may have a point between thousands; write 1e6 or 1_000_000");
  std::erase(digits, '_');
  std::optional<Index> value = arrays::parse_plain<Index>(digits);
  if (!value) {
    const double real = number();
    if (real == std::trunc(real) && std::abs(real) <= static_cast<double>(largest_size))
      value = static_cast<Index>(real);
  }
  if (!value || *value < least || *value > most) {
    const auto shown = [](Index end) {
      if (std::abs(end) < largest_size) return std::to_string(end);
      return fmt::format("{}2^{:.0f}", end < 0 ? "-" : "", std::log2(std::abs(end)));
    };
    fail(fmt::format("{} is not a whole number from {} to {}", in_quotes(text()), shown(least),
                     shown(most)));
  }
  return *value;
}

}  // namespace miniapp::deck
