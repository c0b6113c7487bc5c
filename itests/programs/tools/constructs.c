// Every construct is reported with its kind, after its device, and with an address in the program.
// What the tool stores at the begin comes back in each later event, in deferred regions too.
#include "tool.h"
#include <dlfcn.h>

enum { DEFERRED = 24, TASK_OFFSET = 500 };
static _Atomic int announced[64], begun[16], ended[16], tags, operations, submits;

static void want_in_program(const void *code) {
  Dl_info there, here;
  WANT(dladdr(code, &there) && dladdr(announced, &here) && there.dli_fbase == here.dli_fbase, 1);
}

static void on_initialize(INITIALIZE_PARAMETERS) { announced[device]++; }

static void on_target(TARGET_PARAMETERS) {
  WANT(device, 0);
  WANT(announced[device], 1);
  want_in_program(code);
  if (endpoint == ompt_scope_begin) {
    WANT(target->value, 0);
    target->value = ++tags;
    target_task->value = target->value + TASK_OFFSET;
  }
  WANT(target_task->value, target->value + TASK_OFFSET);
  (endpoint == ompt_scope_begin ? begun : ended)[kind]++;
}

static void on_data(DATA_PARAMETERS) {
  want_in_program(code);
  WANT(target_task->value, target->value ? target->value + TASK_OFFSET : 0);
  if (endpoint == ompt_scope_begin)
    *id = (uintptr_t)id;
  WANT(*id, id);
  operations++;
}

static void on_submit(ompt_scope_endpoint_t endpoint, ompt_data_t *target, ompt_id_t *id,
                      unsigned teams) {
  if (endpoint == ompt_scope_begin)
    *id = target->value;
  WANT(*id && *id == target->value, 1);
  submits++;
}

static void set_callbacks(void) {
  ON(device_initialize, on_initialize);
  ON(target_emi, on_target);
  ON(target_data_op_emi, on_data);
  ON(target_submit_emi, on_submit);
}

static void want_pairs(ompt_target_t kind, int count) {
  WANT(begun[kind], count);
  WANT(ended[kind], count);
}

int main(void) {
  int word = 6, on_device[DEFERRED] = {0};
#pragma omp target enter data map(to : word)
#pragma omp target update from(word)
#pragma omp target exit data map(from : word)
  WANT(offload(1), 1);
#pragma omp target enter data map(to : word) nowait depend(inout : word)
#pragma omp target update from(word) nowait depend(inout : word)
#pragma omp target exit data map(from : word) nowait depend(inout : word)
  for (int index = 0; index < DEFERRED; index++) {
#pragma omp target map(from : on_device[index : 1]) nowait
    on_device[index] = !omp_is_initial_device();
  }
#pragma omp taskwait
  for (int index = 0; index < DEFERRED; index++)
    WANT(on_device[index], 1);
  want_pairs(ompt_target, 1);
  want_pairs(ompt_target_enter_data, 1);
  want_pairs(ompt_target_update, 1);
  want_pairs(ompt_target_exit_data, 1);
  want_pairs(ompt_target_nowait, DEFERRED);
  want_pairs(ompt_target_enter_data_nowait, 1);
  want_pairs(ompt_target_update_nowait, 1);
  want_pairs(ompt_target_exit_data_nowait, 1);
  WANT(submits, 2 * (DEFERRED + 1));

  operations = 0;
  void *remote = omp_target_alloc(sizeof word, 0);
  omp_target_memcpy_async(remote, &word, sizeof word, 0, 0, 0, omp_get_initial_device(), 0, NULL);
#pragma omp taskwait
  omp_target_free(remote, 0);
  WANT(operations, 2 * 3);
  return verdict();
}
