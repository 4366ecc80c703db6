// MATLAB's format 4: for each matrix five integers, a name and the values. matio takes a sparse
// one's entries to be sorted by column, which SciPy's are not.

#include <cmath>
#include <cstdint>

#include "miniapp/arrays/formats.hpp"
#include "miniapp/arrays/input_file.hpp"
#include "miniapp/arrays/load.hpp"
#include "miniapp/arrays/matlab.hpp"
#include "miniapp/arrays/storage.hpp"

namespace miniapp::arrays {
namespace {

enum class Kind { dense, text, sparse };

struct Matrix {
  std::string name;
  Kind kind;
  bool is_complex;
  Shape shape;
  h5::Handle type;
  Index start;
  Index end;
};

Matrix matrix_at(const InputFile& file, Index offset) {
  std::int32_t header[5];
  file.read(offset, sizeof(header), header);
  // The first number's thousands are 0 for little-endian IEEE numbers, and 1 for big-endian.
  const auto* const bytes = reinterpret_cast<const std::uint8_t*>(header);
  const bool is_big = bytes[2] != 0;
  h5::check(H5Tconvert(is_big ? H5T_STD_I32BE : H5T_STD_I32LE, H5T_NATIVE_INT32, 5, header, nullptr,
                       H5P_DEFAULT));
  const auto [code, rows, columns, imaginary, name_bytes] = header;
  const hid_t types[] = {H5T_IEEE_F64LE, H5T_IEEE_F32LE, H5T_STD_I32LE,
                         H5T_STD_I16LE,  H5T_STD_U16LE,  H5T_STD_U8LE};
  const int digits = code - (is_big ? 1000 : 0);
  if (digits < 0 || digits / 10 >= std::ssize(types) || digits % 10 > 2 || name_bytes < 1 ||
      name_bytes > 4096)
    refuse_matlab("a matrix has no valid header");
  const std::string name = file.text(offset + Index{sizeof(header)}, name_bytes);
  Matrix matrix{name.substr(0, name.find('\0')),
                static_cast<Kind>(digits % 10),
                imaginary != 0,
                {rows, columns},
                h5::Handle(H5Tcopy(types[digits / 10])),
                offset + Index{sizeof(header)} + name_bytes,
                0};
  h5::check(H5Tset_order(matrix.type, is_big ? H5T_ORDER_BE : H5T_ORDER_LE));
  matrix.end = matrix.start + checked_size(matrix.shape) *
                                  static_cast<Index>(H5Tget_size(matrix.type)) *
                                  (matrix.is_complex ? 2 : 1);
  file.require_size(matrix.end);
  return matrix;
}

/// Each row is an entry's row, column and value, counting from 1. The last holds the extents.
std::shared_ptr<Array> from_triples(const Array& triples) {
  if (triples.shape[1] == 4) refuse_complex();
  if (triples.shape[1] != 3 || triples.shape[0] == 0)
    refuse_matlab("a sparse matrix has no extents");
  const std::vector<double> table = values_of(triples, 0, size_of(triples.shape));
  const auto whole = [&](std::size_t at, Index least, Index most) {
    if (table[at] != std::trunc(table[at]) || table[at] < static_cast<double>(least) ||
        table[at] > static_cast<double>(most))
      refuse_matlab("a sparse matrix has an index outside it");
    return static_cast<Index>(table[at]);
  };
  const std::size_t last = table.size() - 3;
  const Shape shape{whole(last, 0, INT32_MAX), whole(last + 1, 0, INT32_MAX)};
  checked_size(shape);
  std::vector<Entry> entries;
  for (std::size_t at = 0; at < last; at += 3)
    entries.push_back(
        {(whole(at + 1, 1, shape[1]) - 1) * shape[0] + whole(at, 1, shape[0]) - 1, table[at + 2]});
  return sparse_array(shape, std::move(entries));
}

}  // namespace

std::shared_ptr<Array> open_matlab4(const Request& request) {
  const auto file = std::make_shared<const InputFile>(request.path);
  std::vector<Index> offsets;
  MatlabNames names;
  for (Index offset = 0; offset < file->size();) {
    const Matrix matrix = matrix_at(*file, offset);
    names.add(matrix.name, matrix.kind != Kind::text);
    offsets.push_back(std::exchange(offset, matrix.end));
  }
  const Matrix matrix = matrix_at(*file, offsets[names.choose(request.name)]);
  if (matrix.is_complex) refuse_complex();
  auto array = packed_array(matrix.shape, matrix.type, bytes_of(file), matrix.start);
  array->column_major = true;
  if (matrix.kind == Kind::sparse) array = from_triples(*array);
  array->label = matrix.name;
  return array;
}

}  // namespace miniapp::arrays
