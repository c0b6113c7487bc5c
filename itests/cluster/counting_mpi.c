// Stands in front of MPI, as GANTRY_MPI_LIBRARY, and counts what this rank moves.
#include <mpi.h>

enum { LARGEST_MESSAGE = 256 << 10 };

long sent_messages, sent_bytes, received_chunks;

int MPI_Isend(const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm ranks,
              MPI_Request *request) {
  sent_messages++;
  sent_bytes += count;
  return PMPI_Isend(data, count, type, to, tag, ranks, request);
}

int MPI_Irecv(void *data, int count, MPI_Datatype type, int from, int tag, MPI_Comm ranks,
              MPI_Request *request) {
  received_chunks += count > LARGEST_MESSAGE;
  return PMPI_Irecv(data, count, type, from, tag, ranks, request);
}
