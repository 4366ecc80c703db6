// Orders a formula's operations to use few slots. Which subexpression goes first changes no value.

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <numeric>

#include "miniapp/formula/tree.hpp"
#include "miniapp/model/errors.hpp"

namespace miniapp::formula {
namespace {

constexpr double largest_multiplied_power = 1024;

Operation reversed(Operation operation) {
  if (operation == Operation::subtract) return Operation::subtract_reversed;
  return operation == Operation::divide ? Operation::divide_reversed : operation;
}

bool is_leaf(const Node& node) { return node.kind != Node::Kind::operation; }

class Compiler {
 public:
  /// Leaves the node's value in `top`, using slots from `free` on.
  void emit(const Node& node, int free) {
    if (is_leaf(node)) {
      if (node.kind != Node::Kind::x || !program_.empty()) with_leaf(Operation::load, node);
    } else if (node.children.size() == 1) {
      emit(node.children[0], free);
      program_.push_back({node.operation});
    } else if (is_multiplied_out(node)) {
      emit_power(node, free);
    } else if (node.operation == Operation::pow || node.operation == Operation::fma) {
      emit_on_slots(node, free);
    } else {
      emit_binary(node, free);
    }
  }

  std::vector<Instruction> finish() { return std::move(program_); }

 private:
  static bool is_multiplied_out(const Node& node) {
    if (node.operation != Operation::pow || node.children[0].kind == Node::Kind::constant ||
        node.children[1].kind != Node::Kind::constant)
      return false;
    const double power = node.children[1].constant.f64;
    return power == std::trunc(power) && std::abs(power) <= largest_multiplied_power;
  }

  /// Sethi and Ullman's number: how many values must be held at once.
  int need(const Node& node) {
    if (is_leaf(node)) return 0;
    if (const auto known = needs_.find(&node); known != needs_.end()) return known->second;
    int most = 0;
    int held = 0;
    for (const std::size_t child : neediest_first(node))
      most = std::max(most, need(node.children[child]) + held++);
    return needs_[&node] = std::max(most, 1);
  }

  std::vector<std::size_t> neediest_first(const Node& node) {
    std::vector<std::size_t> order(node.children.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) {
      return need(node.children[a]) > need(node.children[b]);
    });
    return order;
  }

  void with_leaf(Operation operation, const Node& leaf) {
    program_.push_back({operation,
                        leaf.kind == Node::Kind::x ? std::int8_t{0} : Instruction::no_slot,
                        Instruction::no_slot, leaf.constant});
  }

  /// The slot that holds the node's value.
  std::int8_t emit_to_slot(const Node& node, int free) {
    if (node.kind == Node::Kind::x) return 0;
    if (free >= Formula::slots) throw InputError("the formula holds too many values at once");
    emit(node, free);
    program_.push_back({Operation::save, static_cast<std::int8_t>(free)});
    return static_cast<std::int8_t>(free);
  }

  void emit_binary(const Node& node, int free) {
    const bool left_first = neediest_first(node)[0] == 0;
    const Node& first = node.children[left_first ? 0 : 1];
    const Node& second = node.children[left_first ? 1 : 0];
    if (is_leaf(second)) {
      emit(first, free);
      return with_leaf(left_first ? node.operation : reversed(node.operation), second);
    }
    const std::int8_t slot = emit_to_slot(first, free);
    emit(second, free + 1);
    program_.push_back({left_first ? reversed(node.operation) : node.operation, slot});
  }

  /// The last operand goes in `top`, and the others in slots.
  void emit_on_slots(const Node& node, int free) {
    std::int8_t slots[3] = {};
    for (const std::size_t child : neediest_first(node))
      slots[child] = emit_to_slot(node.children[child], free++);
    program_.push_back({Operation::load, slots[node.children.size() - 1]});
    program_.push_back({node.operation, slots[0], slots[1]});
  }

  /// Goes down the exponent's bits: squares for each, and multiplies by the base for each one.
  void emit_power(const Node& node, int free) {
    const double power = node.children[1].constant.f64;
    const auto bits = static_cast<unsigned>(std::abs(power));
    const Node one{Node::Kind::constant, Operation::load, {1, 1}};
    if (bits == 0) return with_leaf(Operation::load, one);
    const bool needs_base = !std::has_single_bit(bits) && node.children[0].kind != Node::Kind::x;
    const std::int8_t base = needs_base ? emit_to_slot(node.children[0], free) : std::int8_t{0};
    if (!needs_base) emit(node.children[0], free);
    for (unsigned bit = std::bit_floor(bits) / 2; bit > 0; bit /= 2) {
      program_.push_back({Operation::square});
      if ((bits & bit) != 0) program_.push_back({Operation::multiply, base});
    }
    if (power < 0) with_leaf(Operation::divide_reversed, one);
  }

  std::vector<Instruction> program_;
  std::map<const Node*, int> needs_;
};

}  // namespace

std::vector<Instruction> compile(const Node& root) {
  Compiler compiler;
  compiler.emit(root, 1);
  return compiler.finish();
}

}  // namespace miniapp::formula
