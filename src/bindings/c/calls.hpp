#pragma once
// C's arguments, checked, and the calls that are the same alone and across ranks.

#include <vector>

#include "bindings/common/accumulators.hpp"
#include "bindings/common/arrays.hpp"

namespace samesum::bindings::c {

/// Runs a call, and turns what it throws into a status and a message.
SAMESUM_EXPORT samesum_status guarded(const char* function, CallBody body) noexcept;

template <class T>
std::span<T> list(const Call& call, const char* name, Index count, T* data) {
  if (count < 0) call.refuse(name + std::string(" has a negative size"));
  if (count > 0 && data == nullptr) call.refuse(name + std::string(" is null"));
  return {data, static_cast<std::size_t>(count)};
}

template <class T>
T& one(const Call& call, const char* name, T* pointer) {
  return list(call, name, 1, pointer)[0];
}

template <class T>
detail::Matrices<T> vector(const Call& call, const char* name, Index n, T* data, Index increment) {
  return blas_vector(n, list(call, name, n, data).data(), increment);
}

template <class T>
detail::Matrices<T> matrix(const Call& call, const char* name, const detail::Matrices<T>& given) {
  list(call, name, std::min(given.rows, given.columns), given.data);
  return given;
}

/// Threads would race to write elements that share a place.
template <Real T>
detail::Output<T> output(const Call& call, const detail::Matrices<T>& c, T alpha, T beta) {
  const Index down = std::abs(c.row_stride);
  const Index across = std::abs(c.column_stride);
  const bool has_steps = (c.rows == 1 || down > 0) && (c.columns == 1 || across > 0);
  const bool are_apart = down > (c.columns - 1) * across || across > (c.rows - 1) * down ||
                         c.rows == 1 || c.columns == 1;
  call.require(c.size() == 0 || (has_steps && are_apart),
               "the output's strides make it overlap itself");
  return {c, alpha, beta};
}

template <class Field>
Axes axes_of(const Call& call, const Field& field, const std::int64_t* strides) {
  call.require(field.rank >= 0 && field.rank <= detail::most_axes,
               "a field's rank must be from 0 to 15");
  Axes axes;
  for (const Index extent : list(call, "extents", field.rank, field.extents)) {
    call.require(extent >= 0, "an extent is negative");
    axes.push_back(extent, strides == nullptr ? 0 : strides[axes.rank()]);
  }
  return strides == nullptr ? axes.dense() : axes;
}

template <class Field>
auto operand_of(const Call& call, const Field& field) {
  const Axes axes = axes_of(call, field, field.strides);
  const auto own_or_same = [&](const std::int64_t* strides) {
    return strides == nullptr ? axes : axes_of(call, field, strides);
  };
  detail::FieldOperand operand(list(call, "values", axes.size(), field.values).data(), axes);
  if (field.weights != nullptr)
    operand.set_weights(field.weights, own_or_same(field.weight_strides));
  if (field.mask != nullptr) operand.set_mask(field.mask, 1, own_or_same(field.mask_strides));
  return operand;
}

template <Real T>
void sum(const Call& call, Index n, const T* x, Index incx, T* result) {
  T& out = one(call, "result", result);
  out = call.driver<T>()->reduce({call.peers}, sum_of(vector(call, "x", n, x, incx)));
}

template <Real T>
void dot(const Call& call, Index n, const T* x, Index incx, const T* y, Index incy, T* result) {
  T& out = one(call, "result", result);
  const detail::Matrices<const T> left = vector(call, "x", n, x, incx);
  out = call.driver<T>()->dot({call.peers}, left, vector(call, "y", n, y, incy));
}

template <Real T>
void norm(const Call& call, Index n, const T* x, Index incx, T* result) {
  T& out = one(call, "result", result);
  out = call.driver<T>()->reduce({call.peers}, norm_of(vector(call, "x", n, x, incx)));
}

template <Real T>
void matvec(const Call& call, T alpha, const detail::Matrices<const T>& a, const T* x, Index incx,
            T beta, T* y, Index incy) {
  call.driver<T>()->matvec(call.peers,
                           {matrix(call, "a", a), vector(call, "x", a.columns, x, incx),
                            output(call, vector(call, "y", a.rows, y, incy), alpha, beta)});
}

template <Real T>
void gemm(const Call& call, const detail::PeerGrid& grid, T alpha,
          const detail::Matrices<const T>& a, const detail::Matrices<const T>& b, T beta,
          const detail::Matrices<T>& c) {
  const detail::MatrixProduct<T> product{matrix(call, "a", a), matrix(call, "b", b),
                                         output(call, matrix(call, "c", c), alpha, beta)};
  // GEMM does not start with an exchange that a refusal could join.
  call.peers.agree({call.function});
  call.driver<T>()->gemm(grid, product);
}

template <class Field, Real T>
void sum_fields(const Call& call, Index count, const Field* fields, T* results) {
  std::vector<detail::FieldOperand<T>> operands;
  for (const Field& field : list(call, "fields", count, fields))
    operands.push_back(operand_of(call, field));
  call.driver<T>()->sum_fields({call.peers}, operands, list(call, "results", count, results));
}

template <Real T>
void totals(const Call& call, Index count, const samesum_accumulator* all, T* results) {
  const std::span<const samesum_accumulator> mine = list(call, "totals", count, all);
  round_totals(call, mine, list(call, "results", count, results));
}

}  // namespace samesum::bindings::c
