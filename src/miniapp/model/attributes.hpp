#pragma once
// Named values, which are set and read through fields that state each one's type.

#include <limits>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "miniapp/model/shape.hpp"

namespace miniapp {

using AttributeValue = std::variant<Index, double, std::string, Shape>;

/// A field, for code that does not depend on its type.
struct AnyField {
  const char* name;
  bool is_required;
  bool (*accepts)(const AttributeValue&);
};

/// The fields of one kind of stored object. Each field adds itself.
using Schema = std::vector<AnyField>;

template <class T, bool IsRequired>
struct Field : AnyField {
  /// For a value that is never stored.
  explicit Field(const char* field_name)
      : AnyField{field_name, IsRequired,
                 [](const AttributeValue& value) { return std::holds_alternative<T>(value); }} {}
  Field(Schema& schema, const char* field_name) : Field(field_name) { schema.push_back(*this); }
};

template <class T>
using Required = Field<T, true>;
template <class T>
using Optional = Field<T, false>;

class Attributes {
 public:
  template <class T, bool IsRequired>
  void set(const Field<T, IsRequired>& field, std::type_identity_t<T> value) {
    values_[field.name] = std::move(value);
  }
  /// For what a file holds, which may be anything. Check it with `first_violation` afterwards.
  void set_unchecked(const std::string& name, AttributeValue value) {
    values_[name] = std::move(value);
  }

  template <class T>
  [[nodiscard]] const T& operator[](const Required<T>& field) const {
    const T* const value = std::get_if<T>(find(field));
    if (value == nullptr) throw std::logic_error(std::string("nothing has set ") + field.name);
    return *value;
  }
  template <class T>
  [[nodiscard]] std::optional<T> operator[](const Optional<T>& field) const {
    const T* const value = std::get_if<T>(find(field));
    return value != nullptr ? std::optional(*value) : std::nullopt;
  }

  [[nodiscard]] bool has(const AnyField& field) const { return find(field) != nullptr; }
  /// NaN stands for what was not measured: tables leave it empty, and charts leave it out.
  template <class T, bool IsRequired>
  [[nodiscard]] double or_nan(const Field<T, IsRequired>& field) const {
    const std::optional<T> value = (*this)[field];
    return value ? static_cast<double>(*value) : std::numeric_limits<double>::quiet_NaN();
  }
  /// For showing and grouping: the value as text, or nothing if it is missing.
  [[nodiscard]] std::string text(const AnyField& field) const;

  /// A field that is required and missing or that has another type, or null.
  [[nodiscard]] const AnyField* first_violation(const Schema& schema) const;

  [[nodiscard]] auto begin() const { return values_.begin(); }
  [[nodiscard]] auto end() const { return values_.end(); }

 private:
  [[nodiscard]] const AttributeValue* find(const AnyField& field) const;

  std::map<std::string, AttributeValue, std::less<>> values_;
};

/// Numbers read back to the same bits.
std::string to_text(const AttributeValue& value);

}  // namespace miniapp
