// Threads that map one array, large enough to be copied outside the table's lock, lose no update.
#include "check.h"

enum { WORDS = 1 << 15, THREADS = 4, ROUNDS = 500 };

int main(void) {
  static long shared[WORDS];
#pragma omp parallel num_threads(THREADS)
  for (int round = 0; round < ROUNDS; round++) {
#pragma omp target map(shared)
    {
      __atomic_fetch_add(&shared[0], 1, __ATOMIC_RELAXED);
      __atomic_fetch_add(&shared[WORDS - 1], 1, __ATOMIC_RELAXED);
    }
  }
  WANT(shared[0], THREADS * ROUNDS);
  WANT(shared[WORDS - 1], THREADS * ROUNDS);

  long count = (40 << 20) / sizeof(long) + 3, *huge = malloc(count * sizeof *huge), wrong = 0;
  for (long index = 0; index < count; index++)
    huge[index] = index;
#pragma omp target teams distribute parallel for map(huge[0 : count])
  for (long index = 0; index < count; index++)
    huge[index] *= 3;
  for (long index = 0; index < count; index++)
    wrong += huge[index] != 3 * index;
  WANT(wrong, 0);
  return verdict();
}
