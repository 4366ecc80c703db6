#include "miniapp/model/problem.hpp"

#include <utility>

namespace miniapp {
namespace {

Triple extents_of(const Problem& problem, const Form& form, bool is_shared) {
  return {is_shared ? 1 : problem.size(form[0]), problem.size(form[1]), problem.size(form[2])};
}

}  // namespace

void Problem::set_sparse(std::shared_ptr<const SparseMatrix> matrix) {
  m = matrix->rows;
  n = matrix->columns;
  a.sparse = std::move(matrix);
}

void Problem::set_axis(Shape of_operand, std::size_t summed) {
  shape = std::move(of_operand);
  axis = summed;
  m = size_of(std::span(shape).first(shape.size() - 1));
  n = shape.back();
}

Index Problem::size(Extent extent) const {
  switch (extent) {
    case Extent::zero:
      return 0;
    case Extent::one:
      return 1;
    case Extent::batch:
      return batch.value_or(1);
    case Extent::m:
      return m;
    case Extent::n:
      return n;
    case Extent::k:
      return k;
    case Extent::entries:
      return a.sparse->entries_before(m);
    case Extent::longest_row:
      return a.sparse->longest_row;
    case Extent::before_axis:
      return size_of(std::span(shape).first(axis));
    case Extent::along_axis:
      return shape[axis];
    case Extent::after_axis:
      break;
  }
  return size_of(std::span(shape).subspan(axis + 1));
}

Triple Problem::a_extents() const { return extents_of(*this, info().a, a.is_shared); }
Triple Problem::b_extents() const { return extents_of(*this, info().b, b.is_shared); }
Triple Problem::result_extents() const { return extents_of(*this, info().result, false); }

Placement Problem::result_placement() const {
  Placement placement;
  if (has_axis(kernel)) {
    placement.shape = shape;
    placement.shape.erase(placement.shape.begin() + static_cast<std::ptrdiff_t>(axis));
    return Placement::in_order(placement.shape, axis, 0);
  }
  for (std::size_t i = 0; i < 3; ++i) {
    const Extent extent = info().result[i];
    if (extent == Extent::one || (extent == Extent::batch && !batch)) continue;
    placement.axes[i] = {placement.shape.size()};
    placement.shape.push_back(size(extent));
  }
  return placement;
}

std::string Problem::sizes() const {
  std::string text = batch ? short_size(*batch) + " of " : "";
  if (has_axis(kernel)) {
    for (const Index extent : shape) text += (text.empty() ? "" : "x") + short_size(extent);
    return text + " axis " + std::to_string(axis);
  }
  if (writes_array(kernel)) text += short_size(m) + "x";
  text += short_size(n);
  return info().takes("k") ? text + "x" + short_size(k) : text;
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
