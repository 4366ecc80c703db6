// Stops a program that was built for a newer CPU, before anything else in it has run.
//
// The build compiles this file with the kernels' flags, so that the macros say what they need. The
// functions themselves use only the instructions of the first x86-64.

#include <cstdio>
#include <cstdlib>

#if defined(__x86_64__)

#include "miniapp/model/errors.hpp"

namespace {

#define MINIAPP_BASELINE __attribute__((target("arch=x86-64")))
#define MINIAPP_TEXT(token) #token
// A macro that is defined expands to 1, and one that is not keeps its name.
#define MINIAPP_REQUIRE(macro, feature) \
  require(MINIAPP_TEXT(macro)[0] == '1', __builtin_cpu_supports(feature) != 0, feature)

MINIAPP_BASELINE void require(bool is_needed, bool is_present, const char* feature) {
  if (!is_needed || is_present) return;
  std::fprintf(
      stderr,
      "miniapp: this build needs a CPU with %s, and this one has none. Build on this machine, "
      "or with SAMESUM_NATIVE=OFF and a -march that it has in CMAKE_CXX_FLAGS.\n",
      feature);
  std::_Exit(miniapp::status::failure);
}

MINIAPP_BASELINE __attribute__((constructor(101))) void require_instruction_sets() {
  __builtin_cpu_init();
  MINIAPP_REQUIRE(__AVX__, "avx");
  MINIAPP_REQUIRE(__AVX2__, "avx2");
  MINIAPP_REQUIRE(__FMA__, "fma");
  MINIAPP_REQUIRE(__BMI2__, "bmi2");
  MINIAPP_REQUIRE(__AVX512F__, "avx512f");
  MINIAPP_REQUIRE(__AVX512VL__, "avx512vl");
  MINIAPP_REQUIRE(__AVX512DQ__, "avx512dq");
  MINIAPP_REQUIRE(__AVX512BW__, "avx512bw");
  MINIAPP_REQUIRE(__AVX512VBMI__, "avx512vbmi");
  MINIAPP_REQUIRE(__AVX512VBMI2__, "avx512vbmi2");
  MINIAPP_REQUIRE(__AVX512VPOPCNTDQ__, "avx512vpopcntdq");
}

}  // namespace

#endif
