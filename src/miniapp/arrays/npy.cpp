// NumPy's .npy: a signature, a header that is a Python dictionary, and the values.

#include <charconv>
#include <cstdint>

#include "miniapp/arrays/formats.hpp"
#include "miniapp/arrays/input_file.hpp"
#include "miniapp/arrays/storage.hpp"
#include "miniapp/model/names.hpp"

namespace miniapp::arrays {
namespace {

/// The header from a key's value on.
std::string_view after_key(std::string_view header, std::string_view key) {
  const std::size_t start = header.find_first_not_of(": ", header.find(':', header.find(key)));
  if (start == std::string_view::npos)
    throw InputError("its .npy header has no '" + std::string(key) + "'");
  return header.substr(start);
}

Shape parse_shape(std::string_view text) {
  Shape shape;
  if (!text.starts_with('(')) throw InputError("its .npy header has a damaged shape");
  for (text.remove_prefix(1); !text.starts_with(')');) {
    if (text.starts_with(',') || text.starts_with(' ') || text.starts_with('L')) {
      text.remove_prefix(1);
      continue;
    }
    const auto [end, error] =
        std::from_chars(text.data(), text.data() + text.size(), shape.emplace_back());
    if (error != std::errc() || shape.size() > H5S_MAX_RANK)
      throw InputError("its .npy header has a damaged shape");
    text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  }
  return shape;
}

h5::Handle half_type() {
  h5::Handle type(H5Tcopy(H5T_IEEE_F32LE));
  h5::check(H5Tset_fields(type, 15, 10, 5, 0, 10));
  h5::check(H5Tset_size(type, 2));
  h5::check(H5Tset_ebias(type, 15));
  return type;
}

/// From a quoted description such as '<f8'.
h5::Handle parse_type(std::string_view text) {
  const std::string_view description = text.substr(1, text.find(text[0], 1) - 1);
  const std::string_view code = description.substr(std::min<std::size_t>(1, description.size()));
  if (text[0] != '[' && code.starts_with('c')) refuse_complex();
  const h5::Handle half = half_type();
  const std::pair<std::string_view, hid_t> types[] = {
      {"b1", H5T_STD_U8LE},       {"i1", H5T_STD_I8LE},
      {"i2", H5T_STD_I16LE},      {"i4", H5T_STD_I32LE},
      {"i8", H5T_STD_I64LE},      {"u1", H5T_STD_U8LE},
      {"u2", H5T_STD_U16LE},      {"u4", H5T_STD_U32LE},
      {"u8", H5T_STD_U64LE},      {"f2", half},
      {"f4", H5T_IEEE_F32LE},     {"f8", H5T_IEEE_F64LE},
      {"f16", H5T_NATIVE_LDOUBLE}};
  for (const auto& [name, known] : types) {
    if (code != name || (name == "f16" && sizeof(long double) != 16)) continue;
    h5::Handle type(H5Tcopy(known));
    h5::check(H5Tset_order(type, description[0] == '>' ? H5T_ORDER_BE : H5T_ORDER_LE));
    return type;
  }
  throw InputError("its type, " + in_quotes(description.substr(0, 20)) + ", is not a real number");
}

}  // namespace

std::shared_ptr<Array> open_npy(const Request& request) {
  const auto file = std::make_shared<const InputFile>(request.path);
  std::uint8_t start[12];
  file->read(0, sizeof(start), start);
  const int version = start[6];
  if (version < 1 || version > 3)
    throw InputError("version " + std::to_string(version) + " of the .npy format is not known");
  const Index header_offset = version == 1 ? 10 : 12;
  Index header_bytes = 0;
  for (Index i = header_offset - 1; i >= 8; --i) header_bytes = header_bytes * 256 + start[i];
  const Index data_offset = header_offset + header_bytes;
  file->require_size(data_offset);
  std::string header(static_cast<std::size_t>(header_bytes), '\0');
  file->read(header_offset, header_bytes, header.data());

  const h5::Handle type = parse_type(after_key(header, "descr"));
  Shape shape = parse_shape(after_key(header, "shape"));
  const Index end = data_offset + checked_size(shape) * static_cast<Index>(H5Tget_size(type));
  file->require_size(end);
  auto array = packed_array(std::move(shape), type, bytes_of(file), data_offset);
  array->column_major = after_key(header, "fortran_order").starts_with("True");
  if (file->size() > end)
    array->notes.push_back(std::to_string(file->size() - end) +
                           " bytes follow the array, and were not read");
  return array;
}

}  // namespace miniapp::arrays
