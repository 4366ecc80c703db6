#pragma once

#include <algorithm>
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

  /// Cuts `count` elements of a dense tensor, from `offset` on, into runs along its fastest axis.
  /// Calls f(offset, length, the first's coordinates in the block, that axis) for each.
  template <class F>
  void for_each_run(Index offset, Index count, const F& f) const {
    const std::size_t fastest = strides[2] == 1 && block.count[2] > 1 ? 2 : 1;
    const Index length = block.count[fastest];
    const Index lines = block.count[3 - fastest];
    if (count == 0) return;
    Triple at{offset / length / lines};
    at[3 - fastest] = offset / length % lines;
    at[fastest] = offset % length;
    for (const Index end = offset + count; offset < end; at[fastest] = 0) {
      const Index run = std::min(length - at[fastest], end - offset);
      f(offset, run, at, fastest);
      offset += run;
      if (++at[3 - fastest] == lines) at = {at[0] + 1};
    }
  }
};

inline Triple dense_strides(const Triple& count, Layout layout) {
  const Index item = count[1] * count[2];
  return layout == Layout::right ? Triple{item, count[2], 1} : Triple{item, 1, count[1]};
}

}  // namespace miniapp
