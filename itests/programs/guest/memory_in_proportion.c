// Shapes of data for which the runtime must not take far more memory than the data has.
// LOCAL: it measures one process.
// RUN: strided
// RUN: growing
// RUN: sparse
// RUN: fragments
// RUN: threadprivate
#include "check.h"

enum { MIB = 1 << 20, PIECES = 10000000, BLOCKS = 160000 };

static char own[64 * MIB];
#pragma omp threadprivate(own)

static long resident_mib(void) {
  long pages = 0;
  FILE *file = fopen("/proc/self/statm", "r");
  WANT(fscanf(file, "%*d %ld", &pages), 1);
  fclose(file);
  return pages / 256;
}

static long count_memory_areas(void) {
  long count = 0;
  FILE *file = fopen("/proc/self/maps", "r");
  for (int letter; (letter = fgetc(file)) != EOF;)
    count += letter == '\n';
  fclose(file);
  return count;
}

static void update_every_other_byte(void) {
  static char cells[2 * PIECES];
  long sum = 0;
#pragma omp target data map(to : cells)
  {
    memset(cells, 1, sizeof cells);
#pragma omp target update to(cells[0 : PIECES : 2])
#pragma omp target map(sum)
    for (long index = 0; index < 2 * PIECES; index++)
      sum += cells[index] * (1 + index % 2);
  }
  WANT(sum, PIECES);
}

static void map_a_growing_buffer(void) {
  char *buffer = calloc(100, MIB);
  for (long size = MIB; size <= 100 * MIB; size += size / 10) {
#pragma omp target map(to : buffer[ : size])
    buffer[0]++;
  }
}

static void touch_a_byte_in_each_mebibyte(void) {
  char *cells = omp_target_alloc(2048L * MIB, 0);
#pragma omp target is_device_ptr(cells)
  for (long index = 0; index < 2048; index++)
    cells[index * MIB] = 1;
}

static void free_every_other_block(void) {
  static void *blocks[BLOCKS];
  for (int index = 0; index < BLOCKS; index++)
    blocks[index] = omp_target_alloc(40000, 0);
  for (int index = 0; index < BLOCKS; index += 2)
    omp_target_free(blocks[index], 0);
  WANT(count_memory_areas() < 5000, 1);
}

int main(int argc, char **argv) {
  *(volatile char *)&own[argc] = 1;
  long before = resident_mib();
  WANT(offload(1), 1);
  if (SCENARIO("strided"))
    update_every_other_byte();
  if (SCENARIO("growing"))
    map_a_growing_buffer();
  if (SCENARIO("sparse"))
    touch_a_byte_in_each_mebibyte();
  if (SCENARIO("fragments"))
    free_every_other_block();
  long added = resident_mib() - before;
  printf("%ld MiB added\n", added);
  return verdict_of(added < 500);
}
