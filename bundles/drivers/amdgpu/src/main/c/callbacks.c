// What ROCr calls back, and what Java cannot do itself. It needs none of ROCr's headers.
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define EXPORT __attribute__((visibility("default")))

enum {
  SUCCESS = 0,
  ERROR = 0x1000,
  MAX_COLLECTED = 255,
  MEMORY_FAULT_EVENT = 0,
  PACKET_BYTES = 64
};
enum { QUEUE_ERROR = 1, MEMORY_FAULT, OTHER_EVENT };

// Never freed, as ROCr's thread may be at it.
struct fault {
  _Atomic uint64_t kind;
  uint64_t detail, agent;
  struct fault *next;
};

// Every kind of event starts with its agent.
struct event {
  uint32_t type;
  uint64_t agent, address;
};

static struct fault *_Atomic faults;

// The list is a count and then the handles.
EXPORT int collect(uint64_t handle, uint64_t *list) {
  if (list[0] < MAX_COLLECTED)
    list[++list[0]] = handle;
  return SUCCESS;
}

EXPORT struct fault *new_fault_record(uint64_t agent) {
  struct fault *fault = calloc(1, sizeof *fault);
  if (!fault)
    return NULL;
  fault->agent = agent;
  while (!atomic_compare_exchange_weak(&faults, &fault->next, fault))
    ;
  return fault;
}

static void note(struct fault *fault, uint64_t kind, uint64_t detail) {
  if (!fault->kind) {
    fault->detail = detail;
    fault->kind = kind;
  }
}

EXPORT void note_queue_error(uint32_t status, void *queue, struct fault *fault) {
  (void)queue;
  note(fault, QUEUE_ERROR, status);
}

// ROCr aborts unless some handler takes the event.
EXPORT int note_system_event(const struct event *event) {
  int status = ERROR;
  for (struct fault *fault = faults; fault; fault = fault->next) {
    if (fault->agent != event->agent)
      continue;
    if (event->type == MEMORY_FAULT_EVENT)
      note(fault, MEMORY_FAULT, event->address);
    else
      note(fault, OTHER_EVENT, event->type);
    status = SUCCESS;
  }
  return status;
}

// The GPU may take a packet as soon as its first four bytes are there.
EXPORT void publish(_Atomic uint32_t *slot, const uint32_t *packet) {
  memcpy((uint32_t *)slot + 1, packet + 1, PACKET_BYTES - sizeof *packet);
  atomic_store_explicit(slot, packet[0], memory_order_release);
}

// Writes to a GPU's memory may linger on their way. They have all arrived once a later one can be
// read back.
EXPORT void await_writes(volatile uint8_t *spare) {
  __builtin_ia32_sfence();
  *spare = 0;
  __builtin_ia32_mfence();
  (void)*spare;
}

typedef uint64_t word;

EXPORT int call_wide(int (*function)(word, word, word, word, word, word, word, word, word, word),
                     const word *w) {
  return function(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9]);
}
