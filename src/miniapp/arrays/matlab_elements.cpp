#include "miniapp/arrays/matlab_elements.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <new>

#include <zlib.h>

#include "miniapp/model/errors.hpp"
#include "miniapp/model/names.hpp"

namespace miniapp::arrays {
namespace {

constexpr Index header_bytes = 128;
constexpr Index tag_bytes = 8;
constexpr Index best_compression = 1100;  // zlib's

[[noreturn]] void refuse(const std::string& cause) {
  throw InputError("this MATLAB file is truncated or damaged: " + cause);
}

/// Up to `most` bytes of a zlib stream. Some versions of MATLAB leave out the stream's end.
ByteSource inflated(std::vector<Bytef>& packed, Index most) {
  const std::shared_ptr<Bytef[]> plain(new Bytef[static_cast<std::size_t>(most)]);
  z_stream stream{};
  if (inflateInit(&stream) != Z_OK) throw std::bad_alloc();
  stream.next_in = packed.data();
  stream.avail_in = static_cast<uInt>(packed.size());
  stream.next_out = plain.get();
  stream.avail_out = static_cast<uInt>(std::min<Index>(most, UINT32_MAX));
  const int status = inflate(&stream, Z_SYNC_FLUSH);
  const auto size = static_cast<Index>(stream.total_out);
  const std::string cause = stream.msg != nullptr ? stream.msg : zError(status);
  inflateEnd(&stream);
  if (status != Z_OK && status != Z_STREAM_END) refuse("in its compressed data, " + cause);
  return [plain, size](Index offset, Index bytes, void* to) {
    if (offset + bytes > size) refuse("its compressed data ends early");
    std::memcpy(to, plain.get() + offset, static_cast<std::size_t>(bytes));
  };
}

}  // namespace

hid_t type_of(matio_types type) {
  switch (type) {
    case MAT_T_DOUBLE:
      return H5T_NATIVE_DOUBLE;
    case MAT_T_SINGLE:
      return H5T_NATIVE_FLOAT;
    case MAT_T_INT8:
      return H5T_NATIVE_INT8;
    case MAT_T_UINT8:
      return H5T_NATIVE_UINT8;
    case MAT_T_INT16:
      return H5T_NATIVE_INT16;
    case MAT_T_UINT16:
      return H5T_NATIVE_UINT16;
    case MAT_T_INT32:
      return H5T_NATIVE_INT32;
    case MAT_T_UINT32:
      return H5T_NATIVE_UINT32;
    case MAT_T_INT64:
      return H5T_NATIVE_INT64;
    case MAT_T_UINT64:
      return H5T_NATIVE_UINT64;
    default:
      throw InputError("the array does not hold real numbers");
  }
}

MatlabElements::MatlabElements(const std::shared_ptr<const InputFile>& file)
    : file_(bytes_of(file)) {
  char order = 0;
  file->read(header_bytes - 2, 1, &order);
  is_little_endian_ = order == 'I';
  for (Index offset = header_bytes; offset < file->size();) {
    offset = std::max(variables_.emplace_back(element_at(file_, offset)).end(), offset + tag_bytes);
    file->require_size(offset);
  }
}

MatlabElements::Element MatlabElements::element_at(const ByteSource& source, Index offset) const {
  std::uint8_t tag[tag_bytes];
  source(offset, tag_bytes, tag);
  Index words[2] = {};
  for (int i = 0; i < tag_bytes; ++i)
    words[i / 4] = words[i / 4] * 256 + tag[is_little_endian_ ? i ^ 3 : i];
  // An element of up to four bytes has its length in the upper half of its type.
  return words[0] >> 16 != 0 ? Element{words[0] & 0xffff, offset + 4, words[0] >> 16}
                             : Element{words[0], offset + tag_bytes, words[1]};
}

MatlabElements::Contents MatlabElements::contents_of(std::size_t variable) const {
  if (variable >= variables_.size()) refuse("the lengths of its variables do not add up");
  const Element& stored = variables_[variable];
  if (stored.type != MAT_T_COMPRESSED) return {file_, stored};
  std::vector<Bytef> packed(static_cast<std::size_t>(stored.bytes));
  file_(stored.offset, stored.bytes, packed.data());
  const Element matrix = element_at(inflated(packed, tag_bytes), 0);
  // With room to spare, zlib goes on to the checksum.
  return {inflated(packed, std::min(matrix.end(), stored.bytes * best_compression) + tag_bytes),
          matrix};
}

void MatlabElements::require_intact(std::size_t variable) const {
  static_cast<void>(contents_of(variable));
}

std::shared_ptr<Array> MatlabElements::values_of(std::size_t variable, const Shape& shape) const {
  const auto [source, matrix] = contents_of(variable);
  // The values follow the flags, the extents and the name, each padded to a tag's length.
  Element part = element_at(source, matrix.offset);
  for (int skipped = 0; skipped < 3; ++skipped) {
    const Index padding = (matrix.offset - part.end()) & (tag_bytes - 1);
    part = element_at(source, part.end() + padding);
  }
  const h5::Handle type(
      H5Tcopy(type_of(static_cast<matio_types>(std::min<Index>(part.type, MAT_T_MATRIX)))));
  h5::check(H5Tset_order(type, is_little_endian_ ? H5T_ORDER_LE : H5T_ORDER_BE));
  const auto width = static_cast<Index>(H5Tget_size(type));
  const Index held = std::clamp<Index>(matrix.end() - part.offset, 0, part.bytes) / width;
  if (held < size_of(shape))
    refuse("the array is " + to_string(shape) + ", and holds " + counted(held, "value"));
  char last = 0;
  source(part.offset + size_of(shape) * width - 1, 1, &last);
  return packed_array(shape, type, source, part.offset);
}

}  // namespace miniapp::arrays
