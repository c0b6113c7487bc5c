// A double of a library with the standard ABI of MPI 5, which passes its calls on to MPICH. The
// numbers are those of the MPI Forum's mpi.h. It aborts on any other, and on an end from the wrong
// thread. As in a real one, MPICH's own symbols can be found through it.
#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#include <mpi.h>

typedef intptr_t handle;
struct status {
  int source, tag, error, internal[5];
};

enum { WORLD = 0x101, ERRORS_RETURN = 0x143, SUM = 0x21, INT = 0x209, BYTE = 0x247 };
enum { ANY_SOURCE = -1, ANY_TAG = -2, PROC_NULL = -3 };
enum { FUNNELED = 1024, SERIALIZED = 2048, MULTIPLE = 4096 };

// mpi.h has declared these names with MPICH's types.
#define STANDARD(name, ...)                                                                        \
  int standard_##name(__VA_ARGS__) __asm__("MPI_" #name);                                          \
  int standard_##name(__VA_ARGS__)

static pid_t main_thread;
static int thread_level;

static MPI_Comm ranks_of(handle ranks) { return assert(ranks == WORLD), MPI_COMM_WORLD; }

static MPI_Datatype type_of(handle type) {
  return assert(type == INT || type == BYTE), type == INT ? MPI_INT : MPI_BYTE;
}

static int rank_of(int rank) {
  assert(rank >= 0 || rank == ANY_SOURCE || rank == PROC_NULL);
  return rank == ANY_SOURCE ? MPI_ANY_SOURCE : rank == PROC_NULL ? MPI_PROC_NULL : rank;
}

static int tag_of(int tag) {
  return assert(tag >= 0 || tag == ANY_TAG), tag == ANY_TAG ? MPI_ANY_TAG : tag;
}

STANDARD(Abi_get_version, int *major, int *minor) { return *major = 1, *minor = 0; }

STANDARD(Initialized, int *flag) { return PMPI_Initialized(flag); }

STANDARD(Init_thread, int *count, char ***arguments, int level, int *provided) {
  assert(level == 0 || level == FUNNELED || level == SERIALIZED || level == MULTIPLE);
  main_thread = gettid();
  int error = PMPI_Init_thread(count, arguments, MPI_THREAD_MULTIPLE, provided);
  return *provided = thread_level = level, error;
}

STANDARD(Query_thread, int *level) { return *level = thread_level, MPI_SUCCESS; }

STANDARD(Finalize, void) { return assert(gettid() == main_thread), PMPI_Finalize(); }

STANDARD(Comm_set_errhandler, handle ranks, handle handler) {
  assert(handler == ERRORS_RETURN);
  return PMPI_Comm_set_errhandler(ranks_of(ranks), MPI_ERRORS_RETURN);
}

STANDARD(Comm_rank, handle ranks, int *rank) { return PMPI_Comm_rank(ranks_of(ranks), rank); }

STANDARD(Comm_size, handle ranks, int *size) { return PMPI_Comm_size(ranks_of(ranks), size); }

// A request of MPICH's fits into a handle.
STANDARD(Isend, const void *data, int count, handle type, int to, int tag, handle ranks,
         MPI_Request *request) {
  return PMPI_Isend(data, count, type_of(type), rank_of(to), tag, ranks_of(ranks), request);
}

STANDARD(Irecv, void *data, int count, handle type, int from, int tag, handle ranks,
         MPI_Request *request) {
  return PMPI_Irecv(data, count, type_of(type), rank_of(from), tag_of(tag), ranks_of(ranks),
                    request);
}

STANDARD(Test, MPI_Request *request, int *done, struct status *ignored) {
  return assert(!ignored), PMPI_Test(request, done, MPI_STATUS_IGNORE);
}

STANDARD(Wait, MPI_Request *request, struct status *ignored) {
  return assert(!ignored), PMPI_Wait(request, MPI_STATUS_IGNORE);
}

STANDARD(Sendrecv, const void *out, int out_count, handle out_type, int to, int out_tag, void *in,
         int in_count, handle in_type, int from, int in_tag, handle ranks, struct status *status) {
  MPI_Status own;
  int error = PMPI_Sendrecv(out, out_count, type_of(out_type), rank_of(to), out_tag, in, in_count,
                            type_of(in_type), rank_of(from), tag_of(in_tag), ranks_of(ranks), &own);
  *status = from == PROC_NULL ? (struct status){.source = PROC_NULL, .tag = ANY_TAG}
                              : (struct status){.source = own.MPI_SOURCE, .tag = own.MPI_TAG};
  PMPI_Get_count(&own, MPI_BYTE, status->internal);
  return error;
}

STANDARD(Get_count, const struct status *status, handle type, int *count) {
  return *count = status->internal[0] / (type == INT ? (int)sizeof(int) : 1), MPI_SUCCESS;
}

STANDARD(Allreduce, const void *out, void *in, int count, handle type, handle op, handle ranks) {
  return assert(op == SUM), PMPI_Allreduce(out, in, count, type_of(type), MPI_SUM, ranks_of(ranks));
}
