#pragma once
/* For the tests in C. */

#include <samesum.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void check(int holds, const char* text, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: %s\nlast error: %s\n", line, text, samesum_last_error());
  exit(EXIT_FAILURE);
}

#define CHECK(condition) check(condition, #condition, __LINE__)
#define CHECK_OK(call) CHECK((call) == SAMESUM_OK)
#define CHECK_REFUSED(call, words) \
  CHECK((call) == SAMESUM_INVALID_ARGUMENT && strstr(samesum_last_error(), words) != NULL)

/* The same values each time, of many sizes and both signs, whose sum depends on its order. */
static inline void fill(double* values, int64_t count) {
  uint64_t state = 1;
  for (int64_t i = 0; i < count; ++i) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    values[i] = (double)(int64_t)state * 0x1p-63 * (double)(1U << (state >> 32 & 31));
  }
}

static inline int are_equal(const double* a, const double* b, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    if (a[i] != b[i]) return 0;
  }
  return 1;
}
