#pragma once
// Defined in a file that the build writes, so that a new commit recompiles only that.

namespace miniapp::build {

extern const char* const version;
extern const char* const commit;
extern const char* const compiler;
extern const char* const flags;

}  // namespace miniapp::build
