// The memory that the program shares with its workers, at the same addresses in all of them.
// dev.gantry.tool.check.Library has the same numbers.
#pragma once

#include "hooks.h"
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>

#define EXPORT __attribute__((visibility("default")))

// Four areas follow each other: the devices' memory, a state for each of its bytes, each byte as
// the host last had it, and the common area. Linux puts nothing of its own there.
#define DEVICES_BEGIN UINT64_C(0x300000000000)
#define AREA_BYTES (UINT64_C(1) << 43)
#define DEVICE_BYTES (UINT64_C(1) << 37)
#define COMMON_BEGIN (DEVICES_BEGIN + 3 * AREA_BYTES)
#define SHARED_BYTES (3 * AREA_BYTES + DEVICE_BYTES)

// The end of each device's memory is kept for its images.
#define IMAGES_BYTES (UINT64_C(1) << 34)

enum { DEVICES = AREA_BYTES / DEVICE_BYTES, CHANNELS = 64, MAX_WORDS = 1022, MAX_FRAMES = 12 };
enum { PAGE_BYTES = 4096, MEMORY_FILE = 3, LIFELINE = 4, CRASH_PATIENCE_SECONDS = 20 };
enum { SIGNAL_STACK_BYTES = 256 << 10 };

// What a byte's state may have beside IN_USE. A state of 0 is outside all storage.
enum {
  UNSET = 0x01,       // Nothing has written the device's copy.
  HOST_WROTE = 0x02,  // The host has written since the device last did or was sent it.
  SENT_BAD = 0x04,    // The device was sent an outdated value.
  HOST_BAD = 0x08,    // The host's value is outdated or uninitialised.
  POINTER = 0x10,     // It rightly differs between the sides.
  HOST_UNSURE = 0x20, // A library may have written it, with the value that it had.
};

// dev.gantry.tool.check.Question.Kind has the same order.
enum question_kind {
  DEVICE_READS_OUTSIDE,
  DEVICE_WRITES_OUTSIDE,
  DEVICE_READS_UNSET,
  DEVICE_READS_STALE,
  DEVICE_READS_SENT_BAD,
  DEVICE_CRASHES,
  HOST_READS_STALE,
  HOST_READS_LOST,
  HOST_READS_UNSET,
  HOST_USES_DEVICE,
  HOST_READS_HELD,
  HOST_WRITES_HELD,
  HOST_CRASHES,
};

// One at a time, a thread that has met something wrong has Java look at it.
struct question {
  int64_t kind, address, size;
  int64_t detail;                 // A watch's origin, or a signal.
  int64_t device;                 // -1 on the host.
  int64_t quiet_begin, quiet_end; // The answer: where the same code need not ask again.
  int64_t frame_count, frames[MAX_FRAMES];
  sem_t turn, asked, answered;
};

enum request { LOAD, UNLOAD, LAUNCH, FETCH, STOP };

// The way to one thread of a worker.
struct channel {
  sem_t requested, done;
  atomic_bool taken;
  _Atomic int exit_status; // The worker's, once it is seen here. The channel then stays taken.
  enum request request;
  uint64_t function, teams, environment, result, source, source_bytes, words[MAX_WORDS];
  char text[512];
};

struct worker {
  _Atomic int exit_status; // One more than what a kernel has given to exit().
  struct channel channels[CHANNELS];
};

struct common {
  struct question question;
  struct worker workers[DEVICES];
};

#define COMMON ((struct common *)COMMON_BEGIN)

static inline uint8_t *states_of(uintptr_t device_address) {
  return (uint8_t *)(device_address + AREA_BYTES);
}

static inline uint8_t *seen_of(uintptr_t device_address) {
  return (uint8_t *)(device_address + 2 * AREA_BYTES);
}

// Tells whether the device's word at an address is a pointer to its own memory. A program that
// attaches a pointer by hand wants the two sides to differ.
static inline bool is_in_device_pointer(uintptr_t device_address) {
  return *(const uint64_t *)(device_address & -(uintptr_t)8) - DEVICES_BEGIN < AREA_BYTES;
}

// This process's own.
extern struct check_hooks *hooks;

// questions.c
extern int64_t own_device;
void questions_prepare(void);
// Returns false if a crash has got no answer.
bool ask(enum question_kind kind, uintptr_t code, uintptr_t address, size_t size, int64_t detail);
// Asks about a signal that is about to end the process.
bool ask_about_signal(enum question_kind kind, const siginfo_t *info, const void *context);

// deeds.c
// Calls `access` for each range that a deed concerns. Its deed is LOADS, READS or STORES.
typedef void access_fn(enum deed deed, uintptr_t address, size_t size, uintptr_t code);
void for_each_range(access_fn *access, uintptr_t code, enum deed deed, uintptr_t a, uintptr_t b,
                    uintptr_t c);
