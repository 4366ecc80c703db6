#include "miniapp/deck/sizes.hpp"

#include <array>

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

std::string described(const Array& array, int operand) {
  return fmt::format("{} ({}, {})", operand == 0 ? "a" : "b", array.label, to_string(array.shape));
}

/// Whether the rows of matvec's b are the vectors of a batch. `batch` and `n` are as far as the
/// deck and `a` tell.
bool has_rows_of_vectors(const Array& b, std::optional<Index> batch, std::optional<Index> n) {
  if (b.shape.size() != 2 || b.shape[0] == 1) return false;
  const Index rows = b.shape[0];
  // A single column is one vector, unless the batch needs so many vectors of one element.
  if (b.shape[1] == 1) return batch == rows && n.value_or(1) == 1;
  if (batch.value_or(1) != 1) return true;
  if (rows == n) {
    throw InputError(fmt::format(
        "matvec needs {} to be a vector, or to have one in each row. To multiply by its columns, "
        "use `kernel: gemm`{}",
        described(b, 1),
        b.shape[1] == n ? fmt::format("; by its rows, give `batch: {}`", rows) : ""));
  }
  return n.has_value();
}

}  // namespace

void settle_sizes(Problem& problem, const GivenSizes& given) {
  const Kernel kernel = problem.kernel;
  Size batch{"batch", given.batch};
  Size m{"m", given.m};
  Size n{"n", given.n};
  Size k{"k", given.k};
  Size& terms = kernel == Kernel::gemm ? k : n;
  const std::array operands{&problem.a, &problem.b};
  std::array<std::optional<Index>, 2> items;  // of each operand that is an array
  bool has_stack = false;

  for (int operand = 0; operand < problem.operands(); ++operand) {
    const auto place = static_cast<std::size_t>(operand);
    const Array* const array = operands[place]->array.get();
    if (array == nullptr) continue;
    const std::string from = described(*array, operand);
    const bool is_x = operand == 1 && kernel == Kernel::matvec;
    const bool is_stack = (has_matrices(kernel) && array->shape.size() == 3) ||
                          (is_x && has_rows_of_vectors(*array, batch.value, n.value));
    const arrays::Role role = arrays::role_of(kernel, operand, is_stack);
    const std::optional<arrays::Placement> placement = arrays::place(*array, role);
    if (!placement) {
      throw InputError(fmt::format("{} needs {} to be a {}{}", name_of(kernel), from,
                                   is_x ? "vector" : "matrix",
                                   is_stack ? " for each item of the batch" : ""));
    }
    has_stack = has_stack || is_stack;
    items[place] = placement->extents[0];
    // As in NumPy, an operand of one item goes with a batch of any size.
    if (items[place] != 1) batch.learn(placement->extents[0], from);
    (role == arrays::Role::left_matrix ? m : terms).learn(placement->extents[1], from);
    if (role == arrays::Role::left_matrix) terms.learn(placement->extents[2], from);
    if (role == arrays::Role::right_matrix) n.learn(placement->extents[2], from);
  }
  const bool both_are_single = items[0] == 1 && items[1] == 1;
  if (batch.value ? both_are_single : has_stack) batch.learn(1, "a and b");
  for (std::size_t i = 0; i < operands.size(); ++i)
    operands[i]->is_shared = items[i] == 1 && batch.value.value_or(1) != 1;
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
