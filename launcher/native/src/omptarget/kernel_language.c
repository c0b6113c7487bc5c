// What clang calls for a CUDA-style launch, under -foffload-via-llvm.
#include "omptarget.h"

struct extent {
  unsigned x, y, z;
};

struct parameters {
  size_t size;
  void *packed;
};

static __thread struct {
  struct extent groups, threads;
  size_t shared_bytes;
  void *stream;
} configuration;

EXPORT unsigned __llvmPushCallConfiguration(struct extent groups, struct extent threads,
                                            size_t shared_bytes, void *stream) {
  configuration = (typeof(configuration)){groups, threads, shared_bytes, stream};
  return 0;
}

EXPORT unsigned __llvmPopCallConfiguration(struct extent *groups, struct extent *threads,
                                           size_t *shared_bytes, void **stream) {
  *groups = configuration.groups;
  *threads = configuration.threads;
  *shared_bytes = configuration.shared_bytes;
  *stream = configuration.stream;
  return 0;
}

// As in LLVM, the launch is on device 0 and is complete on return, whatever the stream.
EXPORT unsigned llvmLaunchKernel(const void *host_entry, struct extent groups,
                                 struct extent threads, const struct parameters *parameters,
                                 size_t shared_bytes, void *stream) {
  (void)stream;
  struct grid_shape shape = {
      {groups.x, groups.y, groups.z}, {threads.x, threads.y, threads.z}, (uint32_t)shared_bytes};
  if (!offload_is_ready())
    return (unsigned)OFFLOAD_FAIL;
  caller = CALLER;
  return (unsigned)call_java(OP_LAUNCH_GRID, 0, WORD(host_entry),
                             parameters ? WORD(parameters->packed) : 0,
                             parameters ? (int64_t)parameters->size : 0, WORD(&shape));
}

// Only device code has memory that a team shares; this is the answer on the host.
EXPORT void *llvm_omp_target_dynamic_shared_alloc(void) { return NULL; }
