#include "miniapp/formula/parser.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdlib>
#include <numbers>
#include <string>

#include "miniapp/formula/tree.hpp"
#include "miniapp/kernels/kernels.hpp"
#include "miniapp/model/errors.hpp"

namespace miniapp::formula {
namespace {

struct Function {
  std::string_view name;
  Operation operation;
  std::size_t arguments;
};

constexpr Function functions[] = {
    {"fma", Operation::fma, 3},     {"sqrt", Operation::sqrt, 1}, {"abs", Operation::abs, 1},
    {"min", Operation::min, 2},     {"max", Operation::max, 2},   {"exp", Operation::exp, 1},
    {"log", Operation::log, 1},     {"sin", Operation::sin, 1},   {"cos", Operation::cos, 1},
    {"tan", Operation::tan, 1},     {"atan", Operation::atan, 1}, {"tanh", Operation::tanh, 1},
    {"log10", Operation::log10, 1}, {"log2", Operation::log2, 1}, {"asin", Operation::asin, 1},
    {"acos", Operation::acos, 1},   {"sinh", Operation::sinh, 1}, {"cosh", Operation::cosh, 1},
    {"erf", Operation::erf, 1}};

Node constant_node(Constant value) { return {Node::Kind::constant, Operation::load, value}; }

/// Operations on constants are done now, by the code that would have done them later.
Node operation_node(Operation operation, std::vector<Node> children) {
  const bool is_constant = std::all_of(children.begin(), children.end(), [](const Node& n) {
    return n.kind == Node::Kind::constant;
  });
  Node node{Node::Kind::operation, operation, {}, std::move(children)};
  if (is_constant) return constant_node(evaluate({"", compile(node)}));
  return node;
}

template <class... Nodes>
Node apply(Operation operation, Nodes... operands) {
  std::vector<Node> children;
  (children.push_back(std::move(operands)), ...);
  return operation_node(operation, std::move(children));
}

/// sum = product {(+|-) product};  product = signed {(*|/) signed};
/// signed = (+|-) signed | atom [^ signed];  atom = number | name | name(sum, ...) | (sum)
class Parser {
 public:
  Parser(std::string_view text, bool allows_x)
      : text_(lower_case(text)), typed_(text), allows_x_(allows_x) {}

  Node parse() {
    if (text_.size() > longest)
      throw InputError("a formula may have at most " + std::to_string(longest) + " characters");
    Node node = sum();
    if (peek() != '\0' || at_ < text_.size()) fail_unexpected();
    return node;
  }

 private:
  char peek() {
    while (std::isspace(static_cast<unsigned char>(text_[at_])) != 0) ++at_;
    return text_[at_];
  }

  bool accept(std::string_view symbol) {
    peek();
    const bool found = text_.compare(at_, symbol.size(), symbol) == 0;
    if (found) at_ += symbol.size();
    return found;
  }

  bool accept_minus() { return accept("-") || accept("\xE2\x88\x92"); }

  [[noreturn]] void fail(const std::string& cause) const {
    throw InputError("in " + in_quotes(typed_) + ", at character " + std::to_string(at_ + 1) +
                     ": " + cause);
  }

  /// Where an operator or the end should be.
  [[noreturn]] void fail_unexpected() {
    const auto next = static_cast<unsigned char>(peek());
    if (at_ == text_.size()) fail("a ')' is missing");
    if (std::isalnum(next) != 0 || next == '(')
      fail("an operator is missing; write products with *");
    fail("unexpected " + in_quotes(typed_.substr(at_)) +
         (next == ',' ? "; a decimal mark is a point" : ""));
  }

  Node sum() {
    Node left = product();
    for (bool plus = false; (plus = accept("+")) || accept_minus();) {
      left = apply(plus ? Operation::add : Operation::subtract, std::move(left), product());
    }
    return left;
  }

  Node product() {
    Node left = signed_power();
    for (bool times = false; (times = accept("*")) || accept("/");) {
      left =
          apply(times ? Operation::multiply : Operation::divide, std::move(left), signed_power());
    }
    return left;
  }

  Node signed_power() {
    if (accept_minus()) return apply(Operation::negate, signed_power());
    if (accept("+")) return signed_power();
    Node base = atom();
    if (accept("^") || accept("**")) return apply(Operation::pow, std::move(base), signed_power());
    return base;
  }

  /// A sum inside one more pair of parentheses.
  Node nested_sum() {
    if (++depth_ > deepest) fail("a formula may nest at most " + std::to_string(deepest) + " deep");
    Node node = sum();
    --depth_;
    return node;
  }

  Node atom() {
    const auto next = static_cast<unsigned char>(peek());
    if (std::isdigit(next) != 0 || next == '.') return number();
    if (std::isalpha(next) != 0) return name();
    if (!accept("("))
      fail(at_ == text_.size()
               ? "the formula ends too soon"
               : "expected a number, a name or '(', and found " + in_quotes(typed_.substr(at_)));
    Node inner = nested_sum();
    if (!accept(")")) fail_unexpected();
    return inner;
  }

  Node number() {
    const char* const start = text_.c_str() + at_;
    char* end = nullptr;
    const Constant value{std::strtod(start, &end), std::strtof(start, nullptr)};
    if (end == start) fail("a number needs a digit");
    if (std::isinf(value.f64)) fail("the number is too large for a double");
    at_ += static_cast<std::size_t>(end - start);
    return constant_node(value);
  }

  Node name() {
    const std::size_t start = at_;
    while (std::isalnum(static_cast<unsigned char>(text_[at_])) != 0 || text_[at_] == '_') ++at_;
    const std::string word = text_.substr(start, at_ - start);
    if (word == "x" && allows_x_) return {};
    if (word == "pi") return constant_node({std::numbers::pi, std::numbers::pi_v<float>});
    if (word == "e") return constant_node({std::numbers::e, std::numbers::e_v<float>});
    std::vector<std::string> valid{"x", "pi", "e"};
    for (const Function& function : functions) {
      if (function.name == word) return call(function);
      valid.emplace_back(function.name);
    }
    at_ = start;
    if (word == "ln") fail("the natural logarithm is written log");
    fail(word == "x" ? "this must be a constant, without x"
                     : unknown_name("name", typed_.substr(start, word.size()), valid));
  }

  Node call(const Function& function) {
    if (!accept("(")) fail(std::string(function.name) + " needs '(' after it");
    std::vector<Node> arguments;
    do {
      arguments.push_back(nested_sum());
    } while (accept(","));
    if (peek() != ')') fail_unexpected();
    if (arguments.size() != function.arguments) {
      fail(std::string(function.name) + " takes " +
           counted(static_cast<Index>(function.arguments), "argument") + ", not " +
           std::to_string(arguments.size()));
    }
    ++at_;
    return operation_node(function.operation, std::move(arguments));
  }

  std::string text_;
  std::string_view typed_;
  bool allows_x_;
  std::size_t at_ = 0;
  int depth_ = 0;
};

}  // namespace

Formula parse(std::string_view text) {
  std::string one_line(text.substr(0, text.find_last_not_of(" \n") + 1));
  std::replace(one_line.begin(), one_line.end(), '\n', ' ');
  return {one_line, compile(Parser(text, true).parse())};
}

Constant parse_constant(std::string_view text) { return Parser(text, false).parse().constant; }

}  // namespace miniapp::formula
