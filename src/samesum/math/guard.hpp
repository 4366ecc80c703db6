#pragma once
// The elementary functions need rounding to nearest, subnormals and no traps. Those in
// samesum::math see to it. Those in samesum::math::unguarded assume it, as a functor of
// samesum::reduce may.

#include "samesum/core/environment.hpp"

namespace samesum::detail {

#ifndef SAMESUM_DEVICE_PASS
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
  const DefaultEnvironment environment;
  return pinned(Function(pinned(x)...));
#endif
}

namespace unguarded {}

}  // namespace samesum::detail

namespace samesum::math {
namespace unguarded = detail::unguarded;
}
