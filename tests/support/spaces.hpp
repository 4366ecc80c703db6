#pragma once
// For the files that call the library on the tests' behalf.

#include "samesum/device/teams.hpp"
#include "samesum/kokkos/spaces.hpp"
#include "support/library.hpp"

namespace test::library {

using Space = Target::Space;
using Default = Kokkos::DefaultExecutionSpace;
using Host = Kokkos::DefaultHostExecutionSpace;

constexpr bool has_device = !samesum::detail::runs_on_host<Default>;

template <class F>
auto with_space(Target target, const F& f) {
#ifdef KOKKOS_ENABLE_SERIAL
  if (target.space == Space::serial) return f(Kokkos::Serial());
#endif
  if (target.space == Space::threads) return f(Host());
  if constexpr (has_device) {
    return f(Default());
  } else {
    return f(samesum::detail::Teams<Default>{{}, std::min(host_threads(), 8)});
  }
}

/// An operand where a space can reach it.
template <class T, class Where>
class Placed {
 public:
  using Memory = typename samesum::detail::SpaceTraits<Where>::Execution::memory_space;

  Placed(const Where& /*space*/, const Operand<T>& operand)
      : operand_(operand),
        on_host_(const_cast<T*>(operand.memory.data()), operand.memory.size()),
        memory_(Kokkos::create_mirror_view_and_copy(Memory(), on_host_)) {}

  template <class Data, std::size_t... Axes>
  [[nodiscard]] auto view() const {
    Kokkos::LayoutStride layout;
    int place = 0;
    for (const std::size_t axis : {Axes...}) {
      layout.dimension[place] = static_cast<std::size_t>(operand_.extents[axis]);
      layout.stride[place++] = static_cast<std::size_t>(operand_.strides[axis]);
    }
    return Kokkos::View<Data, Kokkos::LayoutStride, Memory>(memory_.data(), layout);
  }
  [[nodiscard]] auto vector() const { return view<T*, 1>(); }
  [[nodiscard]] auto vectors() const { return view<T**, 0, 1>(); }
  [[nodiscard]] auto matrix() const { return view<T**, 1, 2>(); }
  [[nodiscard]] auto matrices() const { return view<T***, 0, 1, 2>(); }

  void copy_back() const { Kokkos::deep_copy(on_host_, memory_); }

 private:
  const Operand<T>& operand_;
  Kokkos::View<T*, Kokkos::HostSpace> on_host_;
  Kokkos::View<T*, Memory> memory_;
};

}  // namespace test::library
