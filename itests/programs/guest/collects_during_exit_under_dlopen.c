// As collects_during_exit.c, where libc comes before the runtime in every library's search.
// LIB: -DAS_LIBRARY
// PLAIN
// LOCAL: it concerns this process's JVM, and makes many calls.
#ifdef AS_LIBRARY
#define main begin
#include "collects_during_exit.c"
#else
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv) {
  char path[4096];
  snprintf(path, sizeof path, "%s.so", argv[argc - 1]);
  return ((int (*)(void))dlsym(dlopen(path, RTLD_NOW), "begin"))();
}
#endif
