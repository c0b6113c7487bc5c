// A strided or rectangular update copies exactly the elements that it names.
#include "check.h"

static int cube[6][8][10];
static struct {
  int before, line[12], plane[4][4], after;
} record;

static void fill_device(int *words, size_t bytes) {
  memset(words, 0, bytes);
  omp_target_memset(omp_get_mapped_ptr(words, 0), 1, bytes, 0);
}

static int in(int index, int lower, int count, int stride) {
  return index >= lower && (index - lower) % stride == 0 && (index - lower) / stride < count;
}

#define PRAGMA(text) _Pragma(#text)
#define CHECK_CUBE(l0, c0, s0, l1, c1, s1, l2, c2, s2)                                             \
  do {                                                                                             \
    fill_device(**cube, sizeof cube);                                                              \
    PRAGMA(omp target update from(cube [l0:c0:s0] [l1:c1:s1] [l2:c2:s2]))                          \
    int wrong = 0;                                                                                 \
    for (int at = 0; at < 480; at++)                                                               \
      wrong +=                                                                                     \
          (cube[at / 80][at / 10 % 8][at % 10] != 0) !=                                            \
          (in(at / 80, l0, c0, s0) && in(at / 10 % 8, l1, c1, s1) && in(at % 10, l2, c2, s2));     \
    WANT(wrong, 0);                                                                                \
  } while (0)

static long copied(const int *words, int count) {
  long bits = 0;
  for (int index = 0; index < count; index++)
    bits |= (long)(words[index] != 0) << index;
  return bits;
}

int main(void) {
#pragma omp target enter data map(alloc : cube, record)
  CHECK_CUBE(1, 2, 1, 2, 3, 1, 4, 2, 1);
  CHECK_CUBE(0, 3, 2, 0, 8, 1, 0, 10, 1);
  CHECK_CUBE(1, 2, 2, 1, 2, 3, 2, 3, 3);
  CHECK_CUBE(2, 2, 1, 3, 4, 1, 0, 10, 1);
  CHECK_CUBE(5, 1, 1, 7, 1, 1, 1, 5, 2);
  for (volatile int length = 0; length < 5; length++)
    CHECK_CUBE(1, 3, 1, 0, 1, 1, 1, length, 2);

  fill_device(&record.before, sizeof record);
#pragma omp target update from(record.line[1 : 3 : 2])
#pragma omp target update from(record.before, record.plane[1 : 2][1 : 2])
  WANT(copied(record.line, 12), 0x2A);
  WANT(copied(*record.plane, 16), 0x660);
  WANT(record.before != 0 && record.after == 0, 1);

  int *section = calloc(24, sizeof *section), sum = 0;
#pragma omp target data map(to : section[2 : 20])
  {
    for (int index = 0; index < 24; index++)
      section[index] = index;
#pragma omp target update to(section[2 : 4 : 3])
#pragma omp target map(sum)
    for (int index = 2; index < 22; index++)
      sum += section[index];
  }
  WANT(sum, 2 + 5 + 8 + 11);
  return verdict();
}
