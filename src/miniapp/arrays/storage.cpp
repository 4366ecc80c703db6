#include "miniapp/arrays/storage.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "miniapp/model/names.hpp"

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
  explicit SparseArray(std::vector<Entry> stored)
      : entries_(std::make_shared<std::vector<Entry>>(std::move(stored))) {
    entries = entries_;
  }

  void read(const Box& box, void* values) const override {
    auto* const dense = static_cast<double*>(values);
    std::fill_n(dense, size_of(box.count), 0.0);
    for_each_run(stored_shape(), box, [&](Index index, Index count, Index place) {
      auto entry = std::partition_point(entries_->begin(), entries_->end(),
                                        [&](const Entry& e) { return e.index < index; });
      for (; entry != entries_->end() && entry->index < index + count; ++entry)
        dense[place + entry->index - index] = entry->value;
    });
  }

 private:
  std::shared_ptr<const std::vector<Entry>> entries_;  // A dense format clears the public copy.
};

class TransposedArray final : public Array {
 public:
  explicit TransposedArray(std::shared_ptr<const Array> array) : array_(std::move(array)) {
    label = array_->label;
    shape = array_->shape;
    holder = array_->holder;
    digits = array_->digits;
    batch_last = array_->batch_last;
    notes = array_->notes;
    source_files = array_->source_files;
    const std::size_t rank = shape.size();
    const std::size_t first = batch_last ? 0 : rank - 2;
    std::swap(shape[first], shape[first + 1]);
    // A matrix is its transpose in the other order, with nothing moved.
    column_major = array_->column_major != (rank == 2);
    if (rank == 2) entries = array_->entries;
    axis_ = array_->column_major ? rank - 2 - first : first;
  }

  void read(const Box& box, void* values) const override {
    if (shape.size() == 2) return array_->read(box, values);
    Box stored = box;
    std::swap(stored.first[axis_], stored.first[axis_ + 1]);
    std::swap(stored.count[axis_], stored.count[axis_ + 1]);
    const std::size_t width = H5Tget_size(type_of(holder));
    std::vector<char> bytes(static_cast<std::size_t>(size_of(box.count)) * width);
    array_->read(stored, bytes.data());
    const auto rows = static_cast<std::size_t>(box.count[axis_]);
    const auto columns = static_cast<std::size_t>(box.count[axis_ + 1]);
    const std::size_t run =
        static_cast<std::size_t>(row_major_strides(box.count)[axis_ + 1]) * width;
    auto* to = static_cast<char*>(values);
    for (std::size_t matrix = 0; matrix < bytes.size(); matrix += rows * columns * run) {
      for (std::size_t i = 0; i < rows; ++i) {
        for (std::size_t j = 0; j < columns; ++j)
          to = std::copy_n(&bytes[matrix + (j * rows + i) * run], run, to);
      }
    }
  }

 private:
  std::shared_ptr<const Array> array_;
  std::size_t axis_;  // the first of the two stored axes that are swapped
};

struct Repeats {
  Index added = 0;
  Index rounded = 0;
};

/// Sorts the entries, and leaves one for each index.
Repeats add_repeats(std::vector<Entry>& entries) {
  const auto is_before = [](const Entry& a, const Entry& b) { return a.index < b.index; };
  if (!std::is_sorted(entries.begin(), entries.end(), is_before))
    std::stable_sort(entries.begin(), entries.end(), is_before);
  Repeats repeats;
  std::size_t kept = 0;
  for (const Entry entry : entries) {
    if (kept == 0 || entries[kept - 1].index != entry.index) {
      entries[kept++] = entry;
      continue;
    }
    double& total = entries[kept - 1].value;
    const double sum = total + entry.value;
    // Taking the larger term from the sum is exact, so it gives the other only if nothing was lost.
    if (std::islessgreater(sum - total, entry.value) ||
        std::islessgreater(sum - entry.value, total))
      ++repeats.rounded;
    total = sum;
    ++repeats.added;
  }
  entries.resize(kept);
  return repeats;
}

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
  array.holder = widest <= sizeof(float)    ? Holder::as_float
                 : widest <= sizeof(double) ? Holder::as_double
                                            : Holder::as_long_double;
}

hid_t type_of(Holder holder) {
  if (holder == Holder::as_float) return H5T_NATIVE_FLOAT;
  return holder == Holder::as_double ? H5T_NATIVE_DOUBLE : H5T_NATIVE_LDOUBLE;
}

std::shared_ptr<Array> packed_array(Shape shape, hid_t type, ByteSource source, Index start) {
  auto array = std::make_shared<PackedArray>(type, std::move(source), start);
  array->shape = std::move(shape);
  return array;
}

std::shared_ptr<Array> array_of(Shape shape, std::vector<double> values) {
  const auto kept = std::make_shared<const std::vector<double>>(std::move(values));
  return packed_array(std::move(shape), H5T_NATIVE_DOUBLE,
                      [kept](Index offset, Index bytes, void* to) {
                        std::memcpy(to, reinterpret_cast<const char*>(kept->data()) + offset,
                                    static_cast<std::size_t>(bytes));
                      });
}

std::shared_ptr<Array> sparse_array(Shape shape, std::vector<Entry> entries) {
  const Repeats repeats = add_repeats(entries);
  auto array = std::make_shared<SparseArray>(std::move(entries));
  array->shape = std::move(shape);
  if (repeats.added > 0) {
    array->notes.push_back(
        "added " + counted(repeats.added, "repeated value") + " in the file's order" +
        (repeats.rounded > 0
             ? "; " + std::to_string(repeats.rounded) + " of those additions rounded"
             : ""));
  }
  return array;
}

std::shared_ptr<Array> transposed(const std::shared_ptr<const Array>& array) {
  auto swapped = std::make_shared<TransposedArray>(array);
  if (array->half_units) swapped->half_units = transposed(array->half_units);
  return swapped;
}

}  // namespace miniapp::arrays
