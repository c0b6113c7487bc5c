// A small region and bulk copies on the last device, which is another rank's.
#include "rounds.h"
#include <omp.h>
#include <stdlib.h>
#include <string.h>

static char *data;
static long regions, counts[SMALL_BYTES / sizeof(long)];

static void region(void) {
  regions++;
#pragma omp target map(tofrom : counts)
  counts[0] += !omp_is_initial_device();
}

static void bulk_there(void) {
#pragma omp target update to(data[0 : BULK_BYTES])
}

static void bulk_back(void) {
#pragma omp target update from(data[0 : BULK_BYTES])
}

int main(void) {
  omp_set_default_device(omp_get_num_devices() - 1);
  data = memset(malloc(BULK_BYTES), 1, BULK_BYTES);
  print_best("region", region, SMALL_ROUNDS, SMALL_CALLS);
#pragma omp target data map(alloc : data[0 : BULK_BYTES])
  {
    print_best("bulk-to", bulk_there, BULK_ROUNDS, 1);
    data[BULK_BYTES - 1] = 0;
    print_best("bulk-from", bulk_back, BULK_ROUNDS, 1);
  }
  return counts[0] != regions || data[BULK_BYTES - 1] != 1;
}
