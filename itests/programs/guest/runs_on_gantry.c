// The region is served by a JVM inside this process, and LLVM's own runtime is not loaded.
#include "check.h"

int main(void) {
  int on_host = 1, jvm = 0, llvm = 0;
#pragma omp target map(from : on_host)
  on_host = omp_is_initial_device();
  char line[4096];
  FILE *maps = fopen("/proc/self/maps", "r");
  while (fgets(line, sizeof line, maps)) {
    jvm |= strstr(line, "libjvm.so") != NULL;
    llvm |= strstr(line, "libLLVM.so") != NULL;
  }
  if (on_host || !jvm || llvm)
    return printf("FAIL on host %d, JVM loaded %d, LLVM loaded %d\n", on_host, jvm, llvm), 1;
  puts("PASS");
}
