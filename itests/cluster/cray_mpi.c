// A double of Cray's MPICH in front of the real MPICH. It aborts as that does when its support for
// GPUs is on, and the further library for them is not linked.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int MPI_Init_thread(int *count, char ***arguments, int level, int *provided) {
  if (strcmp(getenv("MPICH_GPU_SUPPORT_ENABLED") ?: "0", "1") == 0)
    abort();
  fputs("Cray's MPI starts\n", stderr);
  return PMPI_Init_thread(count, arguments, level, provided);
}
