#pragma once
// Shields the library from the calling thread's rounding mode, traps and flushing of subnormals.
// Merely loading a library that was linked with -ffast-math can turn flushing on.

#include <cfenv>
#include <stdexcept>

#include "samesum/detail/portability.hpp"

namespace samesum::detail {

class DefaultEnvironment {
 public:
#ifdef FE_DFL_MODE  // C23. It skips the status flags, which cost most of the time.
  DefaultEnvironment() {
    fegetmode(&saved_);
    fesetmode(FE_DFL_MODE);
  }
  ~DefaultEnvironment() { fesetmode(&saved_); }
#else
  DefaultEnvironment() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultEnvironment() { std::fesetenv(&saved_); }
#endif
  DefaultEnvironment(const DefaultEnvironment&) = delete;
  DefaultEnvironment& operator=(const DefaultEnvironment&) = delete;

 private:
#ifdef FE_DFL_MODE
  femode_t saved_{};
#else
  std::fenv_t saved_{};
#endif
};

/// For code that may run on a device, whose arithmetic has no modes.
#ifdef SAMESUM_DEVICE_PASS
struct ThreadEnvironment {};
#else
using ThreadEnvironment = DefaultEnvironment;
#endif

// Compilers move arithmetic across changes of the environment, but not out of this call.
template <class F>
SAMESUM_NOINLINE auto call_in_place(const F& f) {
  // Clang can be told to reassociate without setting a macro. It then makes this 2^-60.
  const volatile double given[] = {1, 0x1p-60};
  const double one = given[0];
  if ((one + given[1]) - one != 0)
    throw std::logic_error("samesum needs IEEE arithmetic: compile without -fassociative-math");
  return f();
}

template <class F>
auto in_default_environment(const F& f) {
  const DefaultEnvironment environment;
  return call_in_place(f);
}

}  // namespace samesum::detail
