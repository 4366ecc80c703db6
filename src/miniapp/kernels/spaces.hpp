#pragma once
// From a call's run-time choices to Kokkos's types.

#include <stdexcept>

#include <Kokkos_Core.hpp>

#include "miniapp/kernels/call.hpp"

namespace miniapp {

using DeviceMemory = Kokkos::DefaultExecutionSpace::memory_space;

template <class Space>
inline constexpr bool is_host_space =
    Kokkos::SpaceAccessibility<Space, Kokkos::HostSpace>::accessible;

template <class F>
auto with_space(Backend backend, const F& f) {
#ifdef KOKKOS_ENABLE_SERIAL
  if (backend == Backend::serial) return f(Kokkos::Serial());
#endif
#ifdef KOKKOS_ENABLE_OPENMP
  if (backend == Backend::openmp) return f(Kokkos::OpenMP());
#endif
#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
  if (is_device(backend)) return f(Kokkos::DefaultExecutionSpace());
#endif
  throw std::logic_error("the " + name_of(backend) + " back end is not built");
}

/// Tensors of T, as `Space` sees them.
template <class Space, class T>
class Views {
 public:
  static auto vector(const Tensor& tensor) { return view_of<T*, 1>(tensor); }
  static auto vectors(const Tensor& tensor) { return view_of<T**, 0, 1>(tensor); }
  static auto rows(const Tensor& tensor) { return view_of<T**, 0, 2>(tensor); }
  static auto matrix(const Tensor& tensor) { return view_of<T**, 1, 2>(tensor); }
  static auto matrices(const Tensor& tensor) { return view_of<T***, 0, 1, 2>(tensor); }

 private:
  template <class Data, std::size_t... Axes>
  static auto view_of(const Tensor& tensor) {
    Kokkos::LayoutStride layout;
    int place = 0;
    for (const std::size_t axis : {Axes...}) {
      layout.dimension[place] = static_cast<std::size_t>(tensor.block.count[axis]);
      layout.stride[place++] = static_cast<std::size_t>(tensor.strides[axis]);
    }
    return Kokkos::View<Data, Kokkos::LayoutStride, typename Space::memory_space,
                        Kokkos::MemoryUnmanaged>(tensor.data<T>(), layout);
  }
};

/// Calls f(space, views) for the call's back end and precision.
template <class F>
Index with_views(const Call& call, const F& f) {
  return with_precision(call.result.precision, [&]<class T>(T) {
    return with_space(call.backend,
                      [&]<class Space>(const Space& space) { return f(space, Views<Space, T>{}); });
  });
}

/// The same, for an f that returns the result.
template <class F>
Index store_scalar(const Call& call, const F& f) {
  return with_views(call, [&](const auto& space, const auto& views) {
    auto value = f(space, views);
    *call.result.data<decltype(value)>() = value;
    return Index{0};
  });
}

}  // namespace miniapp
