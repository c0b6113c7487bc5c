// gantry/mpi.h. dev.gantry.handler.mpi.Request reads what this sends.
#include "../../include/gantry/mpi.h"
#include "client.h"

struct message {
  int count, type, peer, tag;
};

struct request {
  int comm, op;
  struct message out, in;
};

struct answer {
  int error, rank, tag, count;
};

// The host refuses a negative count and an unknown type.
static size_t bytes_of(struct message message) {
  size_t each = message.type <= GANTRY_MPI_CHAR                                           ? 1
                : message.type <= GANTRY_MPI_UNSIGNED || message.type == GANTRY_MPI_FLOAT ? 4
                : message.type <= GANTRY_MPI_DOUBLE                                       ? 8
                                                                                          : 0;
  return message.count < 0 ? 0 : message.count * each;
}

static struct answer ask(enum opcode opcode, struct request request, const void *out, void *in) {
  struct answer answer;
  gantry_rpc_call call;
  gantry_rpc_open(&call, opcode);
  gantry_rpc_send(&call, &request, sizeof request);
  gantry_rpc_send_buffer(&call, out, bytes_of(request.out));
  gantry_rpc_receive(&call, &answer, sizeof answer);
  gantry_rpc_receive_buffer(&call, in, bytes_of(request.in));
  gantry_rpc_close(&call);
  return answer;
}

static int ask_number(enum opcode opcode, int comm, int *number) {
  struct answer answer = ask(opcode, (struct request){.comm = comm}, NULL, NULL);
  *number = answer.rank;
  return answer.error;
}

static int tell_status(struct answer answer, gantry_mpi_status *status) {
  if (status)
    *status = (gantry_mpi_status){answer.rank, answer.tag, answer.count};
  return answer.error;
}

int gantry_mpi_comm_rank(int comm, int *rank) { return ask_number(MPI_RANK, comm, rank); }

int gantry_mpi_comm_size(int comm, int *size) { return ask_number(MPI_SIZE, comm, size); }

int gantry_mpi_barrier(int comm) {
  return ask(MPI_BARRIER, (struct request){.comm = comm}, NULL, NULL).error;
}

int gantry_mpi_send(const void *data, int count, gantry_mpi_type type, int destination, int tag,
                    int comm) {
  struct request request = {comm, .out = {count, type, destination, tag}};
  return ask(MPI_SEND, request, data, NULL).error;
}

int gantry_mpi_recv(void *data, int count, gantry_mpi_type type, int source, int tag, int comm,
                    gantry_mpi_status *status) {
  struct request request = {comm, .in = {count, type, source, tag}};
  return tell_status(ask(MPI_RECEIVE, request, NULL, data), status);
}

int gantry_mpi_sendrecv(const void *out, int out_count, gantry_mpi_type out_type, int destination,
                        int out_tag, void *in, int in_count, gantry_mpi_type in_type, int source,
                        int in_tag, int comm, gantry_mpi_status *status) {
  struct request request = {comm, .out = {out_count, out_type, destination, out_tag},
                            .in = {in_count, in_type, source, in_tag}};
  return tell_status(ask(MPI_SEND_RECEIVE, request, out, in), status);
}

int gantry_mpi_allreduce(const void *out, void *in, int count, gantry_mpi_type type,
                         gantry_mpi_op op, int comm) {
  struct message message = {count, type, 0, 0};
  return ask(MPI_ALL_REDUCE, (struct request){comm, op, message, message}, out, in).error;
}

int gantry_mpi_bcast(void *data, int count, gantry_mpi_type type, int root, int comm) {
  int rank, error = gantry_mpi_comm_rank(comm, &rank);
  struct request request = {comm, .out = {rank == root ? count : 0, type, 0, 0},
                            .in = {count, type, root, 0}};
  return error ?: ask(MPI_BROADCAST, request, data, data).error;
}
