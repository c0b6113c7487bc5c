// Interop objects of OpenMP 5.1, and the calls that 6.0 adds, which clang 22 does not emit.
// DOUBLE: GPU_DOUBLE_DEVICES=4
// LOCAL: a remote device has no foreign runtime.
#include "check.h"
#include <pthread.h>

struct preference {
  int runtime_id, attributes;
  long vendor_attributes;
};
struct context {
  int version, flags, thread;
};
omp_interop_t __tgt_interop_get(void *, int, long, int, struct preference *, struct context *,
                                void *);
int __tgt_interop_use60(void *, omp_interop_t, struct context *, void *);
void __tgt_target_sync(void *, int, void *, void *);
int ompx_interop_add_completion_callback(omp_interop_t, void (*)(omp_interop_t, void *), void *);

static long completed;

static void complete(omp_interop_t object, void *digit) {
  completed = 10 * completed + (object ? (long)digit : 0);
}

static void *implicit_object(void *device) {
  struct preference preferences[] = {{omp_ifr_cuda, 0, 0}, {omp_ifr_hip, 0, 0}};
  return __tgt_interop_get(NULL, 1, (long)device, 2, preferences, &(struct context){.flags = 1},
                           NULL);
}

int main(void) {
  int code = 99, ready = 0;
  int other = device_or_last(1);
  omp_interop_t object = omp_interop_none, plain = omp_interop_none;
#pragma omp interop init(targetsync : object) device(other)
#pragma omp interop init(target : plain)
  WANT(omp_get_interop_int(object, omp_ipr_device_num, &code), other);
  WANT(code, omp_irc_success);
  WANT(strcmp(omp_get_interop_str(object, omp_ipr_fr_name, NULL), "host") == 0, on_host_device());
  WANT(omp_get_interop_ptr(object, omp_ipr_targetsync, NULL) != NULL, 1);
  WANT(omp_get_interop_ptr(plain, omp_ipr_targetsync, &code), NULL);
  WANT(code, omp_irc_no_value);
  omp_get_interop_int(object, omp_ipr_vendor_name, &code);
  WANT(code, omp_irc_type_str);
  omp_get_interop_int(omp_interop_none, omp_ipr_fr_id, &code);
  WANT(code, omp_irc_empty);
  WANT(strcmp(omp_get_interop_name(object, omp_ipr_device_context), "device_context"), 0);

  ompx_interop_add_completion_callback(object, complete, (void *)1);
  ompx_interop_add_completion_callback(object, complete, (void *)2);
  WANT(completed, 0);
#pragma omp interop use(object)
  ompx_interop_add_completion_callback(object, complete, (void *)3);
#pragma omp interop destroy(object)
#pragma omp interop destroy(plain)
  WANT(completed, 123);
  WANT(object, omp_interop_none);

#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp task depend(out : ready) shared(ready)
    usleep(50000), ready = 1;
#pragma omp interop use(object) depend(in : ready)
    WANT(ready, 1);
  }

  void *mine = implicit_object(NULL), *theirs;
  pthread_t thread;
  pthread_create(&thread, NULL, implicit_object, NULL);
  pthread_join(thread, &theirs);
  WANT(mine && mine == implicit_object(NULL) &&
           (mine != implicit_object((void *)(long)other)) == other && mine != theirs,
       1);
  ompx_interop_add_completion_callback(mine, complete, (void *)4);
  __tgt_target_sync(NULL, 0, NULL, NULL);
  WANT(__tgt_interop_use60(NULL, mine, &(struct context){0}, NULL), 0);
  WANT(completed, 1234);
  return verdict();
}
