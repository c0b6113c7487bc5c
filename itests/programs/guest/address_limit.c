// Offloading works under a 3 GiB address-space limit, as batch systems set one.
// LOCAL: MPI needs more room than it leaves.
#include "check.h"
#include <sys/resource.h>

int main(int argc, char **argv) {
  if (argc == 1) {
    setrlimit(RLIMIT_AS, &(struct rlimit){3L << 30, 3L << 30});
    execl("/proc/self/exe", argv[0], "again", NULL);
  }
  return verdict_of(offload(100) && malloc(1L << 30));
}
