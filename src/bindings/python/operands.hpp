#pragma once
// NumPy's arrays as the bindings' own. Those that can be used in place cost no call into Python.

#include <array>

#include <pybind11/numpy.h>

#include "bindings/common/arrays.hpp"

namespace samesum::bindings::python {

namespace py = pybind11;

/// Objects that are looked up once. They are never released, since Python may end before C++ does.
struct Known {
  py::object ndarray = py::module_::import("numpy").attr("ndarray");
  py::object masked_array = py::module_::import("numpy.ma").attr("MaskedArray");
  py::module_ conversions = py::module_::import("samesum._conversions");
  py::dtype of_float = py::dtype::of<float>();
  py::dtype of_double = py::dtype::of<double>();
  py::dtype of_bool = py::dtype::of<bool>();

  template <class T>
  [[nodiscard]] const py::dtype& dtype() const {
    return std::is_same_v<T, float> ? of_float : std::is_same_v<T, double> ? of_double : of_bool;
  }
};
/// Set when the module is imported.
inline const Known* known = nullptr;

/// Whether it is a plain ndarray of aligned T in this machine's byte order.
template <class T>
bool is_usable(py::handle object) {
  if (!py::type::handle_of(object).is(known->ndarray)) return false;
  const auto array = py::reinterpret_borrow<py::array>(object);
  const py::dtype type = array.dtype();
  return (type.is(known->dtype<T>()) ||
          (type.num() == known->dtype<T>().num() && type.equal(known->dtype<T>()))) &&
         (array.flags() & py::detail::npy_api::NPY_ARRAY_ALIGNED_) != 0;
}

/// Of a usable array.
template <class T>
Array<T> array_of(const Call& call, py::handle object) {
  const auto array = py::reinterpret_borrow<py::array>(object);
  call.require(array.ndim() <= detail::most_axes, "an array may have at most 15 axes");
  Array<T> result{static_cast<T*>(const_cast<void*>(array.data())), {}};
  for (py::ssize_t a = 0; a < array.ndim(); ++a)
    result.axes.push_back(array.shape()[a], array.strides()[a] / py::ssize_t{sizeof(T)});
  return result;
}

/// Runs Python code that may refuse an argument. The other ranks then hear of it too.
template <class F>
auto telling_peers(const Call& call, const F& f) {
  try {
    return f();
  } catch (const py::error_already_set& error) {
    if (!call.has_communicator()) throw;
    const std::string complaint = py::repr(error.value());
    try {
      const py::gil_scoped_release release;
      call.refuse(complaint);
    } catch (const std::invalid_argument&) {  // This rank has the better error.
    }
    throw;
  }
}

/// Calls a function of _conversions.py.
template <class... Arguments>
py::object convert(const Call& call, const char* function, const Arguments&... arguments) {
  return telling_peers(
      call, [&]() -> py::object { return known->conversions.attr(function)(arguments...); });
}

/// Calls f(zero, operands...), with the operands made usable in the precision of that zero.
template <class F, class... Handles>
py::object with_reals(const Call& call, const F& f, const Handles&... operands) {
  if ((is_usable<double>(operands) && ...)) return f(double{}, operands...);
  if ((is_usable<float>(operands) && ...)) return f(float{}, operands...);
  const py::tuple converted = convert(call, "reals", operands...);
  return [&]<std::size_t... I>(std::index_sequence<I...>) {
    const std::array<py::handle, sizeof...(I)> usable{converted[I].ptr()...};
    return is_usable<double>(usable[0]) ? f(double{}, usable[I]...) : f(float{}, usable[I]...);
  }
  (std::index_sequence_for<Handles...>{});
}

/// Makes a dense array with these axes, and calls fill(array). A scalar is returned as one.
/// `work` counts terms. A short call keeps the GIL, which could take milliseconds to get back.
template <Real T, class Fill>
py::object make_result(const Call& call, const Axes& axes, Index work, const Fill& fill) {
  std::vector<py::ssize_t> shape(static_cast<std::size_t>(axes.rank()));
  std::vector<py::ssize_t> strides(shape.size());
  for (int a = 0; a < axes.rank(); ++a) {
    const auto place = static_cast<std::size_t>(a);
    shape[place] = axes.extent(a);
    strides[place] = axes.stride(a) * py::ssize_t{sizeof(T)};
  }
  py::array result = telling_peers(
      call, [&] { return py::array(known->dtype<T>(), std::move(shape), std::move(strides)); });
  {
    constexpr Index short_work = 4096;
    std::optional<py::gil_scoped_release> release;
    if (work > short_work || call.has_communicator()) release.emplace();
    fill(Array<T>{static_cast<T*>(result.mutable_data()), axes});
  }
  if (axes.rank() == 0) return result[py::tuple()];
  return {std::move(result)};
}

}  // namespace samesum::bindings::python
