#pragma once
// A replacement for floating-point atomics. docs/sparse.md is its manual.

#include "samesum/kokkos/sparse.hpp"

namespace samesum::inline SAMESUM_TARGET {

/// out(index(i)) += values(i) for every i. Each output that an index names becomes the true sum of
/// its old value and its terms, rounded once, so the order of the terms changes nothing. The others
/// keep their bits. `out` must not overlap the operands. If an index is out of range, this throws
/// std::invalid_argument and writes nothing. Waits for the result.
template <class Space, detail::IsView Indices, detail::IsView Values, detail::IsView Out,
          class T = detail::ElementOf<Out>>
void scatter_add(const Space& space, const Indices& index, const Values& values, const Out& out,
                 Workspace* workspace = nullptr) {
  detail::scatter_add<T>(
      "samesum::scatter_add", *detail::sparse_engine_for<T>(space, workspace),
      {detail::as_indices<Space>(index), detail::as_strided<const T, Space>(values),
       detail::as_strided<T, Space>(out)});
}

}  // namespace samesum::inline SAMESUM_TARGET
