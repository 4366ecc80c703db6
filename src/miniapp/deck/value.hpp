#pragma once
// A YAML value that knows where it was written, so that every complaint can say so.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <yaml-cpp/yaml.h>

#include "miniapp/model/errors.hpp"
#include "miniapp/model/names.hpp"
#include "miniapp/model/shape.hpp"

namespace miniapp::deck {

inline constexpr Index largest_size = Index{1} << 53;

class Value;
using Fields = std::map<std::string, Value>;

class Value {
 public:
  /// `source` is the deck's path, or "--set", whose values have no lines.
  static Value parse(const std::string& text, const std::string& source,
                     const std::string& key = "");

  Value(const Value&) = default;
  Value& operator=(const Value&) = delete;  // Assigning a YAML::Node changes the document.
  ~Value() = default;

  [[nodiscard]] bool is_null() const { return node_.IsNull(); }
  [[nodiscard]] bool is_list() const { return node_.IsSequence(); }
  [[nodiscard]] bool is_map() const { return node_.IsMap(); }
  [[nodiscard]] bool is_quoted() const { return node_.Tag() == "!"; }

  [[noreturn]] void fail(const std::string& cause) const;

  /// Gives this value's place to any InputError that f throws.
  template <class F>
  auto within(const F& f) const {
    try {
      return f();
    } catch (const InputError& error) {
      fail(error.what());
    }
  }

  /// There are none unless it is a list.
  [[nodiscard]] std::vector<Value> items() const;
  /// A list's items, of which there must be some, or else the value alone.
  [[nodiscard]] std::vector<Value> sweep() const;
  /// A map's entries, by lower-case key. Keys must be valid, and may not repeat.
  [[nodiscard]] Fields fields(const std::vector<std::string>& valid) const;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool boolean() const;
  /// The text without its underscores if it is a number, and empty if it is anything else.
  [[nodiscard]] std::string literal() const;
  /// A literal, Inf, NaN, or a constant formula.
  [[nodiscard]] double number() const;
  [[nodiscard]] Index integer(Index least = 0, Index most = largest_size) const;

  template <class E>
  [[nodiscard]] E name(std::string_view what) const {
    if (const std::optional<E> found = find_name<E>(text())) return *found;
    fail(unknown_name(what, text(), all_names<E>()));
  }

  /// The document again as UTF-8, whatever its encoding was.
  [[nodiscard]] std::string dump() const { return YAML::Dump(node_); }

 private:
  Value(const YAML::Node& node, std::string source, std::string key, int line)
      : node_(node), source_(std::move(source)), key_(std::move(key)), line_(line) {}
  [[nodiscard]] Value child(const YAML::Node& node, const std::string& key,
                            const YAML::Node& at) const;
  static void require_no_split_numbers(const std::vector<Value>& items);

  YAML::Node node_;
  std::string source_;
  std::string key_;
  int line_;
};

inline const Value* find(const Fields& fields, const std::string& key) {
  const auto found = fields.find(key);
  return found == fields.end() ? nullptr : &found->second;
}

/// What `read` makes of each item of a key's sweep, or `usual` if the key is not given.
template <class T, class Read>
std::vector<T> read_sweep(const Fields& fields, const std::string& key, std::vector<T> usual,
                          const Read& read) {
  const Value* const value = find(fields, key);
  if (value == nullptr) return usual;
  std::vector<T> all;
  for (const Value& item : value->sweep()) all.push_back(read(item));
  return all;
}

}  // namespace miniapp::deck
