#pragma once
// What matvec and GEMM do before an engine starts.

#include <bit>
#include <stdexcept>

#include "samesum/detail/matrices.hpp"

namespace samesum::detail {

template <SumMode Mode, Real T>
struct WriteEmptySum {
  Output<Mode, T> out;

  SAMESUM_INLINE void operator()(Index i) const {
    const Matrices<T>& c = out.c;
    out.write(&c[i / c.columns / c.rows](i / c.columns % c.rows, i % c.columns), T{0});
  }
};

template <SumMode Mode, Real T>
void write_empty_sums(const Workers& /*workers*/, const Output<Mode, T>& out) {
  for (Index i = 0; i < out.c.size(); ++i) WriteEmptySum<Mode, T>{out}(i);
}

template <class Space, SumMode Mode, Real T>
void write_empty_sums(const Teams<Space>& teams, const Output<Mode, T>& out) {
  teams.for_each("samesum::empty_sums", out.c.size(), WriteEmptySum<Mode, T>{out});
  teams.space.fence();
}

inline void require_valid(const Blocking& b) {
  const auto is_power_of_two = [](Index x) {
    return std::has_single_bit(static_cast<std::uint64_t>(x));
  };
  if (!is_power_of_two(b.slab_depth) || !is_power_of_two(b.panel_depth) || b.slab_depth < 64 ||
      b.slab_depth > smaller<Index>(b.panel_depth, 2048) ||
      smaller(b.slab_rows, smaller(b.panel_rows, b.panel_columns)) < 1) {
    throw std::invalid_argument(
        "samesum::Blocking: sizes must be positive, and depths powers of two "
        "with 64 <= slab_depth <= min(panel_depth, 2048)");
  }
}

/// Calls multiply(engine, workspace, product) unless there is nothing to sum.
template <class Space, SumMode Mode, Real T, class Multiply>
Index run_product(const Space& space, Workspace* workspace, const MatrixProduct<Mode, T>& product,
                  const Multiply& multiply) {
  return in_default_environment([&]() -> Index {
    const auto engine = engine_for(space);
    if (product.out.c.size() == 0) return 0;
    // As in BLAS, alpha = 0 reads neither operand.
    if (product.a.columns == 0 || product.out.alpha == 0) {
      write_empty_sums(engine, product.out);
      return 0;
    }
    return multiply(engine, *WorkspaceLease(workspace), product);
  });
}

}  // namespace samesum::detail
