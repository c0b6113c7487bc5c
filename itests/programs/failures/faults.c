// A fault in a kernel names it and its position, and the program dies by that signal.
// HOST-RUN: kernel => 139 gantry: error: SIGSEGV \(address 0x8\) in the kernel __omp_offloading_\w+_main_l\d+ at .*faults.c:\d+:\d+
// HOST-RUN: worker => 139 gantry: error: SIGSEGV \(address 0x8\) in the kernel __omp_offloading_\w+_main_l\d+ at .*faults.c:\d+:\d+
// HOST-RUN: division => 136 gantry: error: SIGFPE .* in the kernel .*
// HOST-RUN: copy => 139 gantry: error: SIGSEGV .* while the runtime moved data at .*faults.c.*
// RUN: own => 139
// HOST-DEVICE: the faults are signals.
#include "check.h"

int main(int argc, char **argv) {
  volatile long bad = 8, zero = 0;
  char *unmapped = (char *)0x100000;
  int faulting_thread = SCENARIO("worker");
  if (SCENARIO("kernel") || SCENARIO("worker")) {
#pragma omp target parallel num_threads(2)
    if (omp_get_thread_num() == faulting_thread)
      *(volatile int *)bad = 1;
  }
#pragma omp target if (SCENARIO("division")) map(bad, zero)
  bad /= zero + omp_is_initial_device();
#pragma omp target enter data map(to : unmapped[0 : 100]) if (SCENARIO("copy"))
  return offload(1) + *(volatile int *)bad;
}
