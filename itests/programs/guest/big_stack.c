// The whole stack that ulimit grants stays usable, in the program and in a kernel.
// LOCAL: it executes another program.
#include "check.h"
#include <sys/resource.h>

__attribute__((noinline)) static int touch(long bytes) {
  volatile char frame[bytes];
  for (long i = bytes - 1; i >= 0; i -= 1024)
    frame[i] = 1;
  return frame[1023];
}

int main(int argc, char **argv) {
  if (argc == 1) {
    struct rlimit limit;
    getrlimit(RLIMIT_STACK, &limit);
    limit.rlim_cur = 512L << 20;
    if (setrlimit(RLIMIT_STACK, &limit))
      return verdict_of(0);
    execl("/proc/self/exe", argv[0], "again", NULL);
  }
  int in_kernel = 0;
#pragma omp target map(from : in_kernel)
  in_kernel = touch(100L << 20);
  return verdict_of(offload(1) && in_kernel && touch(100L << 20));
}
