// No JVM starts if offloading is disabled, or if the program never uses a device.
// RUN: OMP_TARGET_OFFLOAD=disabled disabled
// RUN: unused
// LOCAL: joining a job starts the JVM.
#include "check.h"

int main(int argc, char **argv) {
  if (SCENARIO("disabled"))
    WANT(offload(1) + omp_get_num_devices(), 0);
  char line[4096];
  FILE *maps = fopen("/proc/self/maps", "r");
  while (fgets(line, sizeof line, maps))
    WANT(strstr(line, "libjvm.so"), NULL);
  return verdict();
}
