// The kernels of the conformance kit.
#include <gantry/kernel.h>

__attribute__((visibility("protected"))) volatile int ticket = 3;

__attribute__((constructor)) static void start(void) { ticket += 4; }

GANTRY_KERNEL void advance(void) { ticket++; }

GANTRY_KERNEL void count_visits(char *counts) {
  counts[(gantry_index(2) * gantry_size(1) + gantry_index(1)) * gantry_size(0) + gantry_index(0)]++;
}

GANTRY_KERNEL void add_mixed(signed char a, float b, int c, double d, double *sum) {
  *sum = a + b + c + d;
}
