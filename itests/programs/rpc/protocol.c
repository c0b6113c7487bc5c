// Clients that take the steps of LLVM's GPU libc, and clients that go wrong.
// DEVICE-RUNTIME
// RUN:
// RUN: unknown => 1 gantry: error: device 0: kernel __omp_offloading_\S+: no handler serves opcode 0x78000063 \('x' << 24 \| 99\) \[OL_ERRC_UNSUPPORTED\]
// RUN: length => 1 gantry: error: .*failed on opcode 0x63000002 .*: a length of 18446744073709551611 bytes is corrupt.*
// RUN: GANTRY_RPC_MAX_BYTES=1K short => 1 gantry: error: .*a length of 5000 bytes is corrupt, or takes the call beyond the 1024 that GANTRY_RPC_MAX_BYTES allows .*
// RUN: short => 1 gantry: error: .*the kernel ended while the handler waited for its next step .*
// RUN: another => 1 gantry: error: .*the kernel (began another call|ended) while the handler waited for its next step .*
// RUN: lanes => 1 gantry: error: .*the port of opcode 0x63000000 .* is corrupt: its lanes are 0x0, .*
// RUN: flag => 1 gantry: error: .*the port of opcode .* is corrupt: its flags are 7 and 0 .*
// RUN: free => 1 gantry: error: .*the kernel frees 0x40, which is not allocated .*
// RUN: statement => 1 gantry: error: .*FortranHandler failed .*: no output statement with the number 5 is open .*
// RUN: mpi => 1 gantry: error: .*MpiHandler failed .*: MPI is not initialised: the program has not even loaded an MPI library .*
// RUN: GANTRY_RPC_MAX_BYTES=much => 1 gantry: error: .*GANTRY_RPC_MAX_BYTES is 'much'.*
// RUN: on_host => 134 gantry: error: a call of gantry/rpc.h or gantry/mpi.h is made outside a running kernel.*
#include "check.h"
#include <gantry/mpi.h>
#include <gantry/rpc.h>

enum { NOTHING = 'c' << 24, WRITE = NOTHING | 2, MALLOC = NOTHING | 10, FREE = NOTHING | 11 };
enum { OFFLOAD_HOST_CALL = 'o' << 24, THREADS = 80 };

#pragma omp begin declare target device_type(nohost)
extern struct client {
  uint32_t ports;
  volatile uint32_t *replies, *requests;
  volatile struct header {
    uint64_t lanes;
    uint32_t opcode;
  } *headers;
} __llvm_rpc_client;
#pragma omp end declare target

#pragma omp begin declare target
static void tell(uint32_t opcode, uint64_t word) {
  gantry_rpc_call call;
  gantry_rpc_open(&call, opcode);
  gantry_rpc_send(&call, &word, sizeof word);
  gantry_rpc_close(&call);
}

static void scribble(uint64_t lanes, uint32_t flag) {
  __llvm_rpc_client.headers[9].lanes = lanes;
  __llvm_rpc_client.headers[9].opcode = NOTHING;
  __llvm_rpc_client.requests[9] = flag;
}
#pragma omp end declare target

static void go_wrong(char how) {
#pragma omp target
  {
    int rank;
    if (how == 'u')
      tell('x' << 24 | 99, 0);
    if (how == 'l' || how == 's' || how == 'a')
      tell(WRITE, how == 'l' ? -5 : 5000);
    if (how == 'a')
      tell(NOTHING, 0);
    if (how == 'L' || how == 'F')
      scribble(how == 'F', how == 'F' ? 7 : 1);
    if (how == 'f')
      tell(FREE, 64);
    if (how == 'S')
      tell('F' << 24 | 2, 5);
    if (how == 'm')
      gantry_mpi_comm_rank(GANTRY_MPI_COMM_WORLD, &rank);
  }
}

static unsigned long long twice(void *number) { return 2 * *(long *)number; }

static void lanes_with_different_opcodes_are_served(void) {
  uintptr_t function = (uintptr_t)twice;
  long wrong = 0;
#pragma omp target parallel for num_threads(THREADS) reduction(+ : wrong)
  for (long index = 0; index < THREADS; index++) {
    gantry_rpc_call call;
    long answer = 2 * index;
    gantry_rpc_open(&call, index % 3 ? OFFLOAD_HOST_CALL : NOTHING);
    gantry_rpc_send_bytes(&call, &index, sizeof index);
    if (index % 3) {
      gantry_rpc_send(&call, &function, sizeof function);
      gantry_rpc_receive(&call, &answer, sizeof answer);
    }
    gantry_rpc_close(&call);
    wrong += answer != 2 * index;
  }
  WANT(wrong, 0);
}

static void memory_comes_from_the_device(void) {
  long *blocks[THREADS], wrong = 0;
#pragma omp target parallel for num_threads(THREADS) map(from : blocks)
  for (long index = 0; index < THREADS; index++) {
    uint64_t word = (index % 8 ? index : 1000 * index) * 8 + 8;
    gantry_rpc_exchange(MALLOC, &word, sizeof word);
    blocks[index] = (long *)word;
    blocks[index][0] = blocks[index][index] = index;
  }
  long last;
  omp_target_memcpy(&last, blocks[THREADS - 1], sizeof last, 0, 0, omp_get_initial_device(), 0);
  WANT(last, THREADS - 1);
#pragma omp target map(to : blocks) map(wrong)
  {
    for (long index = 0; index < THREADS; index++) {
      wrong += blocks[index][0] != index || blocks[index][index] != index;
      tell(FREE, (uintptr_t)blocks[index]);
    }
    tell(FREE, 0);
    uint64_t again = 8 * THREADS, impossible = UINT64_C(1) << 50;
    gantry_rpc_exchange(MALLOC, &again, sizeof again);
    gantry_rpc_exchange(MALLOC, &impossible, sizeof impossible);
    wrong += again != (uintptr_t)blocks[THREADS - 1] || impossible;
  }
  WANT(wrong, 0);
}

int main(int argc, char **argv) {
  if (SCENARIO("on_host"))
    tell(NOTHING, 0);
  if (argc > 1)
    go_wrong(SCENARIO("lanes")       ? 'L'
             : SCENARIO("flag")      ? 'F'
             : SCENARIO("statement") ? 'S'
                                     : *argv[1]);
  lanes_with_different_opcodes_are_served();
  memory_comes_from_the_device();
  return verdict();
}
