#pragma once
// The arrays and series of a case.

#include <functional>
#include <string>
#include <vector>

#include "miniapp/h5/handle.hpp"
#include "miniapp/model/problem.hpp"
#include "miniapp/model/tensor.hpp"

namespace miniapp::h5 {

/// Its place in the file is fixed now, so that ranks can later fill it without changing any
/// structure. `is_shared` says whether they will.
Handle create_dataset(hid_t group, const std::string& name, Precision precision, const Shape& shape,
                      bool is_shared);

/// Writes a rank's dense block of an array that has the shape of the problem's result.
void write_block(hid_t dataset, const Problem& problem, const Tensor& tensor);

/// Visits an array in row-major order, in boxes of a few megabytes. `first` counts the elements
/// before the box.
void for_each_slab(const Shape& shape, const std::function<void(const Box&, Index first)>& visit);

/// A dataset of f32 or f64 values.
class StoredArray {
 public:
  /// Throws Error unless it is one, and the file has room for as many values as it claims.
  StoredArray(hid_t group, const std::string& name);

  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] Precision precision() const { return precision_; }

  template <class T = double>
  [[nodiscard]] std::vector<T> read(const Box& box) const {
    std::vector<T> values(static_cast<std::size_t>(size_of(box.count)));
    check(H5Dread(dataset_, native_type<T>(), space_of(box.count), select(dataset_, box),
                  H5P_DEFAULT, values.data()));
    return values;
  }

  [[nodiscard]] std::string digest() const;

 private:
  Handle dataset_;
  Shape shape_;
  Precision precision_;
};

}  // namespace miniapp::h5
