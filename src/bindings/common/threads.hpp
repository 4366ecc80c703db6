#pragma once
// The threads of the calls that have no execution space. They are the library's own, and not
// OpenMP's, whose pool may be missing from a program, and does not survive a fork.

#include "samesum/core/workers.hpp"

namespace samesum::bindings {

/// The workers for a call from this thread. Inside an OpenMP region that is this thread alone.
SAMESUM_EXPORT detail::Workers own_workers();

/// Sets the most threads that a call may use. Zero restores the default.
SAMESUM_EXPORT void set_threads(int count);

}  // namespace samesum::bindings
