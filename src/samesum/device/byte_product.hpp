#pragma once

#include <cstdint>

#include "samesum/core/compiler.hpp"

namespace samesum::detail {

/// For each plane, c = a b^T, or c += a b^T if it `continues`. All three are dense and row-major,
/// with sizes in multiples of 32, as matrix units want them. As a kernel it is the portable form.
struct ByteProduct {
  const std::int8_t* a;
  const std::int8_t* b;
  std::int32_t* c;
  int rows;
  int columns;
  int depth;
  int planes;
  bool continues;

  [[nodiscard]] Index outputs() const { return Index{planes} * rows * columns; }

  [[nodiscard]] ByteProduct plane(Index p) const {
    return {a + p * rows * depth,
            b + p * columns * depth,
            c + p * rows * columns,
            rows,
            columns,
            depth,
            1,
            continues};
  }

  SAMESUM_INLINE void operator()(Index output) const {
    const Index row = output / columns;
    const std::int8_t* const left = a + row * depth;
    const std::int8_t* const right = b + (row / rows * columns + output % columns) * depth;
    std::int32_t sum = continues ? c[output] : 0;
    for (int k = 0; k < depth; ++k) sum += left[k] * right[k];
    c[output] = sum;
  }
};

}  // namespace samesum::detail
