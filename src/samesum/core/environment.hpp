#pragma once
// Shields the library from the calling thread's rounding mode, traps and flushing of subnormals.
// Merely loading a library that was linked with -ffast-math can turn flushing on.

#include <cfenv>
#include <cstdint>
#include <stdexcept>

#include "samesum/core/compiler.hpp"

namespace samesum::detail {

/// One read of the control register, which is far cheaper than setting it.
SAMESUM_HOST_INLINE bool has_default_modes() {
#if defined(SAMESUM_DEVICE_PASS)
  return true;
#elif defined(__x86_64__)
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

class DefaultEnvironment {
 public:
  SAMESUM_HOST_INLINE DefaultEnvironment() : is_changed_(!has_default_modes()) {
    if (!is_changed_) [[likely]]
      return;
    std::fegetenv(&callers_);
    std::fesetenv(FE_DFL_ENV);
  }
  SAMESUM_HOST_INLINE ~DefaultEnvironment() {
    if (is_changed_) [[unlikely]]
      std::fesetenv(&callers_);
  }
  DefaultEnvironment(const DefaultEnvironment&) = delete;
  DefaultEnvironment& operator=(const DefaultEnvironment&) = delete;

 private:
  bool is_changed_;
  std::fenv_t callers_;
};

/// For code that may run on a device, whose arithmetic has no modes.
#ifdef SAMESUM_DEVICE_PASS
struct ThreadEnvironment {};
#else
using ThreadEnvironment = DefaultEnvironment;
#endif

/// Clang can be told to reassociate without setting a macro. It then makes this difference 2^-60.
SAMESUM_HOST_INLINE void require_ieee_arithmetic() {
  const volatile double given[] = {1, 0x1p-60};
  const double one = given[0];
  if ((one + given[1]) - one == given[1])
    throw std::logic_error("samesum needs IEEE arithmetic: compile without -fassociative-math");
}

// Compilers move arithmetic across changes of the environment, but not out of this call.
template <class F>
SAMESUM_NOINLINE auto call_in_place(const F& f) {
  require_ieee_arithmetic();
  return f();
}

template <class F>
auto in_default_environment(const F& f) {
  const DefaultEnvironment environment;
  return call_in_place(f);
}

}  // namespace samesum::detail
