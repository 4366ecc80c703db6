#include "miniapp/deck/sizes.hpp"

#include <algorithm>
#include <array>
#include <cmath>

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

Index required_n(const Problem& problem, const Size& n) {
  if (n.value) return *n.value;
  throw InputError(name_of(problem.kernel) + " needs the size `n`" +
                   (problem.operands() == 0 ? "" : ", or an operand that has one"));
}

void infer_dense_sizes(Problem& problem, const GivenSizes& given) {
  const Kernel kernel = problem.kernel;
  Size batch{"batch", given.batch};
  Size m{"m", given.m};
  Size n{"n", given.n};
  Size k{"k", given.k};
  const std::array operands{&problem.a, &problem.b};
  std::array<std::optional<Index>, 2> items;  // of each operand that is an array
  bool has_stack = false;

  for (int operand = 0; operand < problem.operands(); ++operand) {
    const auto place = static_cast<std::size_t>(operand);
    const Array* const array = operands[place]->array.get();
    if (array == nullptr) continue;
    const std::string from = described(*array, operand);
    const Form& form = form_of(kernel, operand);
    const bool is_x = has_matrices(kernel) && form[2] == Extent::one;
    const bool is_stack = (has_matrices(kernel) && array->shape.size() == 3) ||
                          (is_x && has_rows_of_vectors(*array, batch.value, n.value));
    const std::optional<Placement> placement = arrays::place(*array, problem, operand, is_stack);
    if (!placement) {
      throw InputError(fmt::format("{} needs {} to be a {}{}", name_of(kernel), from,
                                   is_x ? "vector" : "matrix",
                                   is_stack ? " for each item of the batch" : ""));
    }
    has_stack = has_stack || is_stack;
    const Triple extents = placement->extents();
    items[place] = extents[0];
    // As in NumPy, an operand of one item goes with a batch of any size.
    if (items[place] != 1) batch.learn(extents[0], from);
    for (const std::size_t axis : {1U, 2U}) {
      if (form[axis] == Extent::one) continue;
      (form[axis] == Extent::m ? m : form[axis] == Extent::n ? n : k).learn(extents[axis], from);
    }
  }
  const bool both_are_single = items[0] == 1 && items[1] == 1;
  if (batch.value ? both_are_single : has_stack) batch.learn(1, "a and b");
  for (std::size_t i = 0; i < operands.size(); ++i)
    operands[i]->is_shared = items[i] == 1 && batch.value.value_or(1) != 1;
  if (!n.value && problem.a.array) n.value = k.value;

  problem.batch = batch.value;
  problem.n = required_n(problem, n);
  problem.m = problem.info().takes("m") ? m.value.value_or(problem.n) : 1;
  problem.k = problem.info().takes("k") ? k.value.value_or(problem.n) : 1;
  if (problem.integral && problem.n == 0)
    throw InputError("the midpoint rule needs n to be at least 1");
}

/// A pattern is m by n. An array's n is its last extent, and its m the product of the others.
void infer_axis(Problem& problem, const GivenSizes& given) {
  const Array* const array = problem.a.array.get();
  Size m{"m", given.m};
  Size n{"n", given.n};
  const Shape shape = array != nullptr
                          ? array->shape
                          : Shape{m.value.value_or(required_n(problem, n)), required_n(problem, n)};
  const Index rank = std::ssize(shape);
  const Index axis = given.axis.value();
  if (axis < -rank || axis >= rank) {
    throw InputError(
        fmt::format("there is no axis {}: {} has {}", axis,
                    array != nullptr ? described(*array, 0) : "a pattern is m x n, and so",
                    rank == 0   ? "none"
                    : rank == 1 ? "only axis 0"
                                : fmt::format("axes 0 to {}", rank - 1)));
  }
  problem.set_axis(shape, static_cast<std::size_t>((axis + rank) % rank));
  if (array == nullptr) return;
  m.learn(problem.m, described(*array, 0));
  n.learn(problem.n, described(*array, 0));
}

/// The deck's n is the side of a stencil's cube, or the columns of a matrix from a file.
void infer_sparse_sizes(Problem& problem, const GivenSizes& given) {
  constexpr Index largest_side = 1 << 16;
  const Array* const x = problem.b.array.get();
  if (x != nullptr) {
    const bool is_vector = std::ranges::count(x->shape, 1) + 1 >= std::ssize(x->shape);
    const bool is_cube = x->shape.size() == 3 && std::ranges::count(x->shape, x->shape[0]) == 3;
    if (!is_vector && (!is_cube || problem.a.array)) {
      throw InputError(fmt::format("spmv needs {} to be a vector{}", described(*x, 1),
                                   problem.a.array ? "" : " or a cube; the matrix goes under `a`"));
    }
  }
  Size n{"n", given.n};
  if (problem.a.array) {
    problem.set_sparse(problem.a.sparse);
    n.learn(problem.n, described(*problem.a.array, 0));
  } else {
    if (!n.value && x != nullptr) n.value = std::llround(std::cbrt(size_of(x->shape)));
    const Index side = required_n(problem, n);
    if (side > largest_side) {
      throw InputError(
          fmt::format("n is the side of the stencil's cube, and may be at most {}", largest_side));
    }
    problem.set_sparse(stencil_matrix(problem.a.stencil_points, side));
  }
  if (x == nullptr) return;
  Size columns{"the length of x", problem.n,
               problem.a.array ? described(*problem.a.array, 0)
                               : fmt::format("the stencil's cube of side {}", *n.value)};
  columns.learn(size_of(x->shape), described(*x, 1));
}

}  // namespace

void infer_sizes(Problem& problem, const GivenSizes& given) {
  if (has_sparse_matrix(problem.kernel)) {
    infer_sparse_sizes(problem, given);
  } else if (has_axis(problem.kernel)) {
    infer_axis(problem, given);
  } else {
    infer_dense_sizes(problem, given);
  }
  for (const Triple& extents :
       {problem.a_extents(), problem.b_extents(), problem.result_extents()}) {
    const double values = static_cast<double>(extents[0]) * static_cast<double>(extents[1]) *
                          static_cast<double>(extents[2]);
    if (values > 0x1p53) {
      throw InputError(fmt::format(
          "{} of {} needs {:.3g} bytes of memory for one array, which no machine has",
          name_of(problem.kernel), problem.sizes(), values * bytes_of(problem.precision)));
    }
  }
}

}  // namespace miniapp::deck
