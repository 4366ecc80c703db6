// samesum._native. The signatures and their documentation are in samesum/__init__.py.

#include "bindings/python/operands.hpp"
#include "bindings/python/sparse.hpp"

namespace samesum::bindings::python {
namespace {

using detail::AxisSet;
using detail::FieldOperand;

template <class Body>
py::object run(const char* function, py::handle mode, py::handle comm, const Body& body) {
  std::optional<int> communicator;
  if (!comm.is_none()) communicator = convert({function}, "fortran_handle", comm).cast<int>();
  py::object result;
  call_among(function, communicator,
             [&](const Call& call) { result = body(call.in_mode(std::string(py::str(mode)))); });
  return result;
}

Axes fitted(const Call& call, const char* name, const Axes& own, const Axes& shape) {
  const std::optional<Axes> axes = own.broadcast_to(shape);
  if (!axes)
    call.refuse(name + (" of shape " + shape_text(own)) + " cannot be broadcast to " +
                shape_text(shape));
  return *axes;
}

AxisSet summed_axes(const Call& call, py::handle axis, int rank) {
  if (axis.is_none()) return (AxisSet{1} << rank) - 1;
  if (PyLong_CheckExact(axis.ptr())) {
    int overflow = 0;
    const long number = PyLong_AsLongAndOverflow(axis.ptr(), &overflow);
    if (overflow == 0 && number >= -rank && number < rank)
      return AxisSet{1} << (number + rank) % rank;
  }
  return convert(call, "axis_set", axis, rank).cast<AxisSet>();
}

/// As in NumPy, the sums of a column-major array are column-major.
template <Real T>
py::object reduce(const Call& call, FieldOperand<T>& field, const Axes& axes, AxisSet summed) {
  const Axes kept = axes.without(summed);
  const bool is_column_major =
      kept.rank() > 1 && std::abs(kept.stride(0)) < std::abs(kept.stride(kept.rank() - 1));
  return make_result<T>(call, is_column_major ? kept.reversed().dense().reversed() : kept.dense(),
                        axes.size(),
                        [&](const Array<T>& out) { reduce_axes(call, field, summed, out); });
}

template <Real T>
py::object sum_field(const Call& call, py::handle a, py::handle weights, py::handle where,
                     py::handle axis) {
  Array<const T> values = array_of<const T>(call, a);
  std::optional<Array<const T>> factors;
  if (!weights.is_none()) {
    factors = array_of<const T>(call, weights);
    const Axes shape = broadcast_shape(values.axes, factors->axes).value_or(values.axes);
    values.axes = fitted(call, "a", values.axes, shape);
  }
  FieldOperand<T> field(values.data, values.axes);
  if (factors)
    field.set_weights(factors->data, fitted(call, "weights", factors->axes, values.axes));
  py::object flags;
  if (!where.is_none()) {
    flags = is_usable<bool>(where) ? py::reinterpret_borrow<py::object>(where)
                                   : convert(call, "flags", where);
    const Array<const bool> mask = array_of<const bool>(call, flags);
    field.set_mask(mask.data, 1, fitted(call, "where", mask.axes, values.axes));
  }
  return reduce(call, field, values.axes, summed_axes(call, axis, values.axes.rank()));
}

py::object sum(py::object a, py::handle axis, py::handle weights, py::object where, py::handle mode,
               py::handle comm) {
  return run("samesum.sum", mode, comm, [&](const Call& call) {
    if (py::isinstance(a, known->masked_array)) {
      const py::tuple parts = convert(call, "unmasked", a, where);
      a = parts[0];
      where = parts[1];
    }
    const auto plain = [&]<class T>(T, py::handle values) {
      return sum_field<T>(call, values, weights, where, axis);
    };
    const auto weighted = [&]<class T>(T, py::handle values, py::handle factors) {
      return sum_field<T>(call, values, factors, where, axis);
    };
    return weights.is_none() ? with_reals(call, plain, a) : with_reals(call, weighted, a, weights);
  });
}

py::object dot(py::handle x, py::handle y, py::handle mode, py::handle comm) {
  return run("samesum.dot", mode, comm, [&](const Call& call) {
    const auto of_vectors = [&]<class T>(T, py::handle first, py::handle second) {
      const Array<const T> left = array_of<const T>(call, first);
      const Array<const T> right = array_of<const T>(call, second);
      if (left.axes.rank() != 1 || right.axes.rank() != 1 ||
          left.axes.size() != right.axes.size()) {
        call.refuse("x and y must be vectors of one length, and have the shapes " +
                    shape_text(left.axes) + " and " + shape_text(right.axes));
      }
      FieldOperand<T> field(left.data, left.axes);
      field.set_weights(right.data, right.axes);
      return reduce(call, field, left.axes, field.every_axis());
    };
    return with_reals(call, of_vectors, x, y);
  });
}

py::object norm(py::handle x, py::handle mode, py::handle comm) {
  return run("samesum.norm", mode, comm, [&](const Call& call) {
    const auto of_array = [&]<class T>(T, py::handle array) {
      const Array<const T> values = array_of<const T>(call, array);
      FieldOperand<T> field(values.data, values.axes);
      field.make_norm();
      return reduce(call, field, values.axes, field.every_axis());
    };
    return with_reals(call, of_array, x);
  });
}

py::object multiply(py::handle a, py::handle b, py::handle mode) {
  return run("samesum.matmul", mode, py::none(), [&](const Call& call) {
    const auto of_arrays = [&]<class T>(T, py::handle first, py::handle second) {
      const Array<const T> left = array_of<const T>(call, first);
      const Array<const T> right = array_of<const T>(call, second);
      const std::optional<Axes> shape = product_shape(left.axes, right.axes);
      if (!shape)
        call.refuse("cannot multiply the shapes " + shape_text(left.axes) + " and " +
                    shape_text(right.axes));
      return make_result<T>(call, shape->dense(),
                            shape->size() * left.axes.extent(left.axes.rank() - 1),
                            [&](const Array<T>& out) { matmul(call, left, right, out); });
    };
    return with_reals(call, of_arrays, a, b);
  });
}

}  // namespace

PYBIND11_MODULE(_native, module) {
#if PYBIND11_VERSION_HEX < 0x020C0000
  if (py::module_::import("numpy").attr("__version__").cast<std::string>() >= "2")
    throw py::import_error("for NumPy 2, samesum must be built with pybind11 2.12 or later");
#endif
  known = new Known;
  module.attr("version") = PYBIND11_TOSTRING(SAMESUM_VERSION);
  module.def("sum", sum);
  module.def("dot", dot);
  module.def("norm", norm);
  module.def("matmul", multiply);
  module.def("scatter_add", scatter_add);
  py::class_<SparseMatrix>(module, "SparseMatrix")
      .def(py::init<Index, const py::array&, const py::array&, py::handle>())
      .def("matvec", &SparseMatrix::matvec);
  module.def("threads", [] { return own_workers().size(); });
  module.def("set_threads", set_threads);
}

}  // namespace samesum::bindings::python
