// standard_abi_kernel LEVEL: a kernel calls the MPI of a program that is built for the standard
// ABI.
#include "check.h"
#include <gantry/mpi.h>

int MPI_Init_thread(int *count, char ***arguments, int level, int *provided);
int MPI_Finalize(void);

enum { WORLD = GANTRY_MPI_COMM_WORLD };

int main(int argc, char **argv) {
  int level, rank = -1, got = -1, sum = -1;
  gantry_mpi_status from_any, from_none;
  MPI_Init_thread(NULL, NULL, atoi(argv[argc - 1]), &level);
#pragma omp target map(rank, got, sum, from_any, from_none)
  {
    gantry_mpi_comm_rank(WORLD, &rank);
    gantry_mpi_sendrecv(&rank, 1, GANTRY_MPI_INT, 1 - rank, 5, &got, 1, GANTRY_MPI_INT,
                        GANTRY_MPI_ANY_SOURCE, GANTRY_MPI_ANY_TAG, WORLD, &from_any);
    gantry_mpi_sendrecv(&rank, 1, GANTRY_MPI_INT, GANTRY_MPI_PROC_NULL, 5, &sum, 1, GANTRY_MPI_INT,
                        GANTRY_MPI_PROC_NULL, 5, WORLD, &from_none);
    gantry_mpi_allreduce(&got, &sum, 1, GANTRY_MPI_INT, GANTRY_MPI_SUM, WORLD);
  }
  MPI_Finalize();
  WANT(got == 1 - rank && sum == 1, 1);
  WANT(from_any.source == 1 - rank && from_any.tag == 5 && from_any.count == 1, 1);
  WANT(from_none.source == GANTRY_MPI_PROC_NULL && from_none.tag == GANTRY_MPI_ANY_TAG, 1);
  return verdict();
}
