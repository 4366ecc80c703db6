#include "bindings/common/arrays.hpp"

#include <vector>

namespace samesum::bindings {
namespace {

using detail::AxisSet;
using detail::FieldOperand;
using detail::Matrices;

/// Each line along the summed axes is a field of its own, and many go in one exchange.
template <Real T>
void reduce_lines(const Call& call, const FieldOperand<T>& field, AxisSet summed,
                  const Array<T>& out) {
  FieldOperand<T> line = field;
  detail::FieldTerms<T> starts = field.terms;
  line.terms.rank = starts.rank = 0;
  for (int a = 0; a < field.terms.rank; ++a) {
    detail::FieldTerms<T>& part = (summed >> a & 1) != 0 ? line.terms : starts;
    part.axes[part.rank++] = field.terms.axes[a];
  }
  // The last round is never full, so peers that differ in their lines find out in the same round.
  constexpr Index most_lines = 1024;
  const OwnDriver<T> driver = call.driver<T>();
  std::vector<FieldOperand<T>> lines;
  std::vector<T> results;
  for (Index done = 0; done <= starts.size(); done += most_lines) {
    lines.assign(static_cast<std::size_t>(std::min(most_lines, starts.size() - done)), line);
    results.resize(lines.size());
    for (Index place = done; FieldOperand<T> & next : lines) {
      const detail::Offsets at = starts.offsets_of(place++);
      next.terms.values += at.value;
      next.terms.weights += at.weight;
      next.terms.mask += at.mask;
    }
    driver->sum_fields({call.peers}, lines, results);
    for (Index place = done; const T result : results)
      out.data[out.axes.offset_of(place++)] = result;
  }
}

/// The axes before a matrix's own.
Axes batch_axes(const Axes& axes, int own = 2) {
  return axes.without(~AxisSet{0} << std::max(axes.rank() - own, 0));
}

/// The first matrix of an array, whose last axes are its rows and columns, if it has them.
template <class T>
Matrices<T> first_matrix(const Array<T>& array, bool has_rows, bool has_columns) {
  Matrices<T> matrix{array.data, 1, 1, 1, 1};
  int axis = array.axes.rank();
  if (has_columns) {
    matrix.columns = array.axes.extent(--axis);
    matrix.column_stride = array.axes.stride(axis);
  }
  if (has_rows) {
    matrix.rows = array.axes.extent(--axis);
    matrix.row_stride = array.axes.stride(axis);
  }
  return matrix;
}

/// The matrices along one axis of a batch, at one place on its other axes.
template <class T>
Matrices<T> matrices_along(Matrices<T> first, const Axes& batch, int axis, Index place) {
  first.data += batch.without(AxisSet{1} << axis).offset_of(place);
  first.batch = batch.extent(axis);
  first.batch_stride = batch.stride(axis);
  return first;
}

}  // namespace

Index Axes::size() const {
  Index product = 1;
  for (int a = 0; a < rank_; ++a) product *= extents_[a];
  return product;
}

Index Axes::offset_of(Index place) const {
  Index offset = 0;
  for (int a = rank_ - 1; a >= 0; place /= extents_[a--])
    offset += place % extents_[a] * strides_[a];
  return offset;
}

Axes Axes::dense() const {
  Axes result = *this;
  Index stride = 1;
  for (int a = rank_ - 1; a >= 0; stride *= extents_[a--]) result.strides_[a] = stride;
  return result;
}

Axes Axes::reversed() const {
  Axes result;
  for (int a = rank_ - 1; a >= 0; --a) result.push_back(extents_[a], strides_[a]);
  return result;
}

Axes Axes::without(AxisSet dropped) const {
  Axes result;
  for (int a = 0; a < rank_; ++a) {
    if ((dropped >> a & 1) == 0) result.push_back(extents_[a], strides_[a]);
  }
  return result;
}

std::optional<Axes> Axes::broadcast_to(const Axes& shape) const {
  if (rank_ > shape.rank_) return {};
  Axes result;
  for (int a = 0, own = rank_ - shape.rank_; a < shape.rank_; ++a, ++own) {
    const bool repeats = own < 0 || extents_[own] == 1;
    if (!repeats && extents_[own] != shape.extents_[a]) return {};
    result.push_back(shape.extents_[a], repeats ? 0 : strides_[own]);
  }
  return result;
}

std::string shape_text(const Axes& axes) {
  std::string text;
  for (int a = 0; a < axes.rank(); ++a)
    text += (a == 0 ? "" : ", ") + std::to_string(axes.extent(a));
  return "(" + text + ")";
}

std::optional<Axes> broadcast_shape(const Axes& a, const Axes& b) {
  Axes shape;
  for (int back = std::max(a.rank(), b.rank()); back > 0; --back) {
    const Index left = back > a.rank() ? 1 : a.extent(a.rank() - back);
    const Index right = back > b.rank() ? 1 : b.extent(b.rank() - back);
    if (left != right && left != 1 && right != 1) return {};
    shape.push_back(left == 1 ? right : left, 0);
  }
  return shape;
}

template <Real T>
void reduce_axes(const Call& call, FieldOperand<T>& field, AxisSet summed, const Array<T>& out) {
  if (summed == field.every_axis())
    return call.driver<T>()->sum_fields({call.peers}, {&field, 1}, {out.data, 1});
  if (!call.has_communicator() && !field.takes_root)
    return call.driver<T>()->sum_along(field, summed, out.data, out.axes);
  // In the ordered modes, a line as a field would not have the bits of `sum_along`.
  call.require(call.mode == Mode::exact || field.takes_root,
               "sums along an axis can cross ranks only in the exact mode");
  if (!field.complaint.empty()) call.refuse(field.complaint);
  reduce_lines(call, field, summed, out);
}

std::optional<Axes> product_shape(const Axes& a, const Axes& b) {
  if (a.rank() == 0 || b.rank() == 0 ||
      a.extent(a.rank() - 1) != b.extent(std::max(b.rank() - 2, 0)))
    return {};
  std::optional<Axes> shape = broadcast_shape(batch_axes(a), batch_axes(b));
  if (shape && a.rank() > 1) shape->push_back(a.extent(a.rank() - 2), 0);
  if (shape && b.rank() > 1) shape->push_back(b.extent(b.rank() - 1), 0);
  return shape;
}

template <Real T>
void matmul(const Call& call, const Array<const T>& a, const Array<const T>& b, const Array<T>& c) {
  const bool has_rows = a.axes.rank() > 1;
  const bool has_columns = b.axes.rank() > 1;
  const detail::MatrixProduct<T> first{first_matrix(a, has_rows, true),
                                       first_matrix(b, true, has_columns),
                                       {first_matrix(c, has_rows, has_columns)}};
  const OwnDriver<T> driver = call.driver<T>();
  const auto multiply = [&](const detail::MatrixProduct<T>& product) {
    if (has_rows && has_columns) {
      driver->gemm({}, product);
    } else if (has_rows || has_columns) {
      driver->matvec(detail::alone, has_rows ? product : product.transposed());
    } else {
      *c.data = driver->dot({}, product.a.transposed(), product.b);
    }
  };
  const Axes batch = batch_axes(c.axes, int{has_rows} + int{has_columns});
  if (batch.rank() == 0) return multiply(first);
  if (c.axes.size() == 0) return;

  // The driver takes one axis of a batch, so it gets the longest.
  int longest = 0;
  for (int axis = 0; axis < batch.rank(); ++axis) {
    if (batch.extent(axis) >= batch.extent(longest)) longest = axis;
  }
  const Axes a_batch = batch_axes(a.axes).broadcast_to(batch).value_or(Axes());
  const Axes b_batch = batch_axes(b.axes).broadcast_to(batch).value_or(Axes());
  for (Index place = 0; place < batch.size() / batch.extent(longest); ++place) {
    multiply({matrices_along(first.a, a_batch, longest, place),
              matrices_along(first.b, b_batch, longest, place),
              {matrices_along(first.out.c, batch, longest, place)}});
  }
}

#define SAMESUM_INSTANTIATE(T)                                                        \
  template void reduce_axes(const Call&, FieldOperand<T>&, AxisSet, const Array<T>&); \
  template void matmul(const Call&, const Array<const T>&, const Array<const T>&, const Array<T>&);
SAMESUM_INSTANTIATE(float)
SAMESUM_INSTANTIATE(double)

}  // namespace samesum::bindings
