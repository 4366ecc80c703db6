#include "bindings/c/samesum_mpi.h"

#include "bindings/c/calls.hpp"
#include "bindings/common/ranks.hpp"
#include "samesum/mpi/grid.hpp"
#include "samesum/order.hpp"

using namespace samesum;
using namespace samesum::bindings;

struct samesum_mpi_grid : mpi::Grid {  // NOLINT(readability-identifier-naming)
  using Grid::Grid;
};

namespace {

samesum_status among(const char* function, MPI_Comm comm, CallBody body) {
  return c::guarded(function, [&](const Call&) {
    const detail::Ranks ranks(checked(function, comm));
    body({function, ranks});
  });
}

template <Real T>
Range my_columns(const Call& call, Index n) {
  call.require(n >= 0, "n is negative");
  return Range{0, n}.share(call.peers.rank(), call.peers.size(), order::matvec_chunk<T>);
}

/// This rank's block of a matrix that has the sizes of the whole.
template <class T>
detail::Matrices<T> my_block(const Call& call, const mpi::Grid& grid, detail::Matrices<T> whole) {
  call.require(whole.rows >= 0 && whole.columns >= 0, "a size is negative");
  whole.rows = grid.rows_of(whole.rows).count;
  whole.columns = grid.columns_of(whole.columns).count;
  return whole;
}

template <Real T>
void gemm_on(const char* function, const mpi::Grid& grid, samesum_mode mode, T alpha,
             const detail::Matrices<const T>& a, const detail::Matrices<const T>& b, T beta,
             const detail::Matrices<T>& c) {
  const detail::RankGrid ranks(grid);
  const Call call{function, ranks.all};
  c::gemm(call.in_mode(mode), ranks.peers, alpha, my_block(call, grid, a), my_block(call, grid, b),
          beta, my_block(call, grid, c));
}

samesum_range for_c(Range range) { return {range.first, range.count}; }

}  // namespace

samesum_status samesum_mpi_grid_create(MPI_Comm comm, int rows, int columns,
                                       samesum_mpi_grid** grid) {
  return among(__func__, comm, [&](const Call& call) {
    samesum_mpi_grid*& made = c::one(call, "grid", grid);
    made = new samesum_mpi_grid(comm, {rows, columns});
  });
}

void samesum_mpi_grid_free(samesum_mpi_grid* grid) { delete grid; }

samesum_status samesum_mpi_grid_block(const samesum_mpi_grid* grid, int64_t rows, int64_t columns,
                                      samesum_range* my_rows, samesum_range* my_columns) {
  return c::guarded(__func__, [&](const Call& call) {
    call.require(rows >= 0 && columns >= 0, "a size is negative");
    const mpi::Grid& ranks = c::one(call, "grid", grid);
    c::one(call, "my_rows", my_rows) = for_c(ranks.rows_of(rows));
    c::one(call, "my_columns", my_columns) = for_c(ranks.columns_of(columns));
  });
}

#define SAMESUM_DEFINE(T, suffix)                                                                \
  samesum_status samesum_mpi_sum_##suffix(MPI_Comm comm, int64_t n, const T* x, int64_t incx,    \
                                          samesum_mode mode, T* result) {                        \
    return among(__func__, comm,                                                                 \
                 [&](const Call& call) { c::sum(call.in_mode(mode), n, x, incx, result); });     \
  }                                                                                              \
  samesum_status samesum_mpi_dot_##suffix(MPI_Comm comm, int64_t n, const T* x, int64_t incx,    \
                                          const T* y, int64_t incy, samesum_mode mode,           \
                                          T* result) {                                           \
    return among(__func__, comm, [&](const Call& call) {                                         \
      c::dot(call.in_mode(mode), n, x, incx, y, incy, result);                                   \
    });                                                                                          \
  }                                                                                              \
  samesum_status samesum_mpi_norm_##suffix(MPI_Comm comm, int64_t n, const T* x, int64_t incx,   \
                                           samesum_mode mode, T* result) {                       \
    return among(__func__, comm,                                                                 \
                 [&](const Call& call) { c::norm(call.in_mode(mode), n, x, incx, result); });    \
  }                                                                                              \
  samesum_status samesum_mpi_sum_fields_##suffix(MPI_Comm comm, int64_t count,                   \
                                                 const samesum_field_##suffix* fields,           \
                                                 samesum_mode mode, T* results) {                \
    return among(__func__, comm, [&](const Call& call) {                                         \
      c::sum_fields(call.in_mode(mode), count, fields, results);                                 \
    });                                                                                          \
  }                                                                                              \
  samesum_status samesum_mpi_totals_##suffix(MPI_Comm comm, int64_t count,                       \
                                             const samesum_accumulator* totals, T* results) {    \
    return among(__func__, comm,                                                                 \
                 [&](const Call& call) { c::totals(call, count, totals, results); });            \
  }                                                                                              \
  samesum_status samesum_mpi_allreduce_##suffix(MPI_Comm comm, int64_t count, T* values) {       \
    return among(__func__, comm, [&](const Call& call) {                                         \
      detail::add_over_peers(call.function, call.peers, c::list(call, "values", count, values)); \
    });                                                                                          \
  }                                                                                              \
  samesum_status samesum_mpi_columns_##suffix(MPI_Comm comm, int64_t n, samesum_range* mine) {   \
    return among(__func__, comm, [&](const Call& call) {                                         \
      samesum_range& range = c::one(call, "mine", mine);                                         \
      call.peers.agree({call.function, n < 0 ? "n is negative" : "", {n}, "n"});                 \
      range = for_c(my_columns<T>(call, n));                                                     \
    });                                                                                          \
  }                                                                                              \
  samesum_status samesum_mpi_matvec_##suffix(                                                    \
      MPI_Comm comm, int64_t m, int64_t n, T alpha, const T* a, int64_t rsa, int64_t csa,        \
      const T* x, int64_t incx, T beta, T* y, int64_t incy, samesum_mode mode) {                 \
    return among(__func__, comm, [&](const Call& call) {                                         \
      c::matvec(call.in_mode(mode), alpha, {a, m, my_columns<T>(call, n).count, rsa, csa}, x,    \
                incx, beta, y, incy);                                                            \
    });                                                                                          \
  }                                                                                              \
  samesum_status samesum_mpi_gemm_##suffix(                                                      \
      const samesum_mpi_grid* grid, int64_t m, int64_t n, int64_t k, T alpha, const T* a,        \
      int64_t rsa, int64_t csa, const T* b, int64_t rsb, int64_t csb, T beta, T* c, int64_t rsc, \
      int64_t csc, samesum_mode mode) {                                                          \
    return c::guarded(__func__, [&](const Call& call) {                                          \
      gemm_on(call.function, c::one(call, "grid", grid), mode, alpha, {a, m, k, rsa, csa},       \
              {b, k, n, rsb, csb}, beta, {c, m, n, rsc, csc});                                   \
    });                                                                                          \
  }

SAMESUM_DEFINE(double, f64)
SAMESUM_DEFINE(float, f32)
