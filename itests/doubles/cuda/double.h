// A strict stand-in for NVIDIA's driver library. Work runs only when something waits for it.
//
// Besides the settings in machine.h, CUDA_DOUBLE_CHIP says what it poses as, and CUDA_DOUBLE_UNITS
// how many multiprocessors it has. With CUDA_DOUBLE_ALLOCATION_WAITS=1, allocating waits for
// running kernels, as freeing always does.
#pragma once

#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop
#include "machine.h"
#include <stdlib.h>
#include <string.h>

enum { MAX_DEVICES = 8, LIMITS = CU_LIMIT_MALLOC_HEAP_SIZE + 1 };

struct CUctx_st {
  int retained;
  unsigned flags, peers;
  CUresult fault; // Once set, every call in the context returns it.
  size_t limits[LIMITS], allocated_bytes;
  long live; // Allocations, streams, events, modules and graphs.
};

// Every handle starts so. Destroyed ones are kept, so that using one is found.
struct handle {
  enum { DESTROYED, STREAM, EVENT, MODULE, FUNCTION, GRAPH, EXECUTABLE_GRAPH } type;
  CUcontext context;
};

struct work {
  enum { COPY, FILL, LAUNCH, RECORD, WAIT, CALL } kind;
  void *to, *owned;
  const void *from;
  size_t bytes, owned_bytes;
  uint32_t pattern, pattern_bytes;
  struct launch launch;
  CUevent event;
  CUstream other;
  uint64_t other_position;
  CUhostFn function;
  struct work *next;
};

struct CUstream_st {
  struct handle handle;
  struct work *first, **last;
  uint64_t submitted, done;
  bool busy, was_asked;
  CUgraph capture;
  CUstream next;
};

struct CUgraph_st {
  struct handle handle;
  struct work *first, **last;
};

// Takes the library's one lock for the rest of a function, unless the call has to fail at once.
#define ENTER_WITH(needs_context)                                                                  \
  __attribute__((cleanup(leave))) CUresult refusal = enter(__func__, needs_context);               \
  if (refusal)                                                                                     \
  return refusal
#define ENTER ENTER_WITH(true)
#define ENTER_WITHOUT_CONTEXT ENTER_WITH(false)

#define REQUIRE(condition, status)                                                                 \
  if (!(condition))                                                                                \
  return complain("%s: not so: %s", __func__, #condition), CUDA_ERROR_##status

#define REQUIRE_OWN(object, wanted)                                                                \
  REQUIRE(is_own((struct handle *)(object), wanted), INVALID_HANDLE)

// contexts.c
extern __thread CUcontext current;
extern __thread bool in_host_function;
CUresult enter(const char *function, bool needs_context);
void leave(CUresult *refusal);
void lock_library(void);
void unlock_library(void);
void wait_for_change(void);
void *make_handle(int type, size_t bytes);
void destroy_handle(struct handle *handle);
bool is_own(const struct handle *handle, int type);
int ordinal_of(CUcontext context);

// streams.c
CUresult submit(CUstream stream, struct work work);
CUresult finish(CUstream stream);
CUresult finish_context(void);
// Waits until none of the context's work is running.
void await_running_work(void);
