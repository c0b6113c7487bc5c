// An OpenMP region on one thread. There is no device runtime for SPIR-V, so it brings the two
// functions that every kernel calls.
#include <omp.h>
#include <stdio.h>

#ifdef __SPIRV__
#pragma omp begin declare target
int __kmpc_target_init(void *environment, void *launch) {
  return __builtin_spirv_local_invocation_id(0) == 0 ? -1 : 0;
}
void __kmpc_target_deinit(void) {}
#pragma omp end declare target
#endif

int main(void) {
  int value = 40, step = 2;
#pragma omp target map(tofrom : value)
  value += step;

  omp_interop_t object = omp_interop_none;
#pragma omp interop init(targetsync : object)
  printf("%d %ld %s %ld %s\n", value, (long)omp_get_interop_int(object, omp_ipr_fr_id, NULL),
         omp_get_interop_str(object, omp_ipr_fr_name, NULL),
         (long)omp_get_interop_int(object, omp_ipr_vendor, NULL),
         omp_get_interop_str(object, omp_ipr_vendor_name, NULL));
#pragma omp interop destroy(object)
}
