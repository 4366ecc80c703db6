/* Each call of samesum_mpi.h gives the bits of one process, and a mistake reaches every rank. */

#include <samesum_mpi.h>

#include "check.h"

enum { length = 20011, m = 9, n = 7, k = 1301 };
static double x[length];
static int rank;
static int ranks;

/* The first of several ranks has nothing. */
static int64_t start_of(int64_t part) {
  if (part == ranks) return length;
  return part == 0 ? 0 : length * (part - 1) / ranks;
}

static void reductions(samesum_mode mode) {
  const double* const mine = x + start_of(rank);
  const int64_t count = start_of(rank + 1) - start_of(rank);
  double whole[3];
  double pieces[3];
  CHECK_OK(samesum_sum_f64(length, x, 1, mode, &whole[0]));
  CHECK_OK(samesum_dot_f64(length, x, 1, x, 1, mode, &whole[1]));
  CHECK_OK(samesum_norm_f64(length, x, 1, mode, &whole[2]));
  CHECK_OK(samesum_mpi_sum_f64(MPI_COMM_WORLD, count, mine, 1, mode, &pieces[0]));
  CHECK_OK(samesum_mpi_dot_f64(MPI_COMM_WORLD, count, mine, 1, mine, 1, mode, &pieces[1]));
  CHECK_OK(samesum_mpi_norm_f64(MPI_COMM_WORLD, count, mine, 1, mode, &pieces[2]));
  CHECK(are_equal(whole, pieces, 3));

  const samesum_field_f64 fields[] = {
      {.rank = 1, .extents = &count, .values = mine},
      {.rank = 1, .extents = &count, .values = mine, .weights = mine}};
  double sums[2];
  CHECK_OK(samesum_mpi_sum_fields_f64(MPI_COMM_WORLD, 2, fields, mode, sums));
  CHECK(are_equal(whole, sums, 2));

  const double* const missing = rank == ranks - 1 ? NULL : mine;
  CHECK_REFUSED(samesum_mpi_sum_f64(MPI_COMM_WORLD, count, missing, 1, mode, sums), "x is null");
  if (mode != SAMESUM_EXACT) return;

  samesum_accumulator total = {{0}};
  CHECK_OK(samesum_accumulate_field_f64(&fields[1], &total));
  CHECK_OK(samesum_mpi_totals_f64(MPI_COMM_WORLD, 1, &total, sums));
  CHECK(sums[0] == whole[1]);

  double value = x[rank];
  CHECK_OK(samesum_sum_f64(ranks, x, 1, mode, whole));
  CHECK_OK(samesum_mpi_allreduce_f64(MPI_COMM_WORLD, 1, &value));
  CHECK(value == whole[0]);
  CHECK_REFUSED(samesum_mpi_allreduce_f64(MPI_COMM_WORLD, rank == 0 ? -1 : 1, &value), "negative");
}

static void matvec(samesum_mode mode) {
  double whole[m];
  double y[m];
  samesum_range mine;
  CHECK_OK(samesum_matvec_f64(m, k, 1, x, k, 1, x, 1, 0, whole, 1, mode));
  CHECK_OK(samesum_mpi_columns_f64(MPI_COMM_WORLD, k, &mine));
  const double* const part = x + mine.first;
  CHECK_OK(samesum_mpi_matvec_f64(MPI_COMM_WORLD, m, k, 1, part, k, 1, part, 1, 0, y, 1, mode));
  CHECK(are_equal(whole, y, m));
  CHECK_REFUSED(
      samesum_mpi_matvec_f64(MPI_COMM_WORLD, m, k, 1, part, k, 1, part, 1, 0, y, rank, mode),
      "overlap");
}

/* Where this rank's block starts in a row-major matrix. */
static int64_t corner(const samesum_mpi_grid* grid, int64_t rows, int64_t columns) {
  samesum_range i;
  samesum_range j;
  CHECK_OK(samesum_mpi_grid_block(grid, rows, columns, &i, &j));
  return i.first * columns + j.first;
}

static void gemm(const samesum_mpi_grid* grid, samesum_mode mode) {
  double whole[m * n];
  double c[m * n] = {0};
  const double* const a = x + corner(grid, m, k);
  const double* const b = x + corner(grid, k, n);
  CHECK_OK(samesum_gemm_f64(m, n, k, 1, x, k, 1, x, n, 1, 0, whole, n, 1, mode));
  CHECK_OK(samesum_mpi_gemm_f64(grid, m, n, k, 1, a, k, 1, b, n, 1, 0, c + corner(grid, m, n), n, 1,
                                mode));
  MPI_Allreduce(MPI_IN_PLACE, c, m * n, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  CHECK(are_equal(whole, c, m * n));
  CHECK_REFUSED(
      samesum_mpi_gemm_f64(grid, m, n, k, 1, a, k, 1, b, n, 1, 0, c, n, 1, rank == 0 ? 9 : mode),
      "mode");
}

int main(int argc, char** argv) {
  double result = 0;
  CHECK_REFUSED(samesum_mpi_sum_f64(MPI_COMM_WORLD, 1, x, 1, SAMESUM_EXACT, &result),
                "initialised");
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  CHECK_REFUSED(samesum_mpi_sum_f64(MPI_COMM_NULL, 1, x, 1, SAMESUM_EXACT, &result), "null");
  fill(x, length);

  samesum_mpi_grid* grid = NULL;
  const int rows = ranks % 2 == 0 ? 2 : 1;
  CHECK_REFUSED(samesum_mpi_grid_create(MPI_COMM_WORLD, 2, ranks, &grid), "ranks");
  CHECK_OK(samesum_mpi_grid_create(MPI_COMM_WORLD, rows, ranks / rows, &grid));
  for (samesum_mode mode = SAMESUM_EXACT; mode < SAMESUM_NAIVE; ++mode) {
    reductions(mode);
    matvec(mode);
    gemm(grid, mode);
  }
  samesum_mpi_grid_free(grid);
  MPI_Finalize();
  return 0;
}
