// What MPI itself takes between two ranks, in the rows of remote.c.
#include "rounds.h"
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

static int rank;
static char *data;

static void exchange(int there_bytes, int back_bytes) {
  if (rank == 0)
    MPI_Send(data, there_bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
  MPI_Recv(data, rank ? there_bytes : back_bytes, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD,
           MPI_STATUS_IGNORE);
  if (rank == 1)
    MPI_Send(data, back_bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
}

static void ping_pong(void) { exchange(SMALL_BYTES, SMALL_BYTES); }
static void bulk_there(void) { exchange(BULK_BYTES, 0); }
static void bulk_back(void) { exchange(0, BULK_BYTES); }

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  data = memset(malloc(BULK_BYTES), 1, BULK_BYTES);
  if (rank != 0 && !freopen("/dev/null", "w", stdout))
    return 1;
  print_best("region", ping_pong, SMALL_ROUNDS, SMALL_CALLS);
  print_best("bulk-to", bulk_there, BULK_ROUNDS, 1);
  print_best("bulk-from", bulk_back, BULK_ROUNDS, 1);
  return MPI_Finalize();
}
