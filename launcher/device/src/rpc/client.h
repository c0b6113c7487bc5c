// What the parts of the device's RPC library share. Each is its own member of the archive, so an
// image has the mailbox's variable only if it makes calls.
#pragma once

#include "../../include/gantry/rpc.h"
#include "lanes.h"

// A program, or LLVM's GPU libc, may have its own.
#define REPLACEABLE __attribute__((weak))

// The handlers have the same numbers.
enum opcode {
  LIBC_EXIT = 'c' << 24 | 1,
  LIBC_WRITE_STDOUT,
  LIBC_WRITE_STDERR,
  LIBC_WRITE,
  LIBC_WRITE_LINE,
  LIBC_READ,
  LIBC_READ_LINE,
  LIBC_OPEN,
  LIBC_CLOSE,
  LIBC_HOST_CALL = 'c' << 24 | 12,
  LIBC_ABORT,
  LIBC_IS_AT_END,
  LIBC_HAS_ERROR,
  LIBC_CLEAR_ERROR,
  LIBC_SEEK,
  LIBC_TELL,
  LIBC_FLUSH,
  LIBC_PUSH_BACK,
  LIBC_PRINT_STDOUT,
  LIBC_PRINT_STDERR,
  LIBC_PRINT,
  LIBC_PRINT_STDOUT_PACKED,
  LIBC_REMOVE = 'c' << 24 | 27,
  LIBC_RENAME,
  LIBC_SYSTEM,

  LIBC_FORMAT = 'G' << 24,
  LIBC_FORMAT_PACKED,

  FORTRAN_BEGIN = 'F' << 24,
  FORTRAN_STEP,
  FORTRAN_END,
  FORTRAN_STOP,

  MPI_RANK = 'M' << 24,
  MPI_SIZE,
  MPI_SEND,
  MPI_RECEIVE,
  MPI_SEND_RECEIVE,
  MPI_BARRIER,
  MPI_BROADCAST,
  MPI_ALL_REDUCE,
};

// What a gantry_rpc_call holds.
struct __attribute__((may_alias)) call {
  uint64_t lanes;
  char *packets; // The port's, starting with lane 0's.
  uint32_t port, flag;
  bool owned, received_last;
};

_Static_assert(sizeof(struct call) <= sizeof(gantry_rpc_call), "a call has to fit");

INLINE bool in_any_lane(const gantry_rpc_call *call, bool yes) {
  return vote(((const struct call *)call)->lanes, yes);
}

#define SEND_WORDS(call, ...)                                                                      \
  gantry_rpc_send(call, (uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}))

INLINE uint64_t receive_word(gantry_rpc_call *call) {
  uint64_t word;
  gantry_rpc_receive(call, &word, sizeof word);
  return word;
}

INLINE uint64_t receive_last_word(gantry_rpc_call *call) {
  uint64_t word = receive_word(call);
  gantry_rpc_close(call);
  return word;
}

INLINE size_t bounded_length(const char *string, size_t limit) {
  size_t length = 0;
  while (length < limit && string[length])
    length++;
  return length;
}

INLINE size_t length_of(const char *string) { return bounded_length(string, SIZE_MAX); }

// port.c. A step reads or writes the packets between one of the first two and the next.
void __gantry_rpc_begin_send(struct call *call);
void __gantry_rpc_begin_receive(struct call *call);
void __gantry_rpc_hand_over(struct call *call);
