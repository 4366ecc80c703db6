// The functions of samesum.h on sparse operands.

#include "samesum/driver/sparse.hpp"

#include "bindings/c/calls.hpp"

using namespace samesum;
using namespace samesum::bindings;
using c::guarded;

namespace {

detail::Indices indices(const Call& call, const char* name, Index count, samesum_indices given) {
  if (given.bytes != 1 && given.bytes != 2 && given.bytes != 4 && given.bytes != 8)
    call.refuse(name + std::string(" must hold integers of 1, 2, 4 or 8 bytes"));
  c::list(call, name, count, static_cast<const char*>(given.data));
  return {given.data, count, 1, given.base, given.bytes, true};
}

template <class T>
detail::Strided<T> strided(const detail::Matrices<T>& vector) {
  return {vector.data, vector.rows, vector.row_stride};
}

template <class Handle, Real T>
void create(const Call& call, Index m, Index n, Index entries, samesum_indices row_starts,
            samesum_indices columns, const T* values, Handle** a) {
  Handle*& made = c::one(call, "a", a);
  call.require(m >= 0 && n >= 0 && m < std::numeric_limits<Index>::max(),
               "m or n is negative or huge");
  const detail::Csr<T> rows{n, indices(call, "row_starts", m + 1, row_starts),
                            indices(call, "columns", entries, columns),
                            strided(c::vector(call, "values", entries, values, 1))};
  made = new Handle{{call.function, *detail::host_sparse_engine<T>(own_workers()), rows}};
}

template <Real T>
void matvec(const Call& call, T alpha, const detail::SparsePlan<T>& a, const T* x, Index incx,
            T beta, T* y, Index incy) {
  const detail::Output<T> out =
      c::output(call, c::vector(call, "y", a.shape().rows, y, incy), alpha, beta);
  a.matvec(
      call.function, *detail::host_sparse_engine<T>(own_workers()), call.mode,
      {alpha, strided(c::vector(call, "x", a.shape().columns, x, incx)), beta, strided(out.c)});
}

template <Real T>
void scatter_add(const Call& call, Index n, samesum_indices index, const T* values, Index size,
                 T* out) {
  detail::scatter_add<T>(
      call.function, *detail::host_sparse_engine<T>(own_workers()),
      {indices(call, "index", n, index), strided(c::vector(call, "values", n, values, 1)),
       strided(c::vector(call, "out", size, out, 1))});
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
#define SAMESUM_DEFINE(T, suffix)                                                                 \
  struct samesum_sparse_##suffix {                                                                \
    detail::SparsePlan<T> plan;                                                                   \
  };                                                                                              \
  samesum_status samesum_sparse_create_##suffix(                                                  \
      int64_t m, int64_t n, int64_t entries, samesum_indices row_starts, samesum_indices columns, \
      const T* values, samesum_sparse_##suffix** a) {                                             \
    return guarded(__func__, [&](const Call& call) {                                              \
      create(call, m, n, entries, row_starts, columns, values, a);                                \
    });                                                                                           \
  }                                                                                               \
  void samesum_sparse_free_##suffix(samesum_sparse_##suffix* a) { delete a; }                     \
  samesum_status samesum_sparse_matvec_##suffix(T alpha, const samesum_sparse_##suffix* a,        \
                                                const T* x, int64_t incx, T beta, T* y,           \
                                                int64_t incy, samesum_mode mode) {                \
    return guarded(__func__, [&](const Call& call) {                                              \
      matvec(call.in_mode(mode), alpha, c::one(call, "a", a).plan, x, incx, beta, y, incy);       \
    });                                                                                           \
  }                                                                                               \
  samesum_status samesum_scatter_add_##suffix(int64_t n, samesum_indices index, const T* values,  \
                                              int64_t size, T* out) {                             \
    return guarded(__func__,                                                                      \
                   [&](const Call& call) { scatter_add(call, n, index, values, size, out); });    \
  }
// NOLINTEND(readability-identifier-naming)

SAMESUM_DEFINE(double, f64)
SAMESUM_DEFINE(float, f32)
