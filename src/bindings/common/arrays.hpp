#pragma once
// The calls on arrays of any rank and strides. Axes are in row-major order, so Fortran's arrive
// reversed.

#include "bindings/common/call.hpp"

namespace samesum::bindings {

/// The extents of an array, and its strides in elements.
class SAMESUM_EXPORT Axes {
 public:
  Axes() {}  // NOLINT(modernize-use-equals-default): that would clear both arrays.

  /// There is room for detail::most_axes.
  void push_back(Index extent, Index stride) {
    extents_[rank_] = extent;
    strides_[rank_++] = stride;
  }

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] Index extent(int axis) const { return extents_[axis]; }
  [[nodiscard]] Index stride(int axis) const { return strides_[axis]; }
  [[nodiscard]] Index size() const;
  /// Of the element at that place in row-major order.
  [[nodiscard]] Index offset_of(Index place) const;

  /// The same extents, with the strides of a dense row-major array.
  [[nodiscard]] Axes dense() const;
  [[nodiscard]] Axes reversed() const;
  [[nodiscard]] Axes without(detail::AxisSet dropped) const;
  /// Repeats the array to fill a shape, by NumPy's rule, if it can.
  [[nodiscard]] std::optional<Axes> broadcast_to(const Axes& shape) const;

  operator detail::Strides() const {  // NOLINT(google-explicit-constructor)
    return {{extents_, extents_ + rank_}, {strides_, strides_ + rank_}};
  }

 private:
  int rank_ = 0;
  Index extents_[detail::most_axes];
  Index strides_[detail::most_axes];
};

/// Such as "(2, 3)".
SAMESUM_EXPORT std::string shape_text(const Axes& axes);

/// The shape that NumPy's rule gives two arrays together, if they fit.
SAMESUM_EXPORT std::optional<Axes> broadcast_shape(const Axes& a, const Axes& b);

template <class T>
struct Array {
  T* data;
  Axes axes;
};

/// Writes the field's sums, or norms, along some axes. `out` has the other axes. Each peer holds a
/// slab of the axes that are summed.
template <Real T>
SAMESUM_EXPORT void reduce_axes(const Call& call, detail::FieldOperand<T>& field,
                                detail::AxisSet summed, const Array<T>& out);

/// The shape of a b by the rule of numpy.matmul, if they fit.
SAMESUM_EXPORT std::optional<Axes> product_shape(const Axes& a, const Axes& b);

/// c has that shape. A vector makes it a matvec, and two make it a dot product.
template <Real T>
SAMESUM_EXPORT void matmul(const Call& call, const Array<const T>& a, const Array<const T>& b,
                           const Array<T>& c);

/// A vector as the BLAS describe it: with a negative increment, the last element comes first.
template <class T>
detail::Matrices<T> blas_vector(Index n, T* data, Index increment) {
  return {increment < 0 && n > 0 ? data - (n - 1) * increment : data, n, 1, increment, 1};
}

template <Real T>
detail::Sum<T> sum_of(const detail::Matrices<const T>& x) {
  return {{1, {x.data}, {x.row_stride}}, {0, x.rows}};
}

template <Real T>
detail::Sum<T> norm_of(const detail::Matrices<const T>& x) {
  return {{2, {x.data, x.data}, {x.row_stride, x.row_stride}}, {0, x.rows}, true};
}

}  // namespace samesum::bindings
