// Recording and replaying: LLVM 22's two entry points, and that of `gantry replay`.
#include "omptarget.h"
#include <stdlib.h>

static int status_of(int64_t result) {
  return result == RESULT_FAILED ? OFFLOAD_FAIL : OFFLOAD_SUCCESS;
}

// For a replay, the caller subtracts `*offset` from each argument that points into the memory.
EXPORT int __tgt_activate_record_replay(int64_t device, uint64_t size, void *wanted_address,
                                        bool records, bool saves_output, uint64_t *offset) {
  if (!offload_is_ready())
    return OFFLOAD_FAIL;
  caller = CALLER;
  device = device_of_construct(device);
  int64_t address = call_java(records ? OP_START_RECORDING : OP_PREPARE_REPLAY, device,
                              (int64_t)size, saves_output, 0, 0);
  if (offset)
    *offset = records || address == RESULT_FAILED ? 0 : (uint64_t)(WORD(wanted_address) - address);
  return status_of(address);
}

EXPORT int __tgt_target_kernel_replay(struct location *location, int64_t device, void *host_entry,
                                      void *memory, int64_t memory_bytes, void **arguments,
                                      ptrdiff_t *offsets, int32_t argument_count, int32_t teams,
                                      int32_t threads, uint64_t trip_count) {
  (void)location;
  if (!offload_is_ready())
    return OFFLOAD_FAIL;
  struct replay_request request = {
      WORD(host_entry), WORD(memory), memory_bytes, WORD(arguments),    WORD(offsets),
      argument_count,   teams,        threads,      (int64_t)trip_count};
  caller = CALLER;
  return status_of(
      call_java(OP_REPLAY_KERNEL, device_of_construct(device), WORD(&request), 0, 0, 0));
}

// The devices are not counted before Java has registered the file's image. Returns the status.
EXPORT int __gantry_replay(const char *file, int device, const char *team_counts, int repeats) {
  read_settings();
  return call_java(OP_REPLAY_FILE, device, WORD(file), WORD(team_counts), repeats, 0) == 0
             ? EXIT_SUCCESS
             : EXIT_FAILURE;
}
