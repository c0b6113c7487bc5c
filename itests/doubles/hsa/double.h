// A strict stand-in for ROCr. Each queue has a thread that consumes real AQL packets.
//
// Besides the settings in machine.h: HSA_DOUBLE_ISA is the GPUs' target, HSA_DOUBLE_APU makes them
// APUs, and HSA_DOUBLE_VERSION is that of AMD's extension, times 100. With HSA_DOUBLE_LARGE_BAR=0
// the host cannot reach a GPU's memory. Built with OLD_ROCR, it lacks the newer functions.
#pragma once

#pragma GCC visibility push(default)
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#pragma GCC visibility pop
#include "machine.h"
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

// An agent's handle is this plus its number; the processor comes first.
enum { PROCESSOR = 0x100, FIRST_GPU, MAX_GPUS = 8, GROUP_BYTES = 64 << 10, PAGE = 4096 };

// A pool's handle is its agent's, shifted by 4 bits, plus one of these.
enum pool_kind { POOL_COARSE = 1, POOL_FINE, POOL_ARGUMENTS, POOL_GROUP };

struct signal {
  uint64_t alive;
  _Atomic hsa_signal_value_t value;
  uint64_t start, end;
  bool is_doorbell;
};

struct code {
  struct twin *twin;
  const struct kernel *kernel;
  uint32_t group_bytes, private_bytes, argument_bytes;
};

#define ENTER                                                                                      \
  hsa_status_t refusal = enter(__func__);                                                          \
  if (refusal)                                                                                     \
  return refusal

#define REQUIRE(condition, status)                                                                 \
  if (!(condition))                                                                                \
  return complain("%s: not so: %s", __func__, #condition), HSA_STATUS_ERROR_##status

#define GIVE(type, ...) return memcpy(value, &(type){__VA_ARGS__}, sizeof(type)), HSA_STATUS_SUCCESS

// agents.c
extern atomic_long live_objects;
static inline void object_is_gone(void) { trace("%ld objects left", --live_objects); }
hsa_status_t enter(const char *function);
bool is_gpu(hsa_agent_t agent);
const char *target(void);
uint32_t wave_lanes(void);
// Ends the process, as ROCr does, unless a handler takes it.
void report_memory_fault(hsa_agent_t agent);

// signals.c
hsa_signal_t new_signal(hsa_signal_value_t value);
struct signal *signal_of(hsa_signal_t signal);
void signal_wait_for_zero(hsa_signal_t signal);
void start_thread(void *(*run)(void *), void *argument);

// memory.c
bool gpu_reaches(hsa_agent_t agent, const void *address, size_t bytes);
