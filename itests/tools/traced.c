// A subject for the trace: traced threads COUNT | killed | spawn. Its last line is its peak memory.
#include "check.h"
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>

static double samples[1000];

static void *run_regions(void *count) {
  WANT(offload(atoi(count)), 1);
  return NULL;
}

static void with_odd_names(void);

int main(int argc, char **argv) {
  with_odd_names();
  if (SCENARIO("threads")) {
    pthread_t other;
    pthread_create(&other, NULL, run_regions, argv[2]);
    run_regions(argv[2]);
    pthread_join(other, NULL);
  } else if (SCENARIO("killed")) {
    puts("ready");
    fflush(stdout);
    pause();
  } else if (SCENARIO("spawn")) {
    WANT(system(argv[0]), 0);
  }
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  printf("%ld\n", usage.ru_maxrss);
  return failures;
}

#line 1 "a\"b\\c\033[2J<\303\251>.c"
static void with_odd_names(void) {
#pragma omp target map(samples[0 : sizeof "\"" * 500])
  samples[0]++;
}
