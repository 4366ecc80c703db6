#pragma once
// What a deck asks for.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "miniapp/model/array.hpp"
#include "miniapp/model/formula.hpp"
#include "miniapp/model/names.hpp"
#include "miniapp/model/placement.hpp"
#include "miniapp/model/sparse.hpp"

namespace miniapp {

struct Pattern {
  int index = 0;  // in the table of patterns
  double parameter = 0;
};

/// An array if there is one, and otherwise a stencil or a pattern.
struct Operand {
  std::string label;
  Pattern pattern;
  std::shared_ptr<const Array> array;
  /// Its one matrix or vector serves every item of the problem's batch.
  bool is_shared = false;
  int stencil_points = 0;
  /// What the array or the stencil becomes, for a kernel that takes a sparse matrix.
  std::shared_ptr<const SparseMatrix> sparse{};
};

inline constexpr std::string_view stencil_name = "stencil";

inline Operand stencil_operand(int points) {
  return {
      std::string(stencil_name) + "(" + std::to_string(points) + ")", {}, nullptr, false, points};
}

/// Everything that decides the true answer.
struct Problem {
  Kernel kernel = Kernel::sum;
  Precision precision = Precision::f64;
  std::optional<Index> batch;
  Index m = 1;
  Index n = 1;
  Index k = 1;
  std::uint64_t seed = 0;
  Operand a;
  Operand b;
  std::shared_ptr<const Integral> integral;
  /// For a sum along an axis: the operand's shape, and that axis.
  Shape shape{};
  std::size_t axis = 0;

  /// Each also sets m and n.
  void set_sparse(std::shared_ptr<const SparseMatrix> matrix);
  void set_axis(Shape of_operand, std::size_t summed);

  [[nodiscard]] const KernelInfo& info() const { return info_of(kernel); }
  [[nodiscard]] int operands() const { return operands_of(kernel); }
  [[nodiscard]] const Operand& operand(int which) const { return which == 0 ? a : b; }
  [[nodiscard]] Index size(Extent extent) const;
  /// The most terms in one output.
  [[nodiscard]] Index terms() const { return size(info().terms); }

  /// A shared operand has one item.
  [[nodiscard]] Triple a_extents() const;
  [[nodiscard]] Triple b_extents() const;
  [[nodiscard]] Triple result_extents() const;
  /// The result as users see it, which has no axes if it is a scalar.
  [[nodiscard]] Placement result_placement() const;
  [[nodiscard]] Shape result_shape() const { return result_placement().shape; }

  /// "1e6", "8 of 100x200" or "100x200 axis 0".
  [[nodiscard]] std::string sizes() const;
  /// The operands' labels, or the integral.
  [[nodiscard]] std::string data() const;
  /// All of it, in one line.
  [[nodiscard]] std::string description() const;
};

/// One row of the table, and one group of the result file.
struct Case {
  std::shared_ptr<const Problem> problem;  // Cases of one problem are adjacent.
  Mode mode = Mode::exact;
  Backend backend = Backend::serial;
  Layout layout = Layout::right;
  int repeats = 3;
  bool verify = true;
  bool store = true;
};

/// Asks for the cases that differ only in their data to be timed in turns.
struct Experiment {
  int rounds = 0;
  double visit_seconds = 0;
};

struct Deck {
  std::string path;
  std::string text;
  std::vector<std::string> settings;  // from --set
  std::vector<Case> cases;
  std::vector<std::shared_ptr<const Array>> judged;
  std::optional<Experiment> experiment;
  std::vector<std::string> input_files;
  std::vector<std::string> notes;
  bool states_precision = false;  // rather than leaving it to the operands
};

/// 1000000 as "1e6", and 4096 as it is.
std::string short_size(Index size);

}  // namespace miniapp
