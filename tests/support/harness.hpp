#pragma once
// For tests of the program's parts.

#include "miniapp/kernels/kernels.hpp"
#include "miniapp/kernels/runtime.hpp"
#include "support/common.hpp"

namespace test {

using namespace miniapp;

inline constexpr Mode reproducible_modes[] = {Mode::pairwise, Mode::kahan, Mode::doubled,
                                              Mode::exact};

template <class T>
inline constexpr Precision precision_of = sizeof(T) == 4 ? Precision::f32 : Precision::f64;

template <class T>
T run_integral(Backend backend, Mode mode, const Integral& integral, Index n) {
  Call call;
  call.backend = backend;
  call.kernel = Kernel::integrate;
  call.mode = mode;
  call.points = n;
  call.result = allocate("result", {}, precision_of<T>);
  set_integral(call, integral);
  execute(call);
  return *call.result.data<T>();
}

}  // namespace test
