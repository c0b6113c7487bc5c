// What the host writes into an image when it loads it. The layout is LLVM 22's.
#pragma once

#include <stdint.h>

struct indirect_call {
  uintptr_t host, device;
};

struct device_environment {
  uint32_t debug_kind, device_count, device_number, dynamic_memory_bytes;
  uint64_t clock_frequency;
  const struct indirect_call *indirect_calls; // Sorted by host address.
  uint64_t indirect_call_count, parallelism;
};

extern
    __attribute__((visibility("protected"))) struct device_environment __omp_rtl_device_environment;
