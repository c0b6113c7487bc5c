// Heat flows along a rod that the ranks share. Each rank runs one kernel for all the steps, which
// swaps the edge cells with its neighbours itself. The result is compared with a serial run's.
//
//     gantry cc -O2 halo.c -o halo && mpiexec -n 2 gantry run ./halo
#include <gantry/mpi.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { CELLS_PER_RANK = 64, STEPS = 100, TAG = 1 };

static double start(int cell) { return cell % 50 == 13 ? 100 : 0; }

// The factors are powers of two, so that every device rounds alike.
static double flow(const double *cell) { return 0.5 * cell[0] + 0.25 * (cell[-1] + cell[1]); }

// The first and last element of a rod are its halo, which stays at 0 where there is no neighbour.
static void simulate(double *rod) {
  double next[CELLS_PER_RANK + 2];
#pragma omp target map(rod[0 : CELLS_PER_RANK + 2]) map(alloc : next)
  {
    int rank, ranks;
    gantry_mpi_comm_rank(GANTRY_MPI_COMM_WORLD, &rank);
    gantry_mpi_comm_size(GANTRY_MPI_COMM_WORLD, &ranks);
    int left = rank > 0 ? rank - 1 : GANTRY_MPI_PROC_NULL;
    int right = rank < ranks - 1 ? rank + 1 : GANTRY_MPI_PROC_NULL;
    for (int step = 0; step < STEPS; step++) {
      gantry_mpi_sendrecv(&rod[1], 1, GANTRY_MPI_DOUBLE, left, TAG, &rod[CELLS_PER_RANK + 1], 1,
                          GANTRY_MPI_DOUBLE, right, TAG, GANTRY_MPI_COMM_WORLD, NULL);
      gantry_mpi_sendrecv(&rod[CELLS_PER_RANK], 1, GANTRY_MPI_DOUBLE, right, TAG, &rod[0], 1,
                          GANTRY_MPI_DOUBLE, left, TAG, GANTRY_MPI_COMM_WORLD, NULL);
#pragma omp parallel
      {
#pragma omp for
        for (int cell = 1; cell <= CELLS_PER_RANK; cell++)
          next[cell] = flow(&rod[cell]);
#pragma omp for
        for (int cell = 1; cell <= CELLS_PER_RANK; cell++)
          rod[cell] = next[cell];
      }
    }
  }
}

static double *simulate_serially(int cells) {
  double *rod = calloc(cells + 2, sizeof *rod), *next = calloc(cells + 2, sizeof *next);
  for (int cell = 1; cell <= cells; cell++)
    rod[cell] = start(cell);
  for (int step = 0; step < STEPS; step++) {
    for (int cell = 1; cell <= cells; cell++)
      next[cell] = flow(&rod[cell]);
    for (int cell = 1; cell <= cells; cell++)
      rod[cell] = next[cell];
  }
  free(next);
  return rod;
}

int main(int argc, char **argv) {
  int level, rank, ranks, wrong = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  double rod[CELLS_PER_RANK + 2] = {0};
  for (int cell = 1; cell <= CELLS_PER_RANK; cell++)
    rod[cell] = start(rank * CELLS_PER_RANK + cell);
  simulate(rod);

  double *serial = simulate_serially(ranks * CELLS_PER_RANK);
  for (int cell = 1; cell <= CELLS_PER_RANK; cell++)
    wrong += rod[cell] != serial[rank * CELLS_PER_RANK + cell];
  free(serial);
  MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0)
    printf("%d ranks, and %d cells differ from the serial answer\n", ranks, wrong);
  MPI_Finalize();
  return wrong != 0;
}
