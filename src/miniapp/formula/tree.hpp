#pragma once
// A formula between parsing and compiling.

#include <cstdint>
#include <vector>

#include "miniapp/model/formula.hpp"

namespace miniapp::formula {

struct Node {
  enum class Kind : std::uint8_t { x, constant, operation };

  Kind kind = Kind::x;
  Operation operation = Operation::load;
  Constant constant{};
  std::vector<Node> children{};
};

/// Throws InputError if the formula needs more slots than there are.
std::vector<Instruction> compile(const Node& root);

}  // namespace miniapp::formula
