// An exit handler that is older than the JVM causes a full garbage collection.
// LOCAL: it concerns this process's JVM, and makes many calls.
#include "check.h"

enum { MAPPINGS = 500000 };

static long cells[MAPPINGS][2];

static void map_many(void) {
  for (long index = 0; index < MAPPINGS; index++) {
    long *cell = cells[index];
#pragma omp target enter data map(alloc : cell[0 : 1])
  }
  WANT(omp_target_is_present(cells[MAPPINGS - 1], 0), 1);
  verdict();
}

int main(void) {
  // With these, loading a few more classes is enough.
  setenv("GANTRY_JVM_OPTIONS", "-XX:MetaspaceSize=1k -XX:MinMetaspaceFreeRatio=0", 1);
  atexit(map_many);
  WANT(offload(1), 1);
  return 0;
}
