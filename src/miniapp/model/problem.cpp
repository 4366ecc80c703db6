#include "miniapp/model/problem.hpp"

namespace miniapp {
namespace {

Index items_of(const Operand& operand, std::optional<Index> batch) {
  return operand.is_shared ? 1 : batch.value_or(1);
}

}  // namespace

int Problem::operands() const {
  if (kernel == Kernel::integrate) return 0;
  return has_products(kernel) ? 2 : 1;
}

Triple Problem::a_extents() const {
  if (has_matrices(kernel)) return {items_of(a, batch), m, terms()};
  return {1, operands() > 0 ? n : 0, 1};
}

Triple Problem::b_extents() const {
  return {items_of(b, batch), operands() > 1 ? terms() : 0, kernel == Kernel::gemm ? n : 1};
}

Triple Problem::result_extents() const {
  return {batch.value_or(1), has_matrices(kernel) ? m : 1, kernel == Kernel::gemm ? n : 1};
}

Shape Problem::visible(Triple triple) const {
  Shape shape;
  if (batch) shape.push_back(triple[0]);
  if (has_matrices(kernel)) shape.push_back(triple[1]);
  if (kernel == Kernel::gemm) shape.push_back(triple[2]);
  return shape;
}

std::string Problem::sizes() const {
  std::string text = batch ? short_size(*batch) + " of " : "";
  if (has_matrices(kernel)) text += short_size(m) + "x";
  text += short_size(n);
  return kernel == Kernel::gemm ? text + "x" + short_size(k) : text;
}

std::string Problem::data() const {
  if (integral) return integral->integrand.text + " on " + integral->interval;
  return operands() == 1 || a.label == b.label ? a.label : a.label + " by " + b.label;
}

std::string Problem::description() const {
  return name_of(kernel) + " of " + data() + ", " + sizes() + ", " + name_of(precision);
}

std::string short_size(Index size) {
  std::string digits = std::to_string(size);
  const std::size_t last = digits.find_last_not_of('0');
  if (digits.size() < 5 || last > 1) return digits;
  return digits.substr(0, 1) + (last == 1 ? "." + digits.substr(1, 1) : "") + "e" +
         std::to_string(digits.size() - 1);
}

}  // namespace miniapp
