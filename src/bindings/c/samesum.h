/* Sums, dot products and matrix products with the same bits everywhere, for C99 and later.
 *
 * There is nothing to initialise, and any thread may call at any time. Each call has a form for
 * double (_f64) and one for float (_f32). Increments and strides count elements. As in the BLAS, a
 * vector's pointer is its lowest address, so a negative increment takes the elements from the top.
 * An output must not overlap an input. */
#ifndef SAMESUM_H
#define SAMESUM_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef int samesum_status;
enum { SAMESUM_OK, SAMESUM_INVALID_ARGUMENT, SAMESUM_OUT_OF_MEMORY, SAMESUM_FAILURE };

/* Why this thread's latest failed call failed. The text lasts until its next one. */
const char* samesum_last_error(void);

/* Every mode but the last gives the same bits on any machine, threads and ranks. */
typedef int samesum_mode;
enum { SAMESUM_EXACT, SAMESUM_PAIRWISE, SAMESUM_KAHAN, SAMESUM_DOUBLE, SAMESUM_NAIVE };

/* The most threads that a call from this thread would use. */
int samesum_threads(void);
/* Sets that for the whole process. Zero restores the default. */
samesum_status samesum_set_threads(int count);

/* Vectors */

samesum_status samesum_sum_f64(int64_t n, const double* x, int64_t incx, samesum_mode mode,
                               double* result);
samesum_status samesum_sum_f32(int64_t n, const float* x, int64_t incx, samesum_mode mode,
                               float* result);

samesum_status samesum_dot_f64(int64_t n, const double* x, int64_t incx, const double* y,
                               int64_t incy, samesum_mode mode, double* result);
samesum_status samesum_dot_f32(int64_t n, const float* x, int64_t incx, const float* y,
                               int64_t incy, samesum_mode mode, float* result);

/* The Euclidean norm. */
samesum_status samesum_norm_f64(int64_t n, const double* x, int64_t incx, samesum_mode mode,
                                double* result);
samesum_status samesum_norm_f32(int64_t n, const float* x, int64_t incx, samesum_mode mode,
                                float* result);

/* Matrices. Element (i, j) of a is a[i * rsa + j * csa], which covers any layout or transpose. If
 * beta is zero, the output is not read. */

/* y = alpha a x + beta y, where a is m x n. */
samesum_status samesum_matvec_f64(int64_t m, int64_t n, double alpha, const double* a, int64_t rsa,
                                  int64_t csa, const double* x, int64_t incx, double beta,
                                  double* y, int64_t incy, samesum_mode mode);
samesum_status samesum_matvec_f32(int64_t m, int64_t n, float alpha, const float* a, int64_t rsa,
                                  int64_t csa, const float* x, int64_t incx, float beta, float* y,
                                  int64_t incy, samesum_mode mode);

/* c = alpha a b + beta c, where a is m x k and b is k x n. */
samesum_status samesum_gemm_f64(int64_t m, int64_t n, int64_t k, double alpha, const double* a,
                                int64_t rsa, int64_t csa, const double* b, int64_t rsb, int64_t csb,
                                double beta, double* c, int64_t rsc, int64_t csc,
                                samesum_mode mode);
samesum_status samesum_gemm_f32(int64_t m, int64_t n, int64_t k, float alpha, const float* a,
                                int64_t rsa, int64_t csa, const float* b, int64_t rsb, int64_t csb,
                                float beta, float* c, int64_t rsc, int64_t csc, samesum_mode mode);

/* Fields: arrays of up to 15 axes. A term is the true product of a value and its weight, and is
 * zero where the mask is. All that follows `values` may be null. Without strides the values are
 * dense and row-major, and the weights and the mask lie as the values do. */

typedef struct {
  int rank;
  const int64_t* extents;
  const double* values;
  const int64_t* strides;
  const double* weights;
  const int64_t* weight_strides;
  const unsigned char* mask;
  const int64_t* mask_strides;
} samesum_field_f64;

typedef struct {
  int rank;
  const int64_t* extents;
  const float* values;
  const int64_t* strides;
  const float* weights;
  const int64_t* weight_strides;
  const unsigned char* mask;
  const int64_t* mask_strides;
} samesum_field_f32;

/* One sum for each of `count` fields. */
samesum_status samesum_sum_fields_f64(int64_t count, const samesum_field_f64* fields,
                                      samesum_mode mode, double* results);
samesum_status samesum_sum_fields_f32(int64_t count, const samesum_field_f32* fields,
                                      samesum_mode mode, float* results);

/* The sums along one axis, counted from 0, in row-major order of the others. */
samesum_status samesum_sum_along_f64(const samesum_field_f64* field, int axis, samesum_mode mode,
                                     double* sums);
samesum_status samesum_sum_along_f32(const samesum_field_f32* field, int axis, samesum_mode mode,
                                     float* sums);

/* Accumulators: sums of either precision that never round until they are read. One that is all
 * zeros is empty. It may be copied, and needs no freeing. */

typedef struct {
  int64_t opaque[160];
} samesum_accumulator;

samesum_status samesum_accumulate_f64(int64_t n, const double* x, int64_t incx,
                                      samesum_accumulator* total);
samesum_status samesum_accumulate_f32(int64_t n, const float* x, int64_t incx,
                                      samesum_accumulator* total);

samesum_status samesum_accumulate_field_f64(const samesum_field_f64* field,
                                            samesum_accumulator* total);
samesum_status samesum_accumulate_field_f32(const samesum_field_f32* field,
                                            samesum_accumulator* total);

samesum_status samesum_merge(const samesum_accumulator* other, samesum_accumulator* total);

/* The value of each of `count` accumulators, rounded once. */
samesum_status samesum_totals_f64(int64_t count, const samesum_accumulator* totals,
                                  double* results);
samesum_status samesum_totals_f32(int64_t count, const samesum_accumulator* totals, float* results);

/* Sparse matvec and scatter-add. */

/* Signed integers of 1, 2, 4 or 8 bytes that count from `base`, as in {list, sizeof *list, 0}. */
typedef struct {
  const void* data;
  int bytes;
  int base;
} samesum_indices;

/* A checked and packed copy of a matrix. It serves every mode, and any number of threads. */
typedef struct samesum_sparse_f64 samesum_sparse_f64;
typedef struct samesum_sparse_f32 samesum_sparse_f32;

/* From compressed sparse rows, with m + 1 row starts. A row's entries may be in any order, and a
 * column may repeat. */
samesum_status samesum_sparse_create_f64(int64_t m, int64_t n, int64_t entries,
                                         samesum_indices row_starts, samesum_indices columns,
                                         const double* values, samesum_sparse_f64** a);
samesum_status samesum_sparse_create_f32(int64_t m, int64_t n, int64_t entries,
                                         samesum_indices row_starts, samesum_indices columns,
                                         const float* values, samesum_sparse_f32** a);

void samesum_sparse_free_f64(samesum_sparse_f64* a);
void samesum_sparse_free_f32(samesum_sparse_f32* a);

/* y = alpha a x + beta y. */
samesum_status samesum_sparse_matvec_f64(double alpha, const samesum_sparse_f64* a, const double* x,
                                         int64_t incx, double beta, double* y, int64_t incy,
                                         samesum_mode mode);
samesum_status samesum_sparse_matvec_f32(float alpha, const samesum_sparse_f32* a, const float* x,
                                         int64_t incx, float beta, float* y, int64_t incy,
                                         samesum_mode mode);

/* out[index[i]] += values[i] for each i below n. Each output becomes the true sum of its old value
 * and its terms, rounded once. If an index is not one of the `size` outputs, none is written. */
samesum_status samesum_scatter_add_f64(int64_t n, samesum_indices index, const double* values,
                                       int64_t size, double* out);
samesum_status samesum_scatter_add_f32(int64_t n, samesum_indices index, const float* values,
                                       int64_t size, float* out);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
