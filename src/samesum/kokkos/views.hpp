#pragma once
// From Views to the plain pointers and strides that the driver takes.

#include <array>

#include "samesum/kokkos/spaces.hpp"

namespace samesum::detail {

template <class View>
using ElementOf = typename View::non_const_value_type;

template <class View>
concept IsView = Kokkos::is_view<View>::value;
template <class View>
concept IsVector = IsView<View> && 1 == rank_of<View>;

inline namespace SAMESUM_TARGET {

template <class Space, class Memory>
constexpr void require_reach() {
  static_assert(
      Kokkos::SpaceAccessibility<typename SpaceTraits<Space>::Execution, Memory>::accessible,
      "the execution space must be able to reach every view");
}

template <class View>
class StridesOf {
 public:
  explicit StridesOf(const View& view) {
    for (unsigned axis = 0; axis != extents_.size(); ++axis) {
      extents_[axis] = static_cast<Index>(view.extent(axis));
      strides_[axis] = static_cast<Index>(view.stride(axis));
    }
  }

  operator Strides() const { return {extents_, strides_}; }  // NOLINT(google-explicit-constructor)

 private:
  std::array<Index, rank_of<View>> extents_{};
  std::array<Index, rank_of<View>> strides_{};
};

/// A view of `Rank` axes, or of those behind a leading batch axis, as matrices of T.
template <class T, int Rank, class Space, class View>
Matrices<T> as_matrices(const View& view) {
  static_assert(Real<ElementOf<View>>, "views must hold float or double");
  static_assert(std::is_same_v<ElementOf<View>, std::remove_const_t<T>>,
                "all views must have the same precision");
  static_assert(std::is_const_v<T> || !std::is_const_v<typename View::value_type>,
                "the output must be writable");
  require_reach<Space, typename View::memory_space>();
  constexpr int lead = rank_of<View> - Rank;
  static_assert(lead == 0 || lead == 1, "a view has the wrong rank for this operation");
  const auto extent = [&](unsigned axis) { return static_cast<Index>(view.extent(axis)); };
  const auto stride = [&](unsigned axis) { return static_cast<Index>(view.stride(axis)); };
  Matrices<T> matrices{view.data(), extent(lead), 1, stride(lead), 1};
  if constexpr (Rank == 2) {
    matrices.columns = extent(lead + 1);
    matrices.column_stride = stride(lead + 1);
  }
  if constexpr (lead == 1) {
    matrices.batch = extent(0);
    matrices.batch_stride = stride(0);
  }
  return matrices;
}

template <class T, class Space, class View>
Matrices<const T> as_vector(const View& view) {
  static_assert(rank_of<View> == 1, "this operation takes views of rank 1");
  return as_matrices<const T, 1, Space>(view);
}

/// `Rank` is 1 for matvec and 2 for GEMM.
template <int Rank, class Space, class A, class B, class C>
auto as_product(ElementOf<C> alpha, const A& a, const B& b, ElementOf<C> beta, const C& c) {
  using T = ElementOf<C>;
  return MatrixProduct<T>{as_matrices<const T, 2, Space>(a),
                          as_matrices<const T, Rank, Space>(b),
                          {as_matrices<T, Rank, Space>(c), alpha, beta}};
}

}  // namespace SAMESUM_TARGET
}  // namespace samesum::detail
