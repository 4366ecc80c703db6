/* Calls from several threads at once, from OpenMP regions, and in children forked meanwhile. */

#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

enum { side = 96, length = 300000, callers = 3 };
static double x[length];
static double known_dot;
static double known_product[side * side];
static atomic_int must_stop;

static void compute(double* dot, double* product) {
  CHECK_OK(samesum_dot_f64(length, x, 1, x, -1, SAMESUM_PAIRWISE, dot));
  CHECK_OK(samesum_gemm_f64(side, side, side, 1, x, side, 1, x, 1, side, 0, product, side, 1,
                            SAMESUM_EXACT));
}

static void compute_and_compare(void) {
  double dot = 0;
  double product[side * side];
  compute(&dot, product);
  CHECK(dot == known_dot && are_equal(product, known_product, side * side));
}

static void* keep_calling(void* unused) {
  while (!must_stop) compute_and_compare();
  return unused;
}

static int threads_of_this_process(void) {
  FILE* const status = fopen("/proc/self/status", "r");
  char line[256];
  while (fgets(line, sizeof line, status) != NULL && strncmp(line, "Threads:", 8) != 0) {
  }
  fclose(status);
  return (int)strtol(line + 8, NULL, 10);
}

int main(void) {
  fill(x, length);
  const int threads_at_first = threads_of_this_process();
  CHECK_OK(samesum_set_threads(1));
  compute(&known_dot, known_product);
  CHECK(threads_of_this_process() == threads_at_first);
  CHECK_OK(samesum_set_threads(4));
  compute_and_compare();
  CHECK(threads_of_this_process() == threads_at_first + 3);

  pthread_t threads[callers];
  for (int i = 0; i < callers; ++i)
    CHECK(pthread_create(&threads[i], NULL, keep_calling, NULL) == 0);
  for (int i = 0; i < 20; ++i) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(120);
      compute_and_compare();
      _exit(threads_of_this_process() >= 4 ? 0 : 1);
    }
    int status = 1;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
  }
  must_stop = 1;
  for (int i = 0; i < callers; ++i) pthread_join(threads[i], NULL);

#pragma omp parallel num_threads(3)
  {
    CHECK(samesum_threads() == 1);
    compute_and_compare();
  }
  CHECK(samesum_threads() == 4);
  return 0;
}
