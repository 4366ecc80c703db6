// The little that parsing asks of the kernels, so that the fuzzer needs no Kokkos. Folding a
// constant here gives its first operand, which is as good an input as the true value.

#include "miniapp/kernels/kernels.hpp"
#include "miniapp/kernels/runtime.hpp"
#include "miniapp/model/errors.hpp"
#include "miniapp/patterns/info.hpp"

namespace miniapp {

std::span<const patterns::Info> patterns::all() {
  static constexpr Info some[] = {{"normal", true},
                                  {"ill_conditioned", false, {"condition", 1e20, 1, 1e60, 1e300}}};
  return some;
}

Operand pattern_operand(const std::string& name) {
  if (name == "normal") return {name, {0, 0}, nullptr};
  if (name == "ill_conditioned") return {name, {1, 1e20}, nullptr};
  if (name == stencil_name) return stencil_operand(7);
  throw InputError(unknown_name("pattern", name, {"normal"}));
}

Constant evaluate(const Formula& formula, Constant /*x*/) { return formula.program.at(0).constant; }
std::vector<Backend> built_backends() { return {Backend::serial}; }
bool has_blas() { return true; }

}  // namespace miniapp
