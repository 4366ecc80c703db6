#pragma once
// The elementary functions need rounding to nearest, subnormals and no traps. Those in `unguarded`
// assume it, for loops that have already set the default modes. Those in samesum::math see to it.

#include <cstdint>
#include <optional>

#include "samesum/detail/environment.hpp"

namespace samesum::detail {

#ifndef SAMESUM_DEVICE_PASS
/// One read of the control register, which is far cheaper than setting it.
SAMESUM_HOST_INLINE bool has_default_modes() {
#if defined(__x86_64__)
  constexpr std::uint32_t status_flags = 0x3f;
  constexpr std::uint32_t all_traps_masked = 0x1f80;
  std::uint32_t control = 0;
  asm volatile("stmxcsr %0" : "=m"(control));
  return (control & ~status_flags) == all_traps_masked;
#elif defined(__aarch64__)
  std::uint64_t control = 0;
  asm volatile("mrs %0, fpcr" : "=r"(control));
  return control == 0;
#else
  return false;
#endif
}

/// x, at this point of the program. Compilers move arithmetic across changes of the modes, but
/// cannot move it before its pinned argument or after its pinned result.
template <class V>
SAMESUM_HOST_INLINE V pinned(V x) {
  asm volatile("" : "+m"(x));
  return x;
}
#endif

/// Function(x...), whatever the thread's modes are. A device has none.
template <auto Function, class... V>
SAMESUM_INLINE auto guarded(V... x) {
#ifdef SAMESUM_DEVICE_PASS
  return Function(x...);
#else
  std::optional<DefaultEnvironment> environment;
  if (__builtin_expect(!has_default_modes(), 0)) environment.emplace();
  return pinned(Function(pinned(x)...));
#endif
}

}  // namespace samesum::detail
