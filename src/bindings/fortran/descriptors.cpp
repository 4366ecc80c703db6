// The side of the Fortran module that reads its arrays' descriptors. An absent argument is null.

#include <ISO_Fortran_binding.h>

#include "bindings/common/accumulators.hpp"
#include "bindings/common/arrays.hpp"

namespace samesum::bindings {
namespace {

using Descriptor = const CFI_cdesc_t*;

/// Reversed, so that the array element order is row-major. An empty extent may be negative.
Axes axes_of(const Call& call, Descriptor array) {
  Axes axes;
  const auto size = static_cast<Index>(array->elem_len);
  for (int a = array->rank - 1; a >= 0; --a) {
    const CFI_dim_t& axis = array->dim[a];
    call.require(axis.sm % size == 0, "an array's elements are not aligned: pass a copy of it");
    axes.push_back(std::max<Index>(axis.extent, 0), axis.sm / size);
  }
  return axes;
}

template <class T>
Array<T> array_of(const Call& call, Descriptor array) {
  return {static_cast<T*>(array->base_addr), axes_of(call, array)};
}

[[noreturn]] void refuse_shapes(const Call& call, const char* name, const Axes& axes,
                                const char* other_name, const Axes& other) {
  call.refuse(name + (" has the shape " + shape_text(axes.reversed())) + ", and " + other_name +
              " " + shape_text(other.reversed()));
}

template <Real T>
detail::FieldOperand<T> field_of(const Call& call, Descriptor array, Descriptor weights = nullptr,
                                 Descriptor mask = nullptr) {
  const Array<const T> values = array_of<const T>(call, array);
  const auto fitted = [&](const char* name, Descriptor other) {
    const Axes own = axes_of(call, other);
    const std::optional<Axes> axes = own.broadcast_to(values.axes);
    if (!axes) refuse_shapes(call, "array", values.axes, name, own);
    return *axes;
  };
  detail::FieldOperand<T> field(values.data, values.axes);
  if (weights != nullptr)
    field.set_weights(static_cast<const T*>(weights->base_addr), fitted("weights", weights));
  if (mask != nullptr)
    field.set_mask(mask->base_addr, static_cast<int>(mask->elem_len), fitted("mask", mask));
  return field;
}

template <Real T>
void reduce(const Call& call, detail::FieldOperand<T> field, const int* dim, Descriptor result) {
  const int rank = field.terms.rank;
  if (dim != nullptr && (*dim < 1 || *dim > rank))
    call.refuse("dim is " + std::to_string(*dim) + ", and the rank " + std::to_string(rank));
  reduce_axes(call, field,
              dim == nullptr ? field.every_axis() : detail::AxisSet{1} << (rank - *dim),
              array_of<T>(call, result));
}

/// Calls body(call, zero), where the zero has the precision of `like`.
template <class Body>
void run(const char* function, Descriptor like, const int* comm, const int* mode,
         const Body& body) {
  or_exit([&] {
    call_among(function, comm == nullptr ? std::nullopt : std::optional(*comm),
               [&](const Call& any) {
                 const Call call = mode == nullptr ? any : any.in_mode(*mode);
                 like->elem_len == sizeof(float) ? body(call, float{}) : body(call, double{});
               });
  });
}

}  // namespace

extern "C" {

void samesum_fortran_sum(Descriptor result, Descriptor array, Descriptor weights, Descriptor mask,
                         const int* comm, const int* mode, const int* dim) {
  run("samesum_sum", array, comm, mode, [&]<class T>(const Call& call, T) {
    reduce(call, field_of<T>(call, array, weights, mask), dim, result);
  });
}

void samesum_fortran_norm2(Descriptor result, Descriptor x, Descriptor mask, const int* comm,
                           const int* mode, const int* dim) {
  run("samesum_norm2", x, comm, mode, [&]<class T>(const Call& call, T) {
    detail::FieldOperand<T> field = field_of<T>(call, x, nullptr, mask);
    field.make_norm();
    reduce(call, field, dim, result);
  });
}

void samesum_fortran_dot(Descriptor result, Descriptor x, Descriptor y, Descriptor mask,
                         const int* comm, const int* mode) {
  run("samesum_dot", x, comm, mode, [&]<class T>(const Call& call, T) {
    const Axes left = axes_of(call, x);
    const Axes right = axes_of(call, y);
    for (int a = 0; a < left.rank(); ++a) {
      if (left.extent(a) != right.extent(a)) refuse_shapes(call, "x", left, "y", right);
    }
    reduce(call, field_of<T>(call, x, y, mask), nullptr, result);
  });
}

// With their axes reversed, the matrices are transposed, so they change places.
void samesum_fortran_matmul(Descriptor result, Descriptor a, Descriptor b, const int* mode) {
  run("samesum_matmul", a, nullptr, mode, [&]<class T>(const Call& call, T) {
    const Array<const T> left = array_of<const T>(call, b);
    const Array<const T> right = array_of<const T>(call, a);
    if (!product_shape(left.axes, right.axes))
      refuse_shapes(call, "matrix_a", right.axes, "matrix_b", left.axes);
    matmul(call, left, right, array_of<T>(call, result));
  });
}

void samesum_fortran_accumulate(samesum_accumulator* total, Descriptor array, Descriptor weights,
                                Descriptor mask) {
  run("samesum_accumulate", array, nullptr, nullptr, [&]<class T>(const Call& call, T) {
    accumulate(call, field_of<T>(call, array, weights, mask), *total);
  });
}

// The sums are contiguous.
void samesum_fortran_totals(const samesum_accumulator* totals, std::size_t count, Descriptor sums,
                            const int* comm) {
  run("samesum_totals", sums, comm, nullptr, [&]<class T>(const Call& call, T) {
    const Array<T> out = array_of<T>(call, sums);
    round_totals<T>(call, {totals, count}, {out.data, static_cast<std::size_t>(out.axes.size())});
  });
}
}

}  // namespace samesum::bindings
