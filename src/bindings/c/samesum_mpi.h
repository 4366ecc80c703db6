/* The calls of samesum.h across ranks, in libsamesum_mpi. All ranks of the communicator call, and
 * get the bits that one process would get from their pieces, joined in the order of the ranks. A
 * mistake on one rank is an error on all. */
#ifndef SAMESUM_MPI_H
#define SAMESUM_MPI_H

#include <mpi.h>

#include "samesum.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* n is the length of this rank's piece, and may be zero. */

samesum_status samesum_mpi_sum_f64(MPI_Comm comm, int64_t n, const double* x, int64_t incx,
                                   samesum_mode mode, double* result);
samesum_status samesum_mpi_sum_f32(MPI_Comm comm, int64_t n, const float* x, int64_t incx,
                                   samesum_mode mode, float* result);

samesum_status samesum_mpi_dot_f64(MPI_Comm comm, int64_t n, const double* x, int64_t incx,
                                   const double* y, int64_t incy, samesum_mode mode,
                                   double* result);
samesum_status samesum_mpi_dot_f32(MPI_Comm comm, int64_t n, const float* x, int64_t incx,
                                   const float* y, int64_t incy, samesum_mode mode, float* result);

samesum_status samesum_mpi_norm_f64(MPI_Comm comm, int64_t n, const double* x, int64_t incx,
                                    samesum_mode mode, double* result);
samesum_status samesum_mpi_norm_f32(MPI_Comm comm, int64_t n, const float* x, int64_t incx,
                                    samesum_mode mode, float* result);

/* In `exact`, these three take one collective for any count, and more only for a sum that is hard
 * to round. In the ordered modes, a rank's fields must all have as many elements. */

samesum_status samesum_mpi_sum_fields_f64(MPI_Comm comm, int64_t count,
                                          const samesum_field_f64* fields, samesum_mode mode,
                                          double* results);
samesum_status samesum_mpi_sum_fields_f32(MPI_Comm comm, int64_t count,
                                          const samesum_field_f32* fields, samesum_mode mode,
                                          float* results);

samesum_status samesum_mpi_totals_f64(MPI_Comm comm, int64_t count,
                                      const samesum_accumulator* totals, double* results);
samesum_status samesum_mpi_totals_f32(MPI_Comm comm, int64_t count,
                                      const samesum_accumulator* totals, float* results);

/* Replaces each value by its exact sum over the ranks, rounded once. */
samesum_status samesum_mpi_allreduce_f64(MPI_Comm comm, int64_t count, double* values);
samesum_status samesum_mpi_allreduce_f32(MPI_Comm comm, int64_t count, float* values);

typedef struct {
  int64_t first;
  int64_t count;
} samesum_range;

/* Matvec with the n columns split among the ranks. Each passes its columns of a and its piece of x,
 * as samesum_mpi_columns gives them, and the whole of y. m and n are the sizes of the whole. */

samesum_status samesum_mpi_columns_f64(MPI_Comm comm, int64_t n, samesum_range* mine);
samesum_status samesum_mpi_columns_f32(MPI_Comm comm, int64_t n, samesum_range* mine);

samesum_status samesum_mpi_matvec_f64(MPI_Comm comm, int64_t m, int64_t n, double alpha,
                                      const double* a, int64_t rsa, int64_t csa, const double* x,
                                      int64_t incx, double beta, double* y, int64_t incy,
                                      samesum_mode mode);
samesum_status samesum_mpi_matvec_f32(MPI_Comm comm, int64_t m, int64_t n, float alpha,
                                      const float* a, int64_t rsa, int64_t csa, const float* x,
                                      int64_t incx, float beta, float* y, int64_t incy,
                                      samesum_mode mode);

/* GEMM on a grid of ranks, in which rank r has row r / columns. Each passes its block of each
 * matrix, as samesum_mpi_grid_block gives it. m, n and k are the sizes of the whole. */

typedef struct samesum_mpi_grid samesum_mpi_grid;

samesum_status samesum_mpi_grid_create(MPI_Comm comm, int rows, int columns,
                                       samesum_mpi_grid** grid);
void samesum_mpi_grid_free(samesum_mpi_grid* grid);
samesum_status samesum_mpi_grid_block(const samesum_mpi_grid* grid, int64_t rows, int64_t columns,
                                      samesum_range* my_rows, samesum_range* my_columns);

samesum_status samesum_mpi_gemm_f64(const samesum_mpi_grid* grid, int64_t m, int64_t n, int64_t k,
                                    double alpha, const double* a, int64_t rsa, int64_t csa,
                                    const double* b, int64_t rsb, int64_t csb, double beta,
                                    double* c, int64_t rsc, int64_t csc, samesum_mode mode);
samesum_status samesum_mpi_gemm_f32(const samesum_mpi_grid* grid, int64_t m, int64_t n, int64_t k,
                                    float alpha, const float* a, int64_t rsa, int64_t csa,
                                    const float* b, int64_t rsb, int64_t csb, float beta, float* c,
                                    int64_t rsc, int64_t csc, samesum_mode mode);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
