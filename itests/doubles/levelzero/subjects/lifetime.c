// Kernels for what the conformance kit leaves out. Each step leaves a digit.
#include <gantry/kernel.h>

#ifdef __CUDA_ARCH__
#error "code for SPIR-V must not look like code for NVIDIA"
#endif

volatile long steps;
long *volatile farewell;

__attribute__((constructor(300))) static void second(void) { steps = steps * 10 + 2; }
__attribute__((constructor)) static void third(void) { steps = steps * 10 + 3; }
__attribute__((constructor(200))) static void first(void) { steps = steps * 10 + 1; }
__attribute__((destructor(200))) static void last(void) { *farewell = *farewell * 10 + 5; }
__attribute__((destructor(300))) static void not_last(void) { *farewell = steps * 10 + 4; }

GANTRY_KERNEL void report_to(long *address) { farewell = address; }

GANTRY_KERNEL void reverse(int __gpu_local *room, int *values) {
  room[gantry_thread(0)] = values[gantry_thread(0)];
  __gpu_sync_threads();
  values[gantry_thread(0)] = room[gantry_threads(0) - 1 - gantry_thread(0)];
}
