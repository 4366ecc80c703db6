#include "miniapp/arrays/storage.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

namespace miniapp::arrays {
namespace {

/// Calls f(first index, count, place in the box) for each run of the box that is contiguous in the
/// array.
template <class F>
void for_each_run(const Shape& shape, const Box& box, const F& f) {
  const Shape strides = row_major_strides(shape);
  std::size_t outer = shape.size();
  Index run = 1;
  while (outer > 0) {
    --outer;
    run *= box.count[outer];
    if (box.count[outer] != shape[outer]) break;
  }
  const Index size = size_of(box.count);
  for (Index place = 0; place < size; place += run) {
    Index index = 0;
    Index rest = place;
    for (std::size_t axis = shape.size(); axis-- > 0; rest /= box.count[axis]) {
      index += (box.first[axis] + rest % box.count[axis]) * strides[axis];
    }
    f(index, run, place);
  }
}

class PackedArray final : public Array {
 public:
  PackedArray(hid_t type, ByteSource source, Index start)
      : type_(H5Tcopy(type)), source_(std::move(source)), start_(start) {
    describe_type(*this, type);
  }

  /// A holder is never narrower than what it holds, so the values are converted in place.
  void read(const Box& box, void* values) const override {
    const auto width = static_cast<Index>(H5Tget_size(type_));
    for_each_run(stored_shape(), box, [&](Index index, Index count, Index place) {
      source_(start_ + index * width, count * width, static_cast<char*>(values) + place * width);
    });
    h5::check(H5Tconvert(type_, type_of(holder), static_cast<std::size_t>(size_of(box.count)),
                         values, nullptr, H5P_DEFAULT));
  }

 private:
  h5::Handle type_;
  ByteSource source_;
  Index start_;
};

class SparseArray final : public Array {
 public:
  explicit SparseArray(std::vector<Entry> entries) : entries_(std::move(entries)) {}

  void read(const Box& box, void* values) const override {
    auto* const dense = static_cast<double*>(values);
    std::fill_n(dense, size_of(box.count), 0.0);
    for_each_run(stored_shape(), box, [&](Index index, Index count, Index place) {
      auto entry = std::partition_point(entries_.begin(), entries_.end(),
                                        [&](const Entry& e) { return e.index < index; });
      for (; entry != entries_.end() && entry->index < index + count; ++entry)
        dense[place + entry->index - index] = entry->value;
    });
  }

 private:
  std::vector<Entry> entries_;
};

}  // namespace

void describe_type(Array& array, hid_t type) {
  const std::size_t bytes = H5Tget_size(type);
  std::size_t widest = 2 * bytes;  // An integer's bits must fit in the significand.
  array.digits = 0;
  if (H5Tget_class(type) == H5T_FLOAT) {
    std::size_t fraction_bits = 0;
    h5::check(H5Tget_fields(type, nullptr, nullptr, nullptr, nullptr, &fraction_bits));
    array.digits = static_cast<int>(fraction_bits) + 1;
    widest = bytes;
  }
  array.holder = widest <= sizeof(float)    ? Holder::single
                 : widest <= sizeof(double) ? Holder::twice
                                            : Holder::extended;
}

hid_t type_of(Holder holder) {
  if (holder == Holder::single) return H5T_NATIVE_FLOAT;
  return holder == Holder::twice ? H5T_NATIVE_DOUBLE : H5T_NATIVE_LDOUBLE;
}

std::shared_ptr<Array> packed_array(Shape shape, hid_t type, ByteSource source, Index start) {
  auto array = std::make_shared<PackedArray>(type, std::move(source), start);
  array->shape = std::move(shape);
  return array;
}

std::shared_ptr<Array> array_in_memory(Shape shape, hid_t type, const void* values,
                                       std::shared_ptr<const void> owner) {
  return packed_array(std::move(shape), type,
                      [values, kept = std::move(owner)](Index offset, Index bytes, void* to) {
                        std::memcpy(to, static_cast<const char*>(values) + offset,
                                    static_cast<std::size_t>(bytes));
                      });
}

std::shared_ptr<Array> array_of(Shape shape, std::vector<double> values) {
  const auto owner = std::make_shared<const std::vector<double>>(std::move(values));
  return array_in_memory(std::move(shape), H5T_NATIVE_DOUBLE, owner->data(), owner);
}

std::shared_ptr<Array> sparse_array(Shape shape, std::vector<Entry> entries) {
  auto array = std::make_shared<SparseArray>(std::move(entries));
  array->shape = std::move(shape);
  return array;
}

}  // namespace miniapp::arrays
