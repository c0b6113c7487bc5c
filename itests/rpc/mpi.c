// Every MPI call of a kernel's, on two ranks. A scenario starts MPI in a way that rules them out.
#include "check.h"
#include <gantry/mpi.h>
#include <mpi.h>

enum { WORLD = GANTRY_MPI_COMM_WORLD, LONG_COUNT = 3000 };

#define CHECK(condition) (wrong = wrong ?: (condition) ? 0 : __LINE__)

static void point_to_point(int reversed) {
  static long values[LONG_COUNT];
  int wrong = 0;
#pragma omp target map(wrong) map(alloc : values)
  {
    int rank, other_rank, ranks;
    gantry_mpi_status status;
    CHECK(gantry_mpi_comm_rank(WORLD, &rank) == 0 && gantry_mpi_comm_size(WORLD, &ranks) == 0);
    CHECK(gantry_mpi_comm_rank(reversed, &other_rank) == 0 && ranks == 2 && other_rank == 1 - rank);
    for (int at = 0; at < LONG_COUNT; at++)
      values[at] = rank ? -1 : 3L * at;
    if (rank == 0) {
      CHECK(gantry_mpi_send(values, LONG_COUNT - 1, GANTRY_MPI_LONG, 1, 77, WORLD) == 0);
    } else {
      CHECK(gantry_mpi_recv(values, LONG_COUNT, GANTRY_MPI_LONG, GANTRY_MPI_ANY_SOURCE,
                            GANTRY_MPI_ANY_TAG, WORLD, &status) == 0);
      CHECK(status.source == 0 && status.tag == 77 && status.count == LONG_COUNT - 1);
      for (int at = 0; at < LONG_COUNT; at++)
        CHECK(values[at] == (at < LONG_COUNT - 1 ? 3L * at : -1));
    }
    char text[] = {'a' + rank, 'b', 'c'};
    CHECK(gantry_mpi_sendrecv(text, 3, GANTRY_MPI_CHAR, rank, 5, text, 3, GANTRY_MPI_CHAR, rank, 5,
                              reversed, &status) == 0);
    CHECK(text[0] == 'b' - rank && status.source == rank && status.count == 3);
    CHECK(gantry_mpi_recv(text, 3, GANTRY_MPI_BYTE, GANTRY_MPI_PROC_NULL, 0, WORLD, &status) == 0);
    CHECK(status.source == GANTRY_MPI_PROC_NULL && status.count == 0 && text[1] == 'b');
    CHECK(gantry_mpi_send(text, 1, GANTRY_MPI_BYTE, 9, 0, reversed) != 0);
  }
  WANT(wrong, 0);
}

#define REDUCE(type, name, op, first, second, wanted)                                              \
  {                                                                                                \
    type mine[] = {rank ? second : first, 1}, all[2];                                              \
    CHECK(gantry_mpi_allreduce(mine, all, 2, GANTRY_MPI_##name, GANTRY_MPI_##op, WORLD) == 0);     \
    CHECK(all[0] == wanted && all[1] == 1 + (GANTRY_MPI_##op == GANTRY_MPI_SUM));                  \
  }

static void collectives(int rank) {
  int wrong = 0;
#pragma omp target map(wrong)
  {
    float shared[100];
    for (int at = 0; at < 100; at++)
      shared[at] = rank * at;
    CHECK(gantry_mpi_bcast(shared, 100, GANTRY_MPI_FLOAT, 1, WORLD) == 0 && shared[99] == 99);
    CHECK(gantry_mpi_barrier(WORLD) == 0);
    REDUCE(int, INT, MAX, -5, 3, 3);
    REDUCE(long, LONG, MIN, -5, 3, -5);
    REDUCE(unsigned, UNSIGNED, SUM, 1u << 31, 3, (1u << 31) + 3);
    REDUCE(unsigned long, UNSIGNED_LONG, PROD, 1ul << 40, 3, 3ul << 40);
    REDUCE(double, DOUBLE, SUM, 0.5, 0.25, 0.75);
    REDUCE(float, FLOAT, PROD, 0.5, 0.25, 0.125);
    REDUCE(int, INT, LAND, 4, 2, 1);
    REDUCE(int, INT, LOR, 4, 0, 1);
    REDUCE(unsigned char, BYTE, BAND, 6, 3, 2);
    REDUCE(int, INT, BOR, 6, 3, 7);
  }
  WANT(wrong, 0);
}

static void lanes_call_together(int rank) {
  int wrong = 0;
#pragma omp target parallel for num_threads(5) map(wrong)
  for (int tag = 0; tag < 5; tag++) {
    int values[200], count = 40 * tag;
    for (int at = 0; at < count; at++)
      values[at] = at + tag + rank;
    gantry_mpi_sendrecv(values, count, GANTRY_MPI_INT, rank, tag, values, count, GANTRY_MPI_INT,
                        rank, tag, WORLD, NULL);
    for (int at = 0; at < count; at++)
      if (values[at] != at + tag + rank)
        wrong = 1;
  }
  WANT(wrong, 0);
}

int main(int argc, char **argv) {
  int level, rank = 0;
  if (!SCENARIO("uninitialised"))
    MPI_Init_thread(NULL, NULL, SCENARIO("funneled") ? MPI_THREAD_FUNNELED : MPI_THREAD_MULTIPLE,
                    &level);
  if (SCENARIO("finalised"))
    MPI_Finalize();
  if (argc > 1) {
    int count = SCENARIO("count") ? -1 : 1, type = SCENARIO("type") ? 99 : GANTRY_MPI_INT;
#pragma omp target
    gantry_mpi_send(&rank, count, type, GANTRY_MPI_PROC_NULL, 0, WORLD);
  }
  MPI_Comm reversed;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
  MPI_Comm_set_errhandler(reversed, MPI_ERRORS_RETURN);
  point_to_point(MPI_Comm_c2f(reversed));
  collectives(rank);
  lanes_call_together(rank);
  MPI_Finalize();
  return verdict();
}
