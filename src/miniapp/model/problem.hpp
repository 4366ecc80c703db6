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

namespace miniapp {

struct Pattern {
  int index = 0;  // in the table of patterns
  double parameter = 0;
};

/// An array if there is one, and otherwise a pattern.
struct Operand {
  std::string label;
  Pattern pattern;
  std::shared_ptr<const Array> array;
  /// Its one matrix or vector serves every item of the problem's batch.
  bool is_shared = false;
};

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

  [[nodiscard]] int operands() const;
  /// Terms in each output.
  [[nodiscard]] Index terms() const { return kernel == Kernel::gemm ? k : n; }

  /// A shared operand has one item.
  [[nodiscard]] Triple a_extents() const;
  [[nodiscard]] Triple b_extents() const;
  [[nodiscard]] Triple result_extents() const;
  /// The axes of a result's triple that users see: none for a scalar.
  [[nodiscard]] Shape visible(Triple triple) const;
  [[nodiscard]] Shape result_shape() const { return visible(result_extents()); }

  /// "1e6" or "8 of 100 x 200".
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
