#pragma once

#include <memory>

#include "miniapp/model/names.hpp"
#include "miniapp/model/shape.hpp"

namespace miniapp {

/// One rank's block of an operand or result, in host or device memory. Copies share the values.
struct Tensor {
  Block block;
  Triple strides{1, 1, 1};
  Precision precision = Precision::f64;
  bool on_device = false;
  std::shared_ptr<void> storage;

  template <class T>
  [[nodiscard]] T* data() const {
    return static_cast<T*>(storage.get());
  }

  template <class T>
  [[nodiscard]] T& at(Index item, Index i, Index j) const {
    return data<T>()[item * strides[0] + i * strides[1] + j * strides[2]];
  }

  /// Element `offset` of the storage, on the host.
  [[nodiscard]] double value(Index offset = 0) const {
    return precision == Precision::f32 ? data<float>()[offset] : data<double>()[offset];
  }

  /// Calls f(offset in the storage, index in the whole) for each element of a dense tensor, in the
  /// order of the storage.
  template <class F>
  void for_each(const F& f) const {
    const bool by_rows = strides[2] == 1 && block.count[2] > 1;
    const Index lines = block.count[by_rows ? 1 : 2];
    const Index length = block.count[by_rows ? 2 : 1];
    const Index step = by_rows ? 1 : block.whole[2];
    if (block.size() == 0) return;
    for (Index item = 0, offset = 0; item < block.count[0]; ++item) {
      for (Index line = 0; line < lines; ++line) {
        const Index start = by_rows ? block.index_of(item, line, 0) : block.index_of(item, 0, line);
        for (Index i = 0; i < length; ++i) f(offset++, start + i * step);
      }
    }
  }
};

inline Triple dense_strides(const Triple& count, Layout layout) {
  const Index item = count[1] * count[2];
  return layout == Layout::right ? Triple{item, count[2], 1} : Triple{item, 1, count[1]};
}

}  // namespace miniapp
