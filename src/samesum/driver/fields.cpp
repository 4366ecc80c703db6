// Fields as callers describe them, and sums of all their terms.

#include <vector>

#include "samesum/driver/driver.hpp"
#include "samesum/driver/field_axes.hpp"

namespace samesum::detail {
namespace {

/// Sets one stride of every axis from an array of the field's shape, or of 1 on an axis that
/// repeats.
template <Real T>
void attach(FieldOperand<T>& field, const char* name, const Strides& array, Index Offsets::*stride,
            Index unit) {
  bool fits = std::ssize(array.extents) == field.terms.rank;
  for (std::size_t a = 0; fits && a < array.extents.size(); ++a) {
    fits = array.extents[a] == field.terms.axes[a].extent || array.extents[a] == 1;
    field.terms.axes[a].stride.*stride = array.extents[a] == 1 ? 0 : array.strides[a] * unit;
  }
  if (!fits && field.complaint.empty())
    field.complaint = "the values are " + shape_text(field.terms) + ", and the " + name + " " +
                      shape_text(array.extents);
}

}  // namespace

template <Real T>
FieldOperand<T>::FieldOperand(const T* values, const Strides& array) {
  terms.values = values;
  terms.rank = static_cast<int>(smaller<Index>(std::ssize(array.extents), most_axes));
  if (std::ssize(array.extents) > most_axes)
    complaint = "an array may have at most " + std::to_string(most_axes) + " axes";
  for (std::size_t a = 0; a < static_cast<std::size_t>(terms.rank); ++a) {
    terms.axes[a] = {array.extents[a], {array.strides[a], 0, 0}};
    if (array.extents[a] < 0) complaint = "an extent is negative";
  }
}

template <Real T>
void FieldOperand<T>::set_weights(const T* weights, const Strides& array) {
  terms.weights = weights;
  terms.has_weights = true;
  attach(*this, "weights", array, &Offsets::weight, 1);
}

template <Real T>
void FieldOperand<T>::set_mask(const void* mask, int bytes, const Strides& array) {
  terms.mask = static_cast<const unsigned char*>(mask);
  terms.mask_bytes = bytes;
  attach(*this, "mask", array, &Offsets::mask, bytes);
}

template <Real T>
void FieldOperand<T>::make_norm() {
  if (terms.has_weights && complaint.empty()) complaint = "a norm takes no weights";
  terms.weights = terms.values;
  terms.has_weights = takes_root = true;
  for (int a = 0; a < terms.rank; ++a) terms.axes[a].stride.weight = terms.axes[a].stride.value;
}

template <Real T>
void Driver<T>::sum_fields(const Group& group, std::span<FieldOperand<T>> fields,
                           std::span<T> results) const {
  std::string complaint =
      fields.size() == results.size() ? "" : "there must be one result for each field";
  const auto sum_of = [&](FieldOperand<T>& field) {
    if (complaint.empty()) complaint = field.complaint;
    simplify(field.terms, mode == Mode::exact);
    return Sum<T>{terms_of(field.terms), {0, field.terms.size()}, field.takes_root};
  };
  if (fields.size() == 1) {
    const Sum<T> only = sum_of(fields[0]);
    return reduce(group, {&only, 1}, results, complaint);
  }
  std::vector<Sum<T>> sums;
  for (FieldOperand<T>& field : fields) sums.push_back(sum_of(field));
  reduce(group, sums, results, complaint);
}

#define SAMESUM_INSTANTIATE(T)     \
  template struct FieldOperand<T>; \
  template void Driver<T>::sum_fields(const Group&, std::span<FieldOperand<T>>, std::span<T>) const;
SAMESUM_INSTANTIATE(float)
SAMESUM_INSTANTIATE(double)

}  // namespace samesum::detail
