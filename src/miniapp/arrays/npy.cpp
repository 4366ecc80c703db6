// NumPy's .npy: a signature, a header that is a Python dictionary, and the values.

#include <array>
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

/// A little-endian format with a sign, an exponent and a fraction, from the highest bit down.
h5::Handle float_type(std::size_t bytes, std::size_t exponent_bits, std::size_t fraction_bits) {
  h5::Handle type(H5Tcopy(H5T_IEEE_F32LE));
  const std::size_t sign = exponent_bits + fraction_bits;
  h5::check(H5Tset_size(type, 16));
  h5::check(H5Tset_precision(type, 128));
  h5::check(H5Tset_fields(type, sign, fraction_bits, exponent_bits, 0, fraction_bits));
  h5::check(H5Tset_precision(type, sign + 1));
  h5::check(H5Tset_size(type, bytes));
  h5::check(H5Tset_ebias(type, (std::size_t{1} << (exponent_bits - 1)) - 1));
  return type;
}

/// NumPy's long double is x87's 80 bits and some padding on x86, and binary128 on ARM. The header
/// does not say which, but few values make sense as both.
h5::Handle long_double_type(const InputFile& file, Index start, Index count, bool is_big_endian) {
  constexpr Index sample = 4096;
  bool may_be_x87 = true;
  bool may_be_binary128 = true;
  Index nonzeros = 0;
  bool has_x87_nonzeros = false;
  std::vector<std::array<std::uint64_t, 2>> values;
  for (Index done = 0; done < count && nonzeros < sample; done += sample) {
    values.resize(static_cast<std::size_t>(std::min(sample, count - done)));
    file.read(start + 16 * done, 16 * std::ssize(values), values.data());
    h5::check(H5Tconvert(is_big_endian ? H5T_STD_U64BE : H5T_STD_U64LE, H5T_NATIVE_UINT64,
                         2 * values.size(), values.data(), nullptr, H5P_DEFAULT));
    for (auto [low, high] : values) {
      if (is_big_endian) std::swap(low, high);
      const bool is_x87_zero = low == 0 && (high & 0x7fff) == 0;
      const bool is_zero = low == 0 && high << 1 == 0;
      const auto exponent = static_cast<int>(high >> 48 & 0x7fff);
      // x87 stores its leading 1. Its padding is mostly zeros or an address, far from a likely
      // exponent.
      may_be_x87 &= is_x87_zero || (low >> 63 == 1) == ((high & 0x7fff) != 0);
      may_be_binary128 &= is_zero || exponent == 0x7fff || std::abs(exponent - 16383) < 1100;
      has_x87_nonzeros |= !is_x87_zero;
      nonzeros += is_zero ? 0 : 1;
    }
  }
  if (may_be_binary128 && !(may_be_x87 && has_x87_nonzeros)) return float_type(16, 15, 112);
  if (may_be_binary128 == may_be_x87)
    throw InputError("its long doubles are in an unknown machine's format; save them as float64");
  h5::Handle x87 = float_type(16, 15, 64);
  h5::check(H5Tset_norm(x87, H5T_NORM_NONE));
  return x87;
}

/// From a quoted description such as '<f8'.
h5::Handle parse_type(std::string_view text) {
  const std::string_view description = text.substr(1, text.find(text[0], 1) - 1);
  const std::string_view code = description.substr(std::min<std::size_t>(1, description.size()));
  if (text[0] != '[' && code.starts_with('c')) refuse_complex();
  const h5::Handle half = float_type(2, 5, 10);
  const h5::Handle binary128 = float_type(16, 15, 112);
  const std::pair<std::string_view, hid_t> types[] = {
      {"b1", H5T_STD_U8LE},  {"i1", H5T_STD_I8LE}, {"i2", H5T_STD_I16LE},  {"i4", H5T_STD_I32LE},
      {"i8", H5T_STD_I64LE}, {"u1", H5T_STD_U8LE}, {"u2", H5T_STD_U16LE},  {"u4", H5T_STD_U32LE},
      {"u8", H5T_STD_U64LE}, {"f2", half},         {"f4", H5T_IEEE_F32LE}, {"f8", H5T_IEEE_F64LE},
      {"f16", binary128}};
  for (const auto& [name, known] : types) {
    if (code != name) continue;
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
  const std::string header = file->text(header_offset, header_bytes);

  h5::Handle type = parse_type(after_key(header, "descr"));
  Shape shape = parse_shape(after_key(header, "shape"));
  const Index end = data_offset + checked_size(shape) * static_cast<Index>(H5Tget_size(type));
  file->require_size(end);
  if (H5Tget_size(type) == 16) {
    const H5T_order_t order = H5Tget_order(type);
    type = long_double_type(*file, data_offset, size_of(shape), order == H5T_ORDER_BE);
    h5::check(H5Tset_order(type, order));
  }
  auto array = packed_array(std::move(shape), type, bytes_of(file), data_offset);
  array->column_major = after_key(header, "fortran_order").starts_with("True");
  if (file->size() > end)
    array->notes.push_back(std::to_string(file->size() - end) +
                           " bytes follow the array, and were not read");
  return array;
}

}  // namespace miniapp::arrays
