#include "miniapp/h5/attributes.hpp"

#include <optional>
#include <variant>

namespace miniapp::h5 {
namespace {

/// Variable-length UTF-8, which h5py reads as str.
Handle string_type() {
  Handle type(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type, H5T_VARIABLE));
  check(H5Tset_cset(type, H5T_CSET_UTF8));
  return type;
}

struct Writer {
  hid_t object;
  const char* name;

  void put(hid_t type, const Shape& shape, const void* value) const {
    const Handle attribute(
        check(H5Aexists(object, name)) > 0
            ? H5Aopen(object, name, H5P_DEFAULT)
            : H5Acreate2(object, name, type, space_of(shape), H5P_DEFAULT, H5P_DEFAULT));
    if (size_of(shape) > 0) check(H5Awrite(attribute, type, value));
  }

  void operator()(Index value) const { put(H5T_NATIVE_INT64, {}, &value); }
  void operator()(double value) const { put(H5T_NATIVE_DOUBLE, {}, &value); }
  void operator()(const Shape& list) const {
    put(H5T_NATIVE_INT64, {std::ssize(list)}, list.data());
  }
  void operator()(const std::string& text) const {
    const char* const pointer = text.c_str();
    put(string_type(), {}, &pointer);
  }
};

std::optional<Attributes::Value> read_value(hid_t attribute) {
  const Handle type(H5Aget_type(attribute));
  const Shape shape = shape_of(Handle(H5Aget_space(attribute)));
  if (H5Tget_class(type) == H5T_INTEGER && shape.size() <= 1) {
    Shape list(static_cast<std::size_t>(size_of(shape)));
    if (!list.empty()) check(H5Aread(attribute, H5T_NATIVE_INT64, list.data()));
    if (shape.empty()) return list[0];
    return list;
  }
  if (!shape.empty()) return std::nullopt;
  if (H5Tget_class(type) == H5T_FLOAT) {
    double real = 0;
    check(H5Aread(attribute, H5T_NATIVE_DOUBLE, &real));
    return real;
  }
  if (H5Tis_variable_str(type) <= 0) return std::nullopt;
  char* pointer = nullptr;
  check(H5Aread(attribute, type, &pointer));
  std::string text = pointer != nullptr ? pointer : "";
  H5free_memory(pointer);
  return text;
}

}  // namespace

void write_attributes(hid_t object, const Attributes& attributes) {
  for (const auto& [name, value] : attributes) std::visit(Writer{object, name.c_str()}, value);
}

Attributes read_attributes(hid_t object) {
  std::vector<std::string> names;
  const auto collect = [](hid_t /*object*/, const char* name, const H5A_info_t* /*info*/,
                          void* list) -> herr_t {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  check(H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_INC, nullptr, collect, &names));
  Attributes attributes;
  for (const std::string& name : names) {
    if (auto value = read_value(Handle(H5Aopen(object, name.c_str(), H5P_DEFAULT))))
      attributes.set(name, std::move(*value));
  }
  return attributes;
}

}  // namespace miniapp::h5
