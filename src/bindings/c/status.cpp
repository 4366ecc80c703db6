#include <new>
#include <stdexcept>

#include "bindings/c/calls.hpp"

namespace {

// Of a fixed size, so that reporting a lack of memory takes none.
thread_local char last_error[512];

}  // namespace

const char* samesum_last_error() { return last_error; }

samesum_status samesum::bindings::c::guarded(const char* function, CallBody body) noexcept {
  try {
    body({function});
    return SAMESUM_OK;
  } catch (const std::bad_alloc&) {
    std::snprintf(last_error, sizeof(last_error), "%s: out of memory", function);
    return SAMESUM_OUT_OF_MEMORY;
  } catch (const std::exception& error) {
    std::snprintf(last_error, sizeof(last_error), "%s", error.what());
    const bool is_invalid = dynamic_cast<const std::invalid_argument*>(&error) != nullptr;
    return is_invalid ? SAMESUM_INVALID_ARGUMENT : SAMESUM_FAILURE;
  }
}
