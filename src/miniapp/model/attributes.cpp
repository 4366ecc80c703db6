#include "miniapp/model/attributes.hpp"

#include "miniapp/model/record.hpp"

namespace miniapp {

const AttributeValue* Attributes::find(const AnyField& field) const {
  const auto found = values_.find(std::string_view(field.name));
  return found != values_.end() ? &found->second : nullptr;
}

std::string Attributes::text(const AnyField& field) const {
  const AttributeValue* const value = find(field);
  return value != nullptr ? to_text(*value) : "";
}

const AnyField* Attributes::first_violation(const Schema& schema) const {
  for (const AnyField& field : schema) {
    const AttributeValue* const value = find(field);
    if (value != nullptr ? !field.accepts(*value) : field.is_required) return &field;
  }
  return nullptr;
}

std::string to_text(const AttributeValue& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  if (const auto* real = std::get_if<double>(&value)) return shortest(*real);
  if (const auto* whole = std::get_if<Index>(&value)) return std::to_string(*whole);
  return coordinates_text(std::get<Shape>(value));
}

}  // namespace miniapp
