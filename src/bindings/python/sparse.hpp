#pragma once
// The compiled side of samesum/_sparse.py.

#include <variant>

#include "bindings/python/operands.hpp"
#include "samesum/driver/sparse.hpp"

namespace samesum::bindings::python {

template <class T>
detail::Strided<T> vector_of(const Call& call, const char* name, const Array<T>& array) {
  if (array.axes.rank() != 1)
    call.refuse(name + (" must be a vector, and has the shape " + shape_text(array.axes)));
  return {array.data, array.axes.extent(0), array.axes.stride(0)};
}

/// Of an array that _conversions.indices has returned.
inline detail::Indices indices_of(const Call& call, const py::array& array) {
  call.require(array.ndim() == 1, "indices must be a vector");
  const py::ssize_t bytes = array.itemsize();
  return {array.data(),
          array.size(),
          array.strides(0) / bytes,
          0,
          static_cast<int>(bytes),
          array.dtype().kind() == 'i'};
}

inline Axes vector_axes(Index size) {
  Axes axes;
  axes.push_back(size, 1);
  return axes;
}

inline py::object scatter_add(const py::array& index, py::handle values, Index size) {
  const Call call{"samesum.scatter_add"};
  call.require(size >= 0, "size is negative");
  const auto of_values = [&]<class T>(T, py::handle array) {
    const detail::Indices places = indices_of(call, index);
    const detail::Strided<const T> terms =
        vector_of(call, "values", array_of<const T>(call, array));
    return make_result<T>(call, vector_axes(size), terms.count + size, [&](const Array<T>& out) {
      std::fill_n(out.data, size, T{0});
      detail::scatter_add<T>(call.function, *detail::host_sparse_engine<T>(own_workers()),
                             {places, terms, {out.data, size}});
    });
  };
  return with_reals(call, of_values, values);
}

class SparseMatrix {
 public:
  /// The values are usable.
  SparseMatrix(Index columns, const py::array& row_starts, const py::array& indices,
               py::handle values)
      : plan_(is_usable<float>(values) ? plan_of<float>(columns, row_starts, indices, values)
                                       : plan_of<double>(columns, row_starts, indices, values)) {}

  /// Returns None unless x is usable in the matrix's precision.
  [[nodiscard]] py::object matvec(py::handle x, py::handle mode) const {
    const Call call = Call{name}.in_mode(std::string(py::str(mode)));
    const auto with_plan = [&]<class T>(const detail::SparsePlan<T>& plan) -> py::object {
      if (!is_usable<T>(x)) return py::none();
      const detail::Strided<const T> vector = vector_of(call, "x", array_of<const T>(call, x));
      const detail::SparseShape& shape = plan.shape();
      return make_result<T>(call, vector_axes(shape.rows), shape.entries + shape.rows,
                            [&](const Array<T>& y) {
                              plan.matvec(name, *detail::host_sparse_engine<T>(own_workers()),
                                          call.mode, {1, vector, 0, {y.data, shape.rows}});
                            });
    };
    return std::visit(with_plan, plan_);
  }

 private:
  using Plan = std::variant<detail::SparsePlan<float>, detail::SparsePlan<double>>;
  static constexpr const char* name = "samesum.SparseMatrix";

  template <Real T>
  static Plan plan_of(Index columns, const py::array& row_starts, const py::array& indices,
                      py::handle values) {
    const Call call{name};
    const detail::Csr<T> rows{columns, indices_of(call, row_starts), indices_of(call, indices),
                              vector_of(call, "values", array_of<const T>(call, values))};
    const py::gil_scoped_release release;
    return detail::SparsePlan<T>(name, *detail::host_sparse_engine<T>(own_workers()), rows);
  }

  Plan plan_;
};

}  // namespace samesum::bindings::python
