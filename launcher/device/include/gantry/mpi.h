// MPI from inside a kernel, on any memory that the calling thread can use. These work as their
// namesakes do, through the program's own MPI library, and return its error codes. The program has
// to call MPI_Init_thread first, for MPI_THREAD_SERIALIZED or MPI_THREAD_MULTIPLE.
//
// The constants are the same for every MPI. A communicator is GANTRY_MPI_COMM_WORLD, or what
// MPI_Comm_c2f gave on the host; with the standard ABI of MPI 5, that is MPI_Comm_toint.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

enum {
  GANTRY_MPI_COMM_WORLD = -1,
  GANTRY_MPI_PROC_NULL = -1,
  GANTRY_MPI_ANY_SOURCE = -2,
  GANTRY_MPI_ANY_TAG = -1,
};

typedef enum gantry_mpi_type {
  GANTRY_MPI_BYTE = 1,
  GANTRY_MPI_CHAR,
  GANTRY_MPI_INT,
  GANTRY_MPI_UNSIGNED,
  GANTRY_MPI_LONG,
  GANTRY_MPI_UNSIGNED_LONG,
  GANTRY_MPI_FLOAT,
  GANTRY_MPI_DOUBLE,
} gantry_mpi_type;

typedef enum gantry_mpi_op {
  GANTRY_MPI_MAX = 1,
  GANTRY_MPI_MIN,
  GANTRY_MPI_SUM,
  GANTRY_MPI_PROD,
  GANTRY_MPI_LAND,
  GANTRY_MPI_BAND,
  GANTRY_MPI_LOR,
  GANTRY_MPI_BOR,
} gantry_mpi_op;

// What a receive got. A pointer to it may be null.
typedef struct gantry_mpi_status {
  int source, tag, count;
} gantry_mpi_status;

int gantry_mpi_comm_rank(int comm, int *rank);
int gantry_mpi_comm_size(int comm, int *size);
int gantry_mpi_barrier(int comm);
int gantry_mpi_send(const void *data, int count, gantry_mpi_type type, int destination, int tag,
                    int comm);
int gantry_mpi_recv(void *data, int count, gantry_mpi_type type, int source, int tag, int comm,
                    gantry_mpi_status *status);

// In these two, the buffers may be the same.
int gantry_mpi_sendrecv(const void *out, int out_count, gantry_mpi_type out_type, int destination,
                        int out_tag, void *in, int in_count, gantry_mpi_type in_type, int source,
                        int in_tag, int comm, gantry_mpi_status *status);
int gantry_mpi_allreduce(const void *out, void *in, int count, gantry_mpi_type type,
                         gantry_mpi_op op, int comm);

int gantry_mpi_bcast(void *data, int count, gantry_mpi_type type, int root, int comm);

#ifdef __cplusplus
}
#endif
