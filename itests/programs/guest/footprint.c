// The memory that Gantry costs: for a whole small process, and for each of a million mappings.
// LOCAL: it measures one process.
#include "check.h"

enum { MAPPINGS = 1000000 };

static long peak_bytes(void) {
  char line[256];
  long kilobytes = -1;
  FILE *status = fopen("/proc/self/status", "r");
  while (fgets(line, sizeof line, status))
    sscanf(line, "VmHWM: %ld", &kilobytes);
  fclose(status);
  return kilobytes * 1024;
}

int main(void) {
  WANT(offload(1), 1);
  long one_region = peak_bytes();
  long (*cells)[8] = memset(malloc(MAPPINGS * sizeof *cells), 1, MAPPINGS * sizeof *cells);
  long before = peak_bytes();
  for (long index = 0; index < MAPPINGS; index++) {
    long *cell = cells[index];
#pragma omp target enter data map(to : cell[0 : 4])
  }
  long each = (peak_bytes() - before) / MAPPINGS;
  printf("%ld MB after one region, %ld bytes a mapping\n", one_region / 1000000, each);
  WANT(omp_target_is_present(cells[MAPPINGS / 2], 0), 1);
  return verdict_of(one_region > 0 && one_region < 150000000 && each < 300);
}
