// scaling KIND COUNT: prints the milliseconds and the peak kilobytes that so many add to a process.
#include <dlfcn.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum { WARM_REGIONS = 300000, REGIONS_PER_THREAD = 5000 };

static long regions(long count) {
  long sum = 0;
  while (count-- > 0) {
#pragma omp target map(sum)
    sum++;
  }
  return sum;
}

static long mappings(long count) {
  long *cells = calloc(2 * count, sizeof *cells), found = 0;
  for (long at = 0; at < count; at++) {
#pragma omp target enter data map(to : cells[2 * at : 1])
  }
  for (long at = 0; at < count; at++) {
    found += omp_target_is_present(cells + 2 * at, 0);
#pragma omp target exit data map(from : cells[2 * at : 1])
  }
  return found;
}

static long run_library(long number) {
  char path[32];
  snprintf(path, sizeof path, "./%ld.so", number);
  void *library = dlopen(path, RTLD_NOW);
  return library ? ((long (*)(void))dlsym(library, "run"))() : 0;
}

static long peak_kilobytes(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

int main(int argc, char **argv) {
  long count = atol(argv[argc - 1]), done = 0;
  regions(WARM_REGIONS);
  long kilobytes = peak_kilobytes();
  double start = omp_get_wtime();
  if (strcmp(argv[1], "mappings") == 0) {
    done = mappings(count);
  } else if (strcmp(argv[1], "kernels") == 0) {
    done = run_library(0);
  } else if (strcmp(argv[1], "images") == 0) {
    for (long number = 0; number < count; number++)
      done += run_library(number) > 0;
  } else {
#pragma omp parallel num_threads(count) reduction(+ : done)
    done = regions(REGIONS_PER_THREAD) == REGIONS_PER_THREAD;
  }
  if (done != count)
    return 1;
  printf("%.1f %ld\n", 1e3 * (omp_get_wtime() - start), peak_kilobytes() - kilobytes);
}
