// The device's table translates the host's function addresses, and every slot of a vtable.
// LIB: -DAS_LIBRARY -fno-openmp
// DEVICE-RUNTIME
#ifdef AS_LIBRARY
// An image as a newer clang makes it, with the look-up done by hand.
unsigned long __omp_rtl_device_environment[6];
static void *vtable[3];
void *vtable_reference = vtable;

void look_up(void *launch_environment, unsigned long slot, long *index) {
  const unsigned long *pairs = (unsigned long *)__omp_rtl_device_environment[3];
  (void)launch_environment;
  *index = -1;
  for (unsigned long pair = 0; pair < __omp_rtl_device_environment[4]; pair++)
    if (pairs[2 * pair] == slot)
      *index = (void **)pairs[2 * pair + 1] - vtable;
}
#else
#include "abi.h"

#pragma omp begin declare target indirect
int where(void) { return omp_is_initial_device() ? 1 : 2; }
int other(void) { return 3; }
#pragma omp end declare target

#pragma omp begin declare target device_type(nohost)
void *__llvm_omp_indirect_call_lookup(void *);
#pragma omp end declare target
#pragma omp begin declare variant match(device = {kind(host)})
__attribute__((unused)) static void *translate(void *address) { return address; }
#pragma omp end declare variant
#pragma omp begin declare variant match(device = {kind(nohost)})
__attribute__((unused)) static void *translate(void *address) {
  return __llvm_omp_indirect_call_lookup(address);
}
#pragma omp end declare variant

int main(int argc, char **argv) {
  uintptr_t functions[2] = {(uintptr_t)where, (uintptr_t)other}, unknown = 0;
  int results = 0;
#pragma omp target map(to : functions) map(from : results, unknown)
  {
    results = 10 * ((int (*)(void))translate((void *)functions[0]))() +
              ((int (*)(void))translate((void *)functions[1]))();
    unknown = (uintptr_t)translate((void *)8);
  }
  WANT(results, 23);
  WANT(unknown, 8);

  if (!on_host_device())
    return verdict();

  static void *vtable[3];
  static char kernel;
  static struct entry entries[] = {
      {0, 1, 1, 0x20, vtable, "vtable_reference", sizeof vtable, 0, NULL},
      {0, 1, 1, 0, &kernel, "look_up", 0, 0, NULL}};
  size_t size;
  char *bytes = read_library(argv[argc - 1], &size);
  register_image(bytes, size, entries, 2);
  for (long slot = 0, index; slot < 4; slot++) {
    void *words[] = {vtable + slot, &index};
    long sizes[] = {8, 8}, types[] = {PARAMETER | LITERAL, PARAMETER | FROM};
    __tgt_target_kernel(NULL, 0, 1, 1, &kernel,
                        &(struct kernel_arguments){.version = 3,
                                                   .count = 2,
                                                   .bases = words,
                                                   .begins = words,
                                                   .sizes = sizes,
                                                   .types = types});
    WANT(index, slot < 3 ? slot : -1);
  }
  return verdict();
}
#endif
