// Every load has its unload: a library's at dlclose, and the program's before its device's end.
// HOST-DEVICE: the library is built for it alone
// LIB: -DLIBRARY
// RUN:
// RUN: OMP_TOOL=disabled untold
#ifdef LIBRARY
int doubled(int value) {
#pragma omp target map(value)
  value *= 2;
  return value;
}
#else
#include "tool.h"
#include <dlfcn.h>

static uint64_t loaded[8];
static int loads, unloads, initialized, finalized;

static void on_initialize(INITIALIZE_PARAMETERS) { initialized++; }

static void on_finalize(int device) {
  WANT(unloads, loads);
  finalized++;
}

static void on_load(int device, const char *file, int64_t offset, void *in_file, size_t bytes,
                    void *on_host, void *on_device, uint64_t module) {
  WANT(initialized > device, 1);
  WANT(access(file, R_OK), 0);
  WANT(bytes > 4 && memcmp(on_host, "\177ELF", 4) == 0, 1);
  for (int index = 0; index < loads; index++)
    WANT(loaded[index] == module, 0);
  loaded[loads++] = module;
}

static void on_unload(int device, uint64_t module) {
  int matches = 0;
  for (int index = 0; index < loads; index++)
    if (loaded[index] == module) {
      loaded[index] = 0;
      matches++;
    }
  WANT(matches, 1);
  unloads++;
}

static void judge(void) {
  WANT(loads, 3);
  WANT(unloads, 3);
  WANT(finalized, initialized);
  _exit(verdict());
}

static void set_callbacks(void) {
  ON(device_initialize, on_initialize);
  ON(device_finalize, on_finalize);
  ON(device_load, on_load);
  ON(device_unload, on_unload);
  at_tool_end = judge;
}

int main(int argc, char **argv) {
  char path[4096];
  snprintf(path, sizeof path, "%s.so", argv[0]);
  WANT(offload(1), 1);
  if (SCENARIO("untold"))
    return verdict_of(initialized + loads == 0);
  for (int round = 1; round <= 2; round++) {
    void *library = dlopen(path, RTLD_NOW);
    WANT(((int (*)(int))dlsym(library, "doubled"))(21), 42);
    WANT(loads, 1 + round);
    dlclose(library);
    WANT(unloads, round);
  }
  return 3; // The tool's end decides the status.
}
#endif
