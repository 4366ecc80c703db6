#include "samesum/core/workers.hpp"

#include <atomic>
#include <exception>

#include "samesum/core/environment.hpp"

namespace samesum::detail {

// A worker may fail to allocate, and an exception must not leave a parallel region.
void Workers::run_in_parallel(const char* label, Task task) const {
  std::atomic<bool> has_failed = false;
  std::exception_ptr first_failure;
  launch_(space_, label, size_, [&](int worker) {
    try {
      const DefaultEnvironment environment;
      task(worker);
    } catch (...) {
      if (!has_failed.exchange(true)) first_failure = std::current_exception();
    }
  });
  if (first_failure) std::rethrow_exception(first_failure);
}

}  // namespace samesum::detail
