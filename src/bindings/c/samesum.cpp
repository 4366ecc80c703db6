// The functions of samesum.h on dense operands.

#include "bindings/c/calls.hpp"

using namespace samesum;
using namespace samesum::bindings;
using c::guarded;

namespace {

template <class Field, Real T>
void sum_along(const Call& call, const Field& field, int axis, T* sums) {
  detail::FieldOperand<T> operand = c::operand_of(call, field);
  call.require(axis >= 0 && axis < field.rank, "the field has no such axis");
  const detail::AxisSet summed = detail::AxisSet{1} << axis;
  const Axes kept = c::axes_of(call, field, nullptr).without(summed).dense();
  reduce_axes(call, operand, summed, {c::list(call, "sums", kept.size(), sums).data(), kept});
}

template <Real T>
detail::FieldOperand<T> as_field(const detail::Matrices<const T>& x) {
  return {x.data, {{&x.rows, 1}, {&x.row_stride, 1}}};
}

}  // namespace

int samesum_threads() {
  int count = 1;
  guarded(__func__, [&](const Call&) { count = own_workers().size(); });
  return count;
}

samesum_status samesum_set_threads(int count) {
  return guarded(__func__, [&](const Call& call) {
    call.require(count >= 0, "count is negative");
    set_threads(count);
  });
}

samesum_status samesum_merge(const samesum_accumulator* other, samesum_accumulator* total) {
  return guarded(__func__, [&](const Call& call) {
    merge(c::one(call, "total", total), c::one(call, "other", other));
  });
}

#define SAMESUM_DEFINE(T, suffix)                                                                 \
  samesum_status samesum_sum_##suffix(int64_t n, const T* x, int64_t incx, samesum_mode mode,     \
                                      T* result) {                                                \
    return guarded(__func__,                                                                      \
                   [&](const Call& call) { c::sum(call.in_mode(mode), n, x, incx, result); });    \
  }                                                                                               \
  samesum_status samesum_dot_##suffix(int64_t n, const T* x, int64_t incx, const T* y,            \
                                      int64_t incy, samesum_mode mode, T* result) {               \
    return guarded(__func__, [&](const Call& call) {                                              \
      c::dot(call.in_mode(mode), n, x, incx, y, incy, result);                                    \
    });                                                                                           \
  }                                                                                               \
  samesum_status samesum_norm_##suffix(int64_t n, const T* x, int64_t incx, samesum_mode mode,    \
                                       T* result) {                                               \
    return guarded(__func__,                                                                      \
                   [&](const Call& call) { c::norm(call.in_mode(mode), n, x, incx, result); });   \
  }                                                                                               \
  samesum_status samesum_matvec_##suffix(int64_t m, int64_t n, T alpha, const T* a, int64_t rsa,  \
                                         int64_t csa, const T* x, int64_t incx, T beta, T* y,     \
                                         int64_t incy, samesum_mode mode) {                       \
    return guarded(__func__, [&](const Call& call) {                                              \
      c::matvec(call.in_mode(mode), alpha, {a, m, n, rsa, csa}, x, incx, beta, y, incy);          \
    });                                                                                           \
  }                                                                                               \
  samesum_status samesum_gemm_##suffix(                                                           \
      int64_t m, int64_t n, int64_t k, T alpha, const T* a, int64_t rsa, int64_t csa, const T* b, \
      int64_t rsb, int64_t csb, T beta, T* c, int64_t rsc, int64_t csc, samesum_mode mode) {      \
    return guarded(__func__, [&](const Call& call) {                                              \
      c::gemm(call.in_mode(mode), {}, alpha, {a, m, k, rsa, csa}, {b, k, n, rsb, csb}, beta,      \
              {c, m, n, rsc, csc});                                                               \
    });                                                                                           \
  }                                                                                               \
  samesum_status samesum_sum_fields_##suffix(int64_t count, const samesum_field_##suffix* fields, \
                                             samesum_mode mode, T* results) {                     \
    return guarded(__func__, [&](const Call& call) {                                              \
      c::sum_fields(call.in_mode(mode), count, fields, results);                                  \
    });                                                                                           \
  }                                                                                               \
  samesum_status samesum_sum_along_##suffix(const samesum_field_##suffix* field, int axis,        \
                                            samesum_mode mode, T* sums) {                         \
    return guarded(__func__, [&](const Call& call) {                                              \
      sum_along(call.in_mode(mode), c::one(call, "field", field), axis, sums);                    \
    });                                                                                           \
  }                                                                                               \
  samesum_status samesum_accumulate_##suffix(int64_t n, const T* x, int64_t incx,                 \
                                             samesum_accumulator* total) {                        \
    return guarded(__func__, [&](const Call& call) {                                              \
      accumulate(call, as_field(c::vector(call, "x", n, x, incx)), c::one(call, "total", total)); \
    });                                                                                           \
  }                                                                                               \
  samesum_status samesum_accumulate_field_##suffix(const samesum_field_##suffix* field,           \
                                                   samesum_accumulator* total) {                  \
    return guarded(__func__, [&](const Call& call) {                                              \
      accumulate(call, c::operand_of(call, c::one(call, "field", field)),                         \
                 c::one(call, "total", total));                                                   \
    });                                                                                           \
  }                                                                                               \
  samesum_status samesum_totals_##suffix(int64_t count, const samesum_accumulator* totals,        \
                                         T* results) {                                            \
    return guarded(__func__, [&](const Call& call) { c::totals(call, count, totals, results); }); \
  }

SAMESUM_DEFINE(double, f64)
SAMESUM_DEFINE(float, f32)
