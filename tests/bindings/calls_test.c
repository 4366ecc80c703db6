/* Each call of samesum.h, on answers that are known, and on bad arguments. */

#include <math.h>

#include "check.h"

static const double cancelling[] = {1e16, 1, -1e16, 1};

static void vectors(void) {
  double result = 0;
  CHECK_OK(samesum_sum_f64(4, cancelling, 1, SAMESUM_EXACT, &result));
  CHECK(result == 2);
  CHECK_OK(samesum_sum_f64(0, NULL, 1, SAMESUM_KAHAN, &result));
  CHECK(result == 0);

  const double x[] = {1, 2, 3};
  const double y[] = {100, NAN, 10, NAN, 1};
  for (samesum_mode mode = SAMESUM_EXACT; mode <= SAMESUM_NAIVE; ++mode) {
    CHECK_OK(samesum_dot_f64(3, x, 1, y, 2, mode, &result));
    CHECK(result == 123);
    CHECK_OK(samesum_dot_f64(3, x, -1, y, 2, mode, &result));
    CHECK(result == 321);
    CHECK_OK(samesum_dot_f64(3, x, 0, y, -2, mode, &result));
    CHECK(result == 111);
  }

  const float huge[] = {0x3p100F, 0x4p100F};
  float norm = 0;
  CHECK_OK(samesum_norm_f32(2, huge, 1, SAMESUM_PAIRWISE, &norm));
  CHECK(norm == 0x5p100F);

  CHECK_REFUSED(samesum_sum_f64(-1, x, 1, SAMESUM_EXACT, &result), "samesum_sum_f64: x has a neg");
  CHECK_REFUSED(samesum_dot_f64(3, x, 1, NULL, 1, SAMESUM_EXACT, &result), "y is null");
  CHECK_REFUSED(samesum_norm_f64(3, x, 1, SAMESUM_EXACT, NULL), "result is null");
  CHECK_REFUSED(samesum_sum_f64(3, x, 1, 5, &result), "no mode number 5");
  CHECK(result == 111);
}

static void matrices(void) {
  const double a[] = {1, 2, 3, 4, 5, 6};
  const double x[] = {1, 10, 100};
  double y[] = {1, 2};
  CHECK_OK(samesum_matvec_f64(2, 3, 2, a, 3, 1, x, 1, 1000, y, -1, SAMESUM_EXACT));
  CHECK(y[1] == 2642 && y[0] == 2308);

  double c[] = {NAN, NAN, 7, NAN, NAN};
  CHECK_OK(samesum_gemm_f64(2, 2, 3, 1, a, 3, 1, a, 2, 1, 0, c, 1, 3, SAMESUM_DOUBLE));
  CHECK(are_equal(c, (double[]){22, 49, 7, 28, 64}, 5));

  CHECK_REFUSED(samesum_gemm_f64(2, 2, 3, 1, a, 3, 1, a, 2, 1, 0, c, 1, 1, SAMESUM_EXACT),
                "overlap");
  CHECK_REFUSED(samesum_gemm_f64(2, 2, -3, 1, a, 3, 1, a, 2, 1, 0, c, 2, 1, SAMESUM_EXACT),
                "negative");
  CHECK_REFUSED(samesum_matvec_f64(2, 3, 1, a, 3, 1, x, 1, 0, y, 0, SAMESUM_EXACT), "overlap");
}

static void fields(void) {
  const int64_t extents[] = {2, 3};
  const double values[] = {1, 2, NAN, 4, 5, 6};
  const unsigned char mask[] = {1, 1, 0, 1, 1, 1};
  const double row_weights[] = {10, 100};
  const samesum_field_f64 both[] = {
      {.rank = 2,
       .extents = extents,
       .values = values,
       .weights = row_weights,
       .weight_strides = (int64_t[]){1, 0},
       .mask = mask},
      {.rank = 1, .extents = extents, .values = values, .strides = (int64_t[]){3}}};
  double sums[3];
  CHECK_OK(samesum_sum_fields_f64(2, both, SAMESUM_EXACT, sums));
  CHECK(sums[0] == 1530 && sums[1] == 5);
  CHECK_OK(samesum_sum_along_f64(both, 0, SAMESUM_KAHAN, sums));
  CHECK(are_equal(sums, (double[]){410, 520, 600}, 3));
  CHECK_REFUSED(samesum_sum_along_f64(both, 2, SAMESUM_EXACT, sums), "no such axis");
  CHECK_REFUSED(samesum_sum_fields_f64(1, &(samesum_field_f64){.rank = 16}, SAMESUM_EXACT, sums),
                "rank");

  samesum_accumulator total = {{0}};
  CHECK_OK(samesum_accumulate_field_f64(both, &total));
  CHECK_OK(samesum_totals_f64(1, &total, sums));
  CHECK(sums[0] == 1530);
}

static void accumulators(void) {
  samesum_accumulator totals[3] = {{{0}}};
  CHECK_OK(samesum_accumulate_f64(2, cancelling, 1, &totals[0]));
  CHECK_OK(samesum_accumulate_f64(2, cancelling + 2, 1, &totals[1]));
  CHECK_OK(samesum_merge(&totals[1], &totals[0]));
  double results[3];
  CHECK_OK(samesum_totals_f64(3, totals, results));
  CHECK(are_equal(results, (double[]){2, -1e16, 0}, 3));

  /* A double far below any float still breaks a float's tie. */
  float rounded = 0;
  CHECK_OK(samesum_accumulate_f32(2, (float[]){1, 0x1p-24F}, 1, &totals[2]));
  CHECK_OK(samesum_accumulate_f64(1, (double[]){0x1p-900}, 1, &totals[2]));
  CHECK_OK(samesum_totals_f32(1, &totals[2], &rounded));
  CHECK(rounded == 1 + 0x1p-23F);
}

static void sparse(void) {
  const int starts[] = {1, 5, 5};
  const int64_t columns[] = {2, 1, 2, 0};
  const samesum_indices from_one = {starts, sizeof *starts, 1};
  const samesum_indices places = {columns, sizeof *columns, 0};
  samesum_sparse_f64* a = NULL;
  CHECK_REFUSED(samesum_sparse_create_f64(2, 2, 4, from_one, places, cancelling, &a), "column");
  CHECK_OK(samesum_sparse_create_f64(2, 3, 4, from_one, places, cancelling, &a));
  double y[] = {1, 1, 1};
  CHECK_OK(samesum_sparse_matvec_f64(1, a, (double[]){1, 10, 100}, -1, 0.5, y, 1, SAMESUM_EXACT));
  CHECK(y[0] == 110.5 && y[1] == 0.5);
  samesum_sparse_free_f64(a);

  CHECK_OK(samesum_scatter_add_f64(4, places, cancelling, 3, y));
  CHECK(are_equal(y, (double[]){111.5, 1.5, 1}, 3));
  CHECK_REFUSED(samesum_scatter_add_f64(4, (samesum_indices){columns, 3, 0}, cancelling, 3, y),
                "bytes");
}

int main(void) {
  vectors();
  matrices();
  fields();
  accumulators();
  sparse();
  return 0;
}
