#pragma once
// A formula's operations as another program has them: from the C library.

#include <algorithm>
#include <cmath>

#include "miniapp/model/formula.hpp"

namespace miniapp::judge {

/// Calls `use` with the operation as a function of the running value and two operands.
template <class Use>
auto with_function(Operation operation, const Use& use) {
  switch (operation) {
    case Operation::add:
      return use([](double top, double operand, double) { return top + operand; });
    case Operation::subtract:
      return use([](double top, double operand, double) { return top - operand; });
    case Operation::subtract_reversed:
      return use([](double top, double operand, double) { return operand - top; });
    case Operation::multiply:
      return use([](double top, double operand, double) { return top * operand; });
    case Operation::divide:
      return use([](double top, double operand, double) { return top / operand; });
    case Operation::divide_reversed:
      return use([](double top, double operand, double) { return operand / top; });
    case Operation::min:
      return use([](double top, double operand, double) { return std::min(top, operand); });
    case Operation::max:
      return use([](double top, double operand, double) { return std::max(top, operand); });
    case Operation::fma:
      return use(
          [](double top, double operand, double other) { return std::fma(operand, other, top); });
    case Operation::pow:
      return use([](double top, double operand, double) { return std::pow(operand, top); });
    case Operation::square:
      return use([](double top, double, double) { return top * top; });
    case Operation::negate:
      return use([](double top, double, double) { return -top; });
    case Operation::abs:
      return use([](double top, double, double) { return std::abs(top); });
    case Operation::sqrt:
      return use([](double top, double, double) { return std::sqrt(top); });
    case Operation::exp:
      return use([](double top, double, double) { return std::exp(top); });
    case Operation::log:
      return use([](double top, double, double) { return std::log(top); });
    case Operation::sin:
      return use([](double top, double, double) { return std::sin(top); });
    case Operation::cos:
      return use([](double top, double, double) { return std::cos(top); });
    case Operation::tan:
      return use([](double top, double, double) { return std::tan(top); });
    case Operation::atan:
      return use([](double top, double, double) { return std::atan(top); });
    case Operation::tanh:
      return use([](double top, double, double) { return std::tanh(top); });
    case Operation::log10:
      return use([](double top, double, double) { return std::log10(top); });
    case Operation::log2:
      return use([](double top, double, double) { return std::log2(top); });
    case Operation::asin:
      return use([](double top, double, double) { return std::asin(top); });
    case Operation::acos:
      return use([](double top, double, double) { return std::acos(top); });
    case Operation::sinh:
      return use([](double top, double, double) { return std::sinh(top); });
    case Operation::cosh:
      return use([](double top, double, double) { return std::cosh(top); });
    case Operation::erf:
      return use([](double top, double, double) { return std::erf(top); });
    case Operation::load:
    case Operation::save:
      break;
  }
  return use([](double, double operand, double) { return operand; });
}

}  // namespace miniapp::judge
