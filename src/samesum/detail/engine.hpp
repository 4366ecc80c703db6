#pragma once
// Chooses the engines for an execution space: SIMD workers on a CPU, teams on a GPU.

#include "samesum/detail/host/workers.hpp"
#include "samesum/detail/team/teams.hpp"

namespace samesum::detail {

template <class Space>
auto engine_for(const Space& space) {
  static_assert(Kokkos::is_execution_space<Space>::value,
                "the first argument must be a Kokkos execution space");
  if constexpr (runs_on_host<Space>) {
    return Workers(space);
  } else {
    return Teams<Space>{space};
  }
}

/// Passing Teams where a space is expected runs the GPU engines on that space, even a host one.
template <class Space>
Teams<Space> engine_for(const Teams<Space>& teams) {
  return teams;
}

/// Workspace memory that the engine can reach.
template <class T>
T* reserve_for(const Workers& /*workers*/, Workspace& workspace, Use use, Index count) {
  return workspace.reserve<T>(use, count);
}
template <class T, class Space>
T* reserve_for(const Teams<Space>& teams, Workspace& workspace, Use use, Index count) {
  return teams.template reserve<T>(workspace, use, count);
}

template <class Space>
struct SpaceOf {
  using type = Space;
};
template <class Space>
struct SpaceOf<Teams<Space>> {
  using type = Space;
};

template <class View>
using ElementOf = typename View::non_const_value_type;

template <class View>
Index extent_of(const View& view, int axis = 0) {
  return static_cast<Index>(view.extent(static_cast<std::size_t>(axis)));
}

/// Checks at compile time that the views suit the space and each other.
template <class Space, class First, class... Rest>
constexpr void require_operands() {
  static_assert(Real<ElementOf<First>>, "views must hold float or double");
  static_assert((std::is_same_v<ElementOf<First>, ElementOf<Rest>> && ...),
                "all views must have the same precision");
  using Execution = typename SpaceOf<Space>::type;
  static_assert(
      (Kokkos::SpaceAccessibility<Execution, typename First::memory_space>::accessible && ... &&
       Kokkos::SpaceAccessibility<Execution, typename Rest::memory_space>::accessible),
      "the execution space must be able to reach every view");
}

}  // namespace samesum::detail
