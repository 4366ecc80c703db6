#pragma once
// Which of the CPU's instructions the kernels use. This header needs no Kokkos.

#include <type_traits>

#include "samesum/core/compiler.hpp"

namespace samesum {

/// From the narrowest to the widest. `baseline` is what the compiler's own flags give, which on Arm
/// is NEON.
enum class CpuTarget { baseline, avx2, avx512 };

/// The widest target that the library was built for, this CPU has, and the environment variable
/// SAMESUM_CPU allows. Throws std::runtime_error if the CPU is too old, and
/// std::invalid_argument if the variable allows none.
SAMESUM_EXPORT CpuTarget cpu_target();

/// The size of that target's SIMD registers.
SAMESUM_EXPORT int simd_bytes();

#ifdef SAMESUM_BUILT_TARGETS
/// Calls f with `cpu_target` as a constant, for code that samesum_compile_for_each_cpu builds. Bit
/// i of the macro says whether it builds target number i.
template <int Target = 0, class F>
decltype(auto) with_cpu_target(const F& f) {
  constexpr std::integral_constant<CpuTarget, static_cast<CpuTarget>(Target)> target;
  constexpr int rest = SAMESUM_BUILT_TARGETS >> Target;
  if constexpr (rest == 1) {
    return f(target);
  } else {
    if constexpr (rest % 2 == 1) {
      if (cpu_target() == target) return f(target);
    }
    return with_cpu_target<Target + 1>(f);
  }
}
#endif

}  // namespace samesum
