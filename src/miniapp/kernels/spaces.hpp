#pragma once
// From run-time choices to the library's types.

#include <stdexcept>

#include "miniapp/kernels/call.hpp"
#include "samesum/detail/engine.hpp"
#include "samesum/modes.hpp"

namespace miniapp {

struct Formula;

using DeviceMemory = Kokkos::DefaultExecutionSpace::memory_space;

template <class F>
auto with_space(Backend backend, const F& f) {
#ifdef KOKKOS_ENABLE_SERIAL
  if (backend == Backend::serial) return f(Kokkos::Serial());
#endif
#ifdef KOKKOS_ENABLE_OPENMP
  if (backend == Backend::openmp) return f(Kokkos::OpenMP());
#endif
#ifdef KOKKOS_ENABLE_CUDA
  if (backend == Backend::cuda) return f(Kokkos::Cuda());
#endif
#ifdef KOKKOS_ENABLE_HIP
  if (backend == Backend::hip) return f(samesum::detail::Hip());
#endif
  throw std::logic_error("the " + name_of(backend) + " back end is not built");
}

template <class F>
auto with_target(Target target, const F& f) {
#ifdef KOKKOS_ENABLE_OPENMP
  if (target.team_size > 0) return f(samesum::detail::Teams<Kokkos::OpenMP>{{}, target.team_size});
#endif
  return with_space(target.backend, f);
}

/// The table of modes. `blas` has the bound of `naive`, and its own way to run.
template <class F>
auto with_mode(Mode mode, const F& f) {
  switch (mode) {
    case Mode::pairwise:
      return f(samesum::pairwise);
    case Mode::kahan:
      return f(samesum::kahan);
    case Mode::doubled:
      return f(samesum::doubled);
    case Mode::exact:
      return f(samesum::exact);
    case Mode::naive:
    case Mode::blas:
      break;
  }
  return f(samesum::naive);
}

/// Calls f(space, mode) with the call's.
template <class F>
auto dispatch(const Call& call, const F& f) {
  return with_target(call.target, [&](const auto& space) {
    return with_mode(call.mode, [&](auto mode) { return f(space, mode); });
  });
}

/// A view of the given axes of a tensor, as `space` sees it.
template <class Data, int... Axes, class Space>
auto view_of(const Space& /*space*/, const Tensor& tensor) {
  using Memory = typename samesum::detail::SpaceOf<Space>::type::memory_space;
  using View = Kokkos::View<Data, Kokkos::LayoutStride, Memory, Kokkos::MemoryUnmanaged>;
  Kokkos::LayoutStride layout;
  int place = 0;
  for (const std::size_t axis : {std::size_t{Axes}...}) {
    layout.dimension[place] = static_cast<std::size_t>(tensor.block.count[axis]);
    layout.stride[place++] = static_cast<std::size_t>(tensor.strides[axis]);
  }
  return View(tensor.data<typename View::value_type>(), layout);
}

/// Item `item` of a batch.
inline Tensor item_of(const Tensor& tensor, Index item) {
  Tensor one = tensor;
  one.block.count[0] = 1;
  one.storage = {tensor.storage,
                 tensor.data<char>() + item * tensor.strides[0] * bytes_of(tensor.precision)};
  return one;
}

// Each is compiled in its own object for each precision.
template <class T>
Index run_reduction(const Call& call);
template <class T>
Index run_integration(const Call& call);
template <class T>
Index run_matvec(const Call& call);
template <class T>
Index run_gemm(const Call& call);
template <class T>
T evaluate_in(const Formula& formula, T x);
Index run_blas(const Call& call);

}  // namespace miniapp
