// A region's pointer to an indirect function is the device's, for as long as its binary is loaded.
// IndirectFunctionsIT also builds it as a library for each target, and changes drivers under it.
// RUN:
// RUN: GANTRY_CHECK=on => 0 (.*waste: .*\n)*.*check: 0 bugs and .*
// FLAGS: -Os
#include "check.h"
#include <dlfcn.h>

typedef int function(void);

// The host's copy of a function would count in the host's variable.
static int calls;
#pragma omp declare target enter(calls)

// These are closer together than the eight bytes that the compiler gives as their size.
#pragma omp begin declare target indirect
int zero(void) { return 0; }
int one(void) { return 1; }
int count(void) { return ++calls; }
#pragma omp end declare target

static int call(function *pointer) {
  int result = -1;
#pragma omp target map(from : result)
  result = pointer();
  return result;
}

#ifdef AS_LIBRARY
function *exported[] = {zero, one, count};

int exported_call(function *pointer) { return call(pointer); }
#else
static void use_library(const char *path) {
  for (int round = 0; round < 3; round++) {
    void *library = dlopen(path, RTLD_NOW);
    function *theirs = ((function **)dlsym(library, "exported"))[2];
    int (*their_call)(function *) = (int (*)(function *))dlsym(library, "exported_call");
    WANT(their_call(theirs), 1);
    WANT(their_call(theirs), 2);
    WANT(theirs(), 1);
    dlclose(library);
    WANT(omp_target_is_present((void *)theirs, 0), 0);
  }
}

// Each argument is a library to use, or a command that changes the driver.
int main(int argc, char **argv) {
  for (int step = 0, wanted = 1; step < argc; step++, wanted++) {
    if (strstr(argv[step], ".so")) {
      use_library(argv[step]);
    } else if (step > 0) {
      WANT(system(argv[step]), 0);
      wanted = strstr(argv[step], "remove") ? 1 : wanted;
    }
    WANT(call(zero) * 10 + call(one), 1);
    WANT(call(count), wanted);
    WANT(calls, 0);
    function *mapped = (function *)omp_get_mapped_ptr((void *)count, 0);
    WANT(mapped != NULL && mapped != count, 1);
  }
  return verdict();
}
#endif
