#include "miniapp/h5/datasets.hpp"

#include <algorithm>

#include "miniapp/h5/isolated.hpp"
#include "miniapp/model/digest.hpp"

namespace miniapp::h5 {
namespace {

hid_t type_of(Precision precision) {
  return precision == Precision::f32 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
}

/// A slab stays far below MPI-IO's 32-bit counts, and a column-major one is turned in cache.
template <class T>
void write_slabs(hid_t dataset, const Problem& problem, const Tensor& tensor) {
  const Block& block = tensor.block;
  const bool is_row_major = block.count[1] == 1 || block.count[2] == 1 || tensor.strides[2] == 1;
  const Placement placement = problem.result_placement();
  std::vector<T> turned;
  for_each_slab({block.count.begin(), block.count.end()}, [&](const Box& slab, Index /*first*/) {
    const Shape& at = slab.first;
    const Triple part{slab.count[0], slab.count[1], slab.count[2]};
    const T* values = &tensor.at<T>(at[0], at[1], at[2]);
    if (!is_row_major) {
      turned.resize(static_cast<std::size_t>(size_of(slab.count)));
      T* to = turned.data();
      for (Index b = 0; b < part[0]; ++b) {
        for (Index i = 0; i < part[1]; ++i) {
          for (Index j = 0; j < part[2]; ++j) *to++ = tensor.at<T>(at[0] + b, at[1] + i, at[2] + j);
        }
      }
      values = turned.data();
    }
    const std::vector<Box> boxes = placement.boxes_of(
        {block.first[0] + at[0], block.first[1] + at[1], block.first[2] + at[2]}, part);
    // HDF5 copies fastest between selections of the same shape.
    const Shape in_memory = boxes.size() == 1 ? boxes[0].count : slab.count;
    check(H5Dwrite(dataset, native_type<T>(), space_of(in_memory), select(dataset, boxes),
                   H5P_DEFAULT, values));
  });
}

}  // namespace

Handle create_dataset(hid_t group, const std::string& name, Precision precision, const Shape& shape,
                      bool is_shared) {
  constexpr Index most_in_header = 4096;
  const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
  // Values in the header are covered by its checksum.
  if (!is_shared && size_of(shape) > 0 && size_of(shape) <= most_in_header)
    check(H5Pset_layout(creation, H5D_COMPACT));
  check(H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY));
  check(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
  return Handle(H5Dcreate2(group, name.c_str(), type_of(precision), space_of(shape), H5P_DEFAULT,
                           creation, H5P_DEFAULT));
}

void write_block(hid_t dataset, const Problem& problem, const Tensor& tensor) {
  with_precision(tensor.precision, [&]<class T>(T) { write_slabs<T>(dataset, problem, tensor); });
}

void for_each_slab(const Shape& shape, const std::function<void(const Box&, Index first)>& visit) {
  constexpr Index most = Index{1} << 20;
  const Shape strides = row_major_strides(shape);
  for (Index first = 0; first < size_of(shape);) {
    note_progress();
    Box box{coordinates_of(first, shape), shape};
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
      box.count[axis] = std::clamp<Index>(most / strides[axis], 1, shape[axis] - box.first[axis]);
    visit(box, first);
    first += size_of(box.count);
  }
}

StoredArray::StoredArray(hid_t group, const std::string& name)
    : dataset_(H5Dopen2(group, name.c_str(), H5P_DEFAULT)),
      shape_(shape_of(Handle(H5Dget_space(dataset_)))) {
  const Handle type(H5Dget_type(dataset_));
  precision_ = H5Tget_size(type) == sizeof(float) ? Precision::f32 : Precision::f64;
  double bytes = bytes_of(precision_);
  for (const Index extent : shape_) bytes *= static_cast<double>(extent);
  // Another program may have compressed it, and only then has it no plain size.
  const bool has_room = bytes == static_cast<double>(H5Dget_storage_size(dataset_)) ||
                        H5Pget_layout(Handle(H5Dget_create_plist(dataset_))) == H5D_CHUNKED;
  if (H5Tequal(type, type_of(precision_)) <= 0 || !has_room)
    throw Error("a dataset " + in_quotes(name) + " is damaged");
}

std::string StoredArray::digest() const {
  Digest sum = 0;
  with_precision(precision_, [&]<class T>(T) {
    using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    for_each_slab(shape_, [&](const Box& box, Index index) {
      for (const T value : read<T>(box)) sum += digest_element(index++, std::bit_cast<Bits>(value));
    });
  });
  return to_hex(sum);
}

}  // namespace miniapp::h5
