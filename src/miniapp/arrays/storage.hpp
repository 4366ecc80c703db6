#pragma once
// The forms in which readers hand over values. HDF5's datatypes describe, and convert, the
// numbers of every format.

#include <functional>
#include <memory>
#include <vector>

#include "miniapp/h5/handle.hpp"
#include "miniapp/model/array.hpp"

namespace miniapp::arrays {

/// Sets the holder and the digits for values of an integer or floating-point type.
void describe_type(Array& array, hid_t type);
hid_t type_of(Holder holder);

/// Reads so many bytes at an offset.
using ByteSource = std::function<void(Index offset, Index bytes, void* to)>;

/// Values that follow each other with no gaps, from byte `start` on.
std::shared_ptr<Array> packed_array(Shape shape, hid_t type, ByteSource source, Index start = 0);

/// The same, for doubles in memory.
std::shared_ptr<Array> array_of(Shape shape, std::vector<double> values);

/// Zeros, but for the entries. Those with one index add up, with a note.
std::shared_ptr<Array> sparse_array(Shape shape, std::vector<Entry> entries);

/// An array of two axes or more, with the axes of its matrices swapped.
std::shared_ptr<Array> transposed(const std::shared_ptr<const Array>& array);

}  // namespace miniapp::arrays
