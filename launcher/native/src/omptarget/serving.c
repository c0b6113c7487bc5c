// This process's part in an MPI job with serving ranks. The remote driver's bundle does the work.
#include "omptarget.h"
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const struct serving_process *serving_process;
static atomic_bool joined;

// Servers wait in MPI's start for every rank, so this cannot be left to the first use of a device.
void join_job_if_rank(void) {
  char *rank_process = getenv("GANTRY_RANK_PROCESS");
  if (!rank_process || atoi(rank_process) != getpid() || dlsym(RTLD_DEFAULT, "MPI_Initialized") ||
      atomic_exchange(&joined, true))
    return;
  dlerror(); // The program's own next call must not find the look-up's error.
  call_java(OP_START_DRIVERS, 0, 0, 0, 0, 0);
  memset(rank_process, '0', strlen(rank_process)); // What it executes cannot join again.
}

// It ends the process, whose file with libomp would so be left behind.
EXPORT void __gantry_serve(struct serving_process *process) {
  serving_process = process;
  read_settings();
  remove_libomp_registration();
  call_java(OP_SERVE, WORD(process), 0, 0, 0, 0);
}
