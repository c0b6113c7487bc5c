// Under unified shared memory an item stays where it is, and is present as long as anywhere else.
// RUN:
// RUN: GANTRY_CHECK=on => 0 gantry: check: 0 bugs and .*
// DOUBLE: GPU_DOUBLE_HOST_ACCESS=1
// LOCAL: another rank shares no memory.
#include <omp.h>
#pragma omp requires unified_shared_memory
#include "check.h"

#define PRESENT(item) omp_target_is_present(&(item), 0)

static void counts(void) {
  int value = 3;
  WANT(offload(1), 1);
  WANT(omp_get_mapped_ptr(&value, 0), NULL);
  for (int time = 0; time < 3; time++) {
#pragma omp target enter data map(to : value)
  }
  WANT(omp_get_mapped_ptr(&value, 0), &value);
  WANT(omp_get_num_devices() > 1 && omp_target_is_present(&value, 1), 0);
#pragma omp target map(present, always, tofrom : value)
  value++;
#pragma omp target update from(present : value)
#pragma omp target exit data map(from : value)
#pragma omp target exit data map(release : value)
  WANT(PRESENT(value), 1);
#pragma omp target exit data map(always, from : value)
  WANT(PRESENT(value), 0);
  WANT(value, 4);

#pragma omp target data map(value)
#pragma omp target data map(value)
  {
#pragma omp target exit data map(delete : value)
    WANT(PRESENT(value), 0);
  }
#pragma omp target data map(ompx_hold, tofrom : value)
  {
#pragma omp target exit data map(delete : value)
    WANT(PRESENT(value), 1);
  }
  WANT(PRESENT(value), 0);
}

static void members(void) {
  int values[4] = {0};
  struct {
    int first, second, *values, unmapped;
  } record = {1, 2, values, 3};
#pragma omp target data map(record.second, record.values, record.values[1 : 2])
  {
    WANT(PRESENT(record.first) + PRESENT(record.unmapped) + PRESENT(values[0]), 0);
    WANT(PRESENT(record.second) + PRESENT(record.values) + PRESENT(values[2]), 3);
#pragma omp target
    record.values[3] = record.first + record.unmapped;
    WANT(record.values, values);
  }
  WANT(values[3], 4);
  WANT(PRESENT(record.second) + PRESENT(values[1]), 0);
}

// Sections that overlap are an error only where one of them has a copy.
static void overlaps(void) {
  int cells[30] = {0};
#pragma omp target enter data map(to : cells[5 : 5])
#pragma omp target enter data map(to : cells[15 : 5])
#pragma omp target data map(cells[0 : 25])
  {
#pragma omp target exit data map(from : cells[5 : 5])
#pragma omp target update to(cells)
#pragma omp target map(cells[20 : 10])
    cells[29] = 7;
    for (int index = 0; index < 30; index++)
      WANT(PRESENT(cells[index]), index < 25);
  }
  for (int index = 0; index < 30; index++)
    WANT(PRESENT(cells[index]), index >= 15 && index < 20);
#pragma omp target exit data map(delete : cells)
  WANT(PRESENT(cells[15]), 0);
  WANT(cells[29], 7);

  int *none = NULL;
#pragma omp target map(none[0 : 4])
  cells[0] = none == NULL;
  WANT(cells[0], 1);
}

// Each thread maps its part with a halo, which is its neighbours'.
static void threads(void) {
  enum { THREADS = 4, PART = 8, ROUNDS = 100 };
  int cells[(THREADS + 2) * PART] = {0};
#pragma omp parallel for num_threads(THREADS)
  for (int thread = 1; thread <= THREADS; thread++) {
    int *part = cells + thread * PART, *halo = part - 2;
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp target data map(halo[0 : PART + 4])
      {
        WANT(PRESENT(halo[0]) + PRESENT(halo[PART + 3]), 2);
        if (round % 10 == 0) {
#pragma omp target map(close, tofrom : part[0 : PART])
          part[0]++;
        }
      }
    }
  }
  for (int index = 0; index < (THREADS + 2) * PART; index++) {
    WANT(PRESENT(cells[index]), 0);
    WANT(cells[index], index % PART == 0 && index >= PART && index <= THREADS * PART ? 10 : 0);
  }
}

static void routines(void) {
  int cells[2] = {0}, five = 5, host = omp_get_initial_device();
  int *storage = omp_target_alloc(sizeof five, 0);
#pragma omp target data map(cells)
  {
    int *mapped = omp_get_mapped_ptr(cells, 0);
    WANT(omp_target_memcpy(mapped, &five, sizeof five, 0, 0, 0, host), 0);
    WANT(omp_target_memcpy(storage, mapped, sizeof five, 0, 0, 0, 0), 0);
    WANT(omp_target_memcpy(mapped, storage, sizeof five, sizeof five, 0, 0, 0), 0);
    WANT(cells[0] * 10 + cells[1], 55);
    WANT(omp_target_memset(mapped, 0, sizeof five, 0), mapped);
    WANT(omp_target_memcpy(&five, mapped, sizeof five, 0, 0, host, 0), 0);
    WANT(five, 0);
  }
  WANT(omp_target_associate_ptr(cells, storage, sizeof five, 0, 0), 0);
  WANT(omp_get_mapped_ptr(cells, 0), storage);
  WANT(omp_target_disassociate_ptr(cells, 0), 0);
  omp_target_free(storage, 0);
}

int main(void) {
  counts();
  members();
  overlaps();
  threads();
  routines();
  return verdict();
}
