#include "miniapp/arrays/matlab_elements.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <new>

#include <matio.h>
#include <zlib.h>

#include "miniapp/arrays/matlab.hpp"
#include "miniapp/model/names.hpp"

namespace miniapp::arrays {
namespace {

constexpr Index header_bytes = 128;
constexpr Index tag_bytes = 8;
// An array's parts start with its flags, extents and name. A struct's go on with its fields' names.
constexpr std::size_t first_value_part = 3;
constexpr std::size_t first_field_part = 5;
constexpr Index best_compression = 1100;  // zlib's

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
  if (status != Z_OK && status != Z_STREAM_END) refuse_matlab("in its compressed data, " + cause);
  return [plain, size](Index offset, Index bytes, void* to) {
    if (offset + bytes > size) refuse_matlab("its compressed data ends early");
    std::memcpy(to, plain.get() + offset, static_cast<std::size_t>(bytes));
  };
}

hid_t stored_type(Index type) {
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

}  // namespace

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
  if (variable >= variables_.size()) refuse_matlab("the lengths of its variables do not add up");
  const Element& stored = variables_[variable];
  if (stored.type != MAT_T_COMPRESSED) return {file_, stored};
  std::vector<Bytef> packed(static_cast<std::size_t>(stored.bytes));
  file_(stored.offset, stored.bytes, packed.data());
  const Element matrix = element_at(inflated(packed, tag_bytes), 0);
  // With room to spare, zlib goes on to the checksum.
  return {inflated(packed, std::min(matrix.end(), stored.bytes * best_compression) + tag_bytes),
          matrix};
}

MatlabElements::Contents MatlabElements::contents_of(const Route& route) const {
  Contents contents = contents_of(route[0]);
  for (std::size_t depth = 1; depth < route.size(); ++depth)
    contents.matrix = part_of(contents, first_field_part + route[depth]);
  return contents;
}

MatlabElements::Element MatlabElements::part_of(const Contents& contents,
                                                std::size_t number) const {
  const auto& [source, matrix] = contents;
  Element part = element_at(source, matrix.offset);
  for (std::size_t skipped = 0; skipped < number; ++skipped) {
    // Each part is padded to a tag's length.
    const Index padding = (matrix.offset - part.end()) & (tag_bytes - 1);
    part = element_at(source, part.end() + padding);
  }
  part.bytes = std::clamp<Index>(matrix.end() - part.offset, 0, part.bytes);
  return part;
}

std::shared_ptr<Array> MatlabElements::numbers_in(const Contents& contents,
                                                  const Element& part) const {
  const h5::Handle type(H5Tcopy(stored_type(part.type)));
  h5::check(H5Tset_order(type, is_little_endian_ ? H5T_ORDER_LE : H5T_ORDER_BE));
  char last = 0;
  contents.source(part.end() - 1, 1, &last);
  return packed_array({part.bytes / static_cast<Index>(H5Tget_size(type))}, type, contents.source,
                      part.offset);
}

std::shared_ptr<Array> MatlabElements::values_of(const Route& route, const Shape& shape) const {
  const Contents contents = contents_of(route);
  auto array = numbers_in(contents, part_of(contents, first_value_part));
  if (array->shape[0] < size_of(shape))
    refuse_matlab("the array is " + to_string(shape) + ", and holds " +
                  counted(array->shape[0], "value"));
  array->shape = shape;
  return array;
}

std::shared_ptr<Array> MatlabElements::sparse_values_of(const Route& route,
                                                        const Shape& shape) const {
  const Contents contents = contents_of(route);
  const auto rows = numbers_in(contents, part_of(contents, first_value_part));
  const auto starts = numbers_in(contents, part_of(contents, first_value_part + 1));
  Element values = part_of(contents, first_value_part + 2);
  // MATLAB tags the bytes of a logical matrix as doubles.
  if (values.type == MAT_T_DOUBLE && values.bytes == rows->shape[0]) values.type = MAT_T_UINT8;
  return from_sparse_columns(shape, *starts, *rows, *numbers_in(contents, values));
}

}  // namespace miniapp::arrays
