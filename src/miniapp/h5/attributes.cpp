#include "miniapp/h5/attributes.hpp"

#include <memory>
#include <optional>
#include <variant>

#include "miniapp/model/digest.hpp"

namespace miniapp::h5 {
namespace {

constexpr const char* checksum_name = "text_checksum";

Index checksum_of_text(const Attributes& attributes) {
  Digest sum = 0;
  for (const auto& [name, value] : attributes) {
    if (const auto* text = std::get_if<std::string>(&value))
      sum = scramble(sum) + digest_of(text->c_str());
  }
  return static_cast<Index>(sum);
}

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
        H5Acreate2(object, name, type, space_of(shape), H5P_DEFAULT, H5P_DEFAULT));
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

template <class T>
T read_scalar(hid_t attribute, hid_t type) {
  T value{};
  check(H5Aread(attribute, type, &value));
  return value;
}

std::optional<AttributeValue> read_value(hid_t attribute) {
  const Handle type(H5Aget_type(attribute));
  const Shape shape = shape_of(Handle(H5Aget_space(attribute)));
  // h5py stores True as an enumeration.
  const bool is_integer = H5Tget_class(type) == H5T_INTEGER || H5Tget_class(type) == H5T_ENUM;
  if (is_integer && shape.size() == 1) {
    Shape list(static_cast<std::size_t>(shape[0]));
    if (shape[0] > 0) check(H5Aread(attribute, H5T_NATIVE_INT64, list.data()));
    return list;
  }
  if (!shape.empty()) return std::nullopt;
  if (is_integer) return read_scalar<Index>(attribute, H5T_NATIVE_INT64);
  if (H5Tget_class(type) == H5T_FLOAT) return read_scalar<double>(attribute, H5T_NATIVE_DOUBLE);
  if (H5Tis_variable_str(type) > 0) return read_variable_text(attribute, type);
  return std::nullopt;
}

}  // namespace

std::string read_variable_text(hid_t attribute, hid_t type) {
  const std::unique_ptr<char, herr_t (*)(void*)> text(read_scalar<char*>(attribute, type),
                                                      H5free_memory);
  return text ? text.get() : "";
}

void prepare_for_attributes(hid_t creation) {
  constexpr unsigned most_in_header = 1024;
  check(H5Pset_attr_phase_change(creation, most_in_header, 0));
  check(H5Pset_attr_creation_order(creation, H5P_CRT_ORDER_TRACKED));
  check(H5Pset_obj_track_times(creation, false));
}

void write_attributes(hid_t object, const Attributes& attributes) {
  for (const auto& [name, value] : attributes) std::visit(Writer{object, name.c_str()}, value);
  Writer{object, checksum_name}(checksum_of_text(attributes));
}

Index bytes_to_store(const Attributes& attributes) {
  constexpr Index for_an_attribute = 256;
  constexpr Index least_heap = 4096;  // Text is kept in heaps, which may be half empty.
  Index bytes = 2 * least_heap;
  for (const auto& [name, value] : attributes) {
    const auto* text = std::get_if<std::string>(&value);
    bytes += for_an_attribute + (text != nullptr ? 2 * std::ssize(*text) : 0);
  }
  return bytes;
}

Attributes read_attributes(hid_t object) {
  using Places = std::vector<std::pair<std::string, Index>>;
  Places creation_order;
  const auto collect = [](hid_t /*object*/, const char* name, const H5A_info_t* info,
                          void* list) -> herr_t {
    static_cast<Places*>(list)->emplace_back(name, info->corder_valid ? Index{info->corder} : -1);
    return 0;
  };
  check(H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_INC, nullptr, collect, &creation_order));
  // The checksum was written last. It no longer applies once a user has added, replaced or deleted
  // an attribute, which shows in their order of creation.
  const Index last = std::ssize(creation_order) - 1;
  bool is_edited = false;
  std::optional<AttributeValue> checksum;
  Attributes attributes;
  for (const auto& [name, place] : creation_order) {
    is_edited = is_edited || (name == checksum_name ? place != last : place >= last);
    auto value = read_value(Handle(H5Aopen(object, name.c_str(), H5P_DEFAULT)));
    if (name == checksum_name) {
      checksum = std::move(value);
    } else if (value) {
      attributes.set_unchecked(name, std::move(*value));
    }
  }
  if (!is_edited && checksum && *checksum != AttributeValue(checksum_of_text(attributes)))
    throw Error("the text of its attributes is damaged");
  return attributes;
}

}  // namespace miniapp::h5
