#include "miniapp/deck/sizes.hpp"

#include <fmt/format.h>

#include "miniapp/arrays/load.hpp"
#include "miniapp/model/errors.hpp"

namespace miniapp::deck {
namespace {

/// A size, and who first stated it.
struct Size {
  std::string name;
  std::optional<Index> value;
  std::string origin = "the deck";

  void learn(Index extent, const std::string& from) {
    if (value && *value != extent) {
      throw InputError(fmt::format("the shapes do not match: {} is {} from {}, but {} from {}",
                                   name, *value, origin, extent, from));
    }
    if (!value) origin = from;
    value = extent;
  }
};

}  // namespace

void settle_sizes(Problem& problem, const GivenSizes& given) {
  const Kernel kernel = problem.kernel;
  Size batch{"batch", given.batch};
  Size m{"m", given.m};
  Size n{"n", given.n};
  Size k{"k", given.k};
  Size& terms = kernel == Kernel::gemm ? k : n;
  const auto is_stack = [](const Operand& o) { return o.array && o.array->shape.size() == 3; };
  const bool is_batched =
      has_matrices(kernel) && (given.batch || is_stack(problem.a) || is_stack(problem.b));

  for (int operand = 0; operand < problem.operands(); ++operand) {
    const Array* const array = (operand == 0 ? problem.a : problem.b).array.get();
    if (array == nullptr) continue;
    const std::string from =
        fmt::format("{} ({}, {})", operand == 0 ? "a" : "b", array->label, to_string(array->shape));
    const arrays::Role role = arrays::role_of(kernel, operand, is_batched);
    const std::optional<arrays::Placement> placement = arrays::place(*array, role);
    if (!placement) {
      const char* const kind = operand == 1 && kernel == Kernel::matvec ? "vector" : "matrix";
      throw InputError(fmt::format("{} needs {} to be a {}{}", name_of(kernel), from, kind,
                                   is_batched ? " for each item of the batch" : ""));
    }
    if (is_batched) batch.learn(placement->extents[0], from);
    (role == arrays::Role::left_matrix ? m : terms).learn(placement->extents[1], from);
    if (role == arrays::Role::left_matrix) terms.learn(placement->extents[2], from);
    if (role == arrays::Role::right_matrix) n.learn(placement->extents[2], from);
  }
  if (!n.value && kernel == Kernel::gemm && problem.a.array) n.value = k.value;
  if (!n.value)
    throw InputError(name_of(kernel) + " needs the size `n`" +
                     (kernel == Kernel::integrate ? "" : ", or an operand that has one"));
  if (kernel == Kernel::integrate && *n.value == 0)
    throw InputError("the midpoint rule needs n to be at least 1");

  problem.batch = batch.value;
  problem.n = *n.value;
  problem.m = has_matrices(kernel) ? m.value.value_or(problem.n) : 1;
  problem.k = kernel == Kernel::gemm ? k.value.value_or(problem.n) : 1;
  for (const Triple& extents :
       {problem.a_extents(), problem.b_extents(), problem.result_extents()}) {
    const double values = static_cast<double>(extents[0]) * static_cast<double>(extents[1]) *
                          static_cast<double>(extents[2]);
    if (values > 0x1p53) {
      throw InputError(
          fmt::format("{} of {} needs {:.3g} bytes of memory for one array, which no machine has",
                      name_of(kernel), problem.sizes(), values * bytes_of(problem.precision)));
    }
  }
}

}  // namespace miniapp::deck
