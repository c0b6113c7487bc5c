// A strict stand-in for a Level Zero driver, which the real loader finds by ZE_ENABLE_ALT_DRIVERS.
// A command runs only when something waits for it, and then after only what it was told to follow.
//
// It has the settings in machine.h. Even devices have copy engines; odd ones have none, and a timer
// that wraps within a second.
#pragma once

#include "machine.h"
#include <level_zero/ze_ddi.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEVICES = 8, COMPUTE_GROUP = 1, COPY_GROUP = 0, ENGINES = 2, LANES = 32 };
enum { MAX_SHARED_BYTES = 64 << 10, MAX_ALLOCATION_BYTES = 32 << 20 };

// Every handle starts so. Destroyed ones are kept, so that using one is found.
struct handle {
  enum { DESTROYED, CONTEXT, LIST, POOL, EVENT, MODULE, LOG, KERNEL } type;
  ze_context_handle_t context;
  long users; // What has to end before it does.
};

struct _ze_device_handle_t {
  int number;
  size_t allocated_bytes;
};

struct _ze_context_handle_t {
  struct handle handle;
  bool lost;
};

struct _ze_event_handle_t {
  struct handle handle;
  ze_event_pool_handle_t pool;
  uint32_t index;
  bool signalled, was_asked;
  struct command *signaller;
};

struct command {
  enum { BARRIER, COPY, FILL, STAMP, LAUNCH } kind;
  void *to;
  const void *from;
  size_t bytes;
  uint8_t value;
  struct launch launch;
  struct handle *kernel;
  ze_command_list_handle_t list;
  ze_event_handle_t signal, *waits;
  uint32_t wait_count;
  struct command *next;
};

// Takes the library's one lock for the rest of a function, unless the call has to fail at once.
#define ENTER                                                                                      \
  __attribute__((cleanup(leave))) ze_result_t refusal = enter(__func__);                           \
  if (refusal)                                                                                     \
  return refusal

#define REQUIRE(condition, status)                                                                 \
  if (!(condition))                                                                                \
  return complain("%s: not so: %s", __func__, #condition), ZE_RESULT_ERROR_##status

#define REQUIRE_TYPE(structure, name)                                                              \
  REQUIRE((structure)->stype == ZE_STRUCTURE_TYPE_##name, INVALID_ARGUMENT)

#define REQUIRE_LIVE(object, wanted)                                                               \
  REQUIRE((object) && (object)->handle.type == wanted, INVALID_NULL_HANDLE);                       \
  if ((object)->handle.context->lost)                                                              \
  return ZE_RESULT_ERROR_DEVICE_LOST

#define DESTROY(object, wanted)                                                                    \
  REQUIRE_LIVE(object, wanted);                                                                    \
  REQUIRE((object)->handle.users == 0, HANDLE_OBJECT_IN_USE);                                      \
  (object)->handle.type = DESTROYED;                                                               \
  (object)->handle.context->handle.users--

// devices.c
ze_result_t enter(const char *function);
void leave(ze_result_t *refusal);
void lock_library(void);
void unlock_library(void);
void *make_handle(ze_context_handle_t context, int type, size_t bytes);
uint64_t timer_of(ze_device_handle_t device);
bool has_copy_engines(ze_device_handle_t device);

// commands.c
ze_result_t append(ze_command_list_handle_t list, struct command command, ze_event_handle_t signal,
                   uint32_t wait_count, ze_event_handle_t *waits);
void run(struct command *command);

// faults.c
void take_faults(void);
void move_to_device(const void *shared);
