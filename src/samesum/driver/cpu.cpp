// Chooses among the host engines that the build compiled. This file uses no instruction that the
// first CPU of its architecture lacks, so any CPU gets as far as the message.

#include "samesum/cpu.hpp"

#include <cstdlib>
#include <stdexcept>
#include <string>

#include "samesum/driver/engine.hpp"

namespace samesum {
namespace {

struct Target {
  const char* name;
  int simd_bytes;
};
constexpr Target targets[] = {{"baseline", 16}, {"avx2", 32}, {"avx512", 64}};

CpuTarget widest_of_this_cpu() {
#ifdef __x86_64__
  __builtin_cpu_init();
  if (!(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2")))
    return CpuTarget::baseline;
  const bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                          __builtin_cpu_supports("avx512dq") &&
                          __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512cd");
  return has_avx512 ? CpuTarget::avx512 : CpuTarget::avx2;
#else
  return CpuTarget::baseline;
#endif
}

CpuTarget choose_target() {
  const char* const given = std::getenv("SAMESUM_CPU");
  const std::string ceiling = given == nullptr ? "" : given;
  bool is_allowed = ceiling.empty();
  bool could_run = false;
  std::string built;
  for (int t = static_cast<int>(std::size(targets)) - 1; t >= 0; --t) {
    is_allowed = is_allowed || targets[t].name == ceiling;
    if ((SAMESUM_BUILT_TARGETS >> t & 1) == 0) continue;
    could_run = static_cast<CpuTarget>(t) <= widest_of_this_cpu();
    if (is_allowed && could_run) return static_cast<CpuTarget>(t);
    built.insert(0, built.empty() ? "" : " or ").insert(0, targets[t].name);
  }
  if (could_run)
    throw std::invalid_argument("samesum: SAMESUM_CPU is '" + ceiling + "', and this build has " +
                                built);
  throw std::runtime_error("samesum: this build needs a CPU with " + built +
                           ". For this one, build with -DSAMESUM_CPU_TARGETS=baseline");
}

}  // namespace

CpuTarget cpu_target() {
  static const CpuTarget target = choose_target();
  return target;
}

int simd_bytes() { return targets[static_cast<int>(cpu_target())].simd_bytes; }

namespace detail {

template <Real T>
std::unique_ptr<Engine<T>> host_engine(const Workers& workers, Workspace* workspace) {
  return with_cpu_target([&](auto target) { return engine_of<T, target>(workers, workspace); });
}

template std::unique_ptr<Engine<float>> host_engine(const Workers&, Workspace*);
template std::unique_ptr<Engine<double>> host_engine(const Workers&, Workspace*);

}  // namespace detail
}  // namespace samesum
