/* A million terms of the harmonic series. It prints the same bits on any number of ranks. */

#include <samesum_mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  const int64_t n = 1000000;
  const int64_t first = n * rank / ranks;
  const int64_t count = n * (rank + 1) / ranks - first;
  double* const terms = malloc((size_t)count * sizeof *terms);
  for (int64_t i = 0; terms != NULL && i < count; ++i) terms[i] = 1 / (double)(first + i + 1);

  double sum = 0;
  const samesum_status status =
      samesum_mpi_sum_f64(MPI_COMM_WORLD, count, terms, 1, SAMESUM_EXACT, &sum);
  if (rank == 0 && status == SAMESUM_OK) printf("%.17g\n", sum);
  if (rank == 0 && status != SAMESUM_OK) fprintf(stderr, "%s\n", samesum_last_error());

  free(terms);
  MPI_Finalize();
  return status;
}
