// The client's end of LLVM 22's mailbox. Each side flips only its own flag of a port, and the
// client owns the port's packets while the two are equal. The first lane of a call acts for all.
#include "../one_thread.h"
#include "client.h"

enum { MAX_PORTS = 4096, LOCKS_PER_WORD = 32, POLLS_PER_CHECK = 64 };

// What Gantry's server puts in every header once a call has failed.
enum { STOP_THREADS = 0x53544F50, STOP_BY_TRAP = 0x54524150 };

struct header {
  uint64_t lanes;
  uint32_t opcode, stop;
};

// The host fills this in when it loads the image.
REPLACEABLE __attribute__((used, visibility("protected"))) struct {
  uint32_t ports;
  uint32_t *replies, *requests;
  struct header *headers;
  char *packets;
  uint32_t locks[MAX_PORTS / LOCKS_PER_WORD];
} __llvm_rpc_client;

#define CLIENT __llvm_rpc_client
#define READ(address) __scoped_atomic_load_n(address, __ATOMIC_RELAXED, __MEMORY_SCOPE_SYSTEM)
#define FENCE(order) __scoped_atomic_thread_fence(order, __MEMORY_SCOPE_SYSTEM)

#if ON_GPU
// Where threads wait for each other, only a trap is sure to end them all. It costs the device.
INLINE void stop_kernel(uint32_t how) {
  if (how == STOP_BY_TRAP)
    __builtin_trap();
  __gpu_exit();
}

INLINE bool can_stop(void) { return true; }
INLINE void require_server(void) {}
#else
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

static __thread jmp_buf *way_out;

// The host driver runs a plain kernel's threads through this, so that they can be stopped.
__attribute__((visibility("default"))) void __gantry_rpc_guard(void (*run)(void *), void *job) {
  jmp_buf here, *outer = way_out;
  way_out = &here;
  if (!_setjmp(here))
    run(job);
  way_out = outer;
}

// A thread of a target region cannot leave it. It goes on with blank answers.
INLINE bool can_stop(void) { return way_out; }
INLINE void stop_kernel(uint32_t how __attribute__((unused))) { _longjmp(*way_out, 1); }

// The server counts its launches in front of its flags.
INLINE void require_server(void) {
  enum { RUNNING_LAUNCHES = -16 };
  if (CLIENT.ports && READ(&CLIENT.replies[RUNNING_LAUNCHES]))
    return;
  fputs("gantry: error: a call of gantry/rpc.h or gantry/mpi.h is made outside a running kernel, "
        "where no server answers it\n",
        stderr);
  abort();
}
#endif

INLINE bool is_first(uint64_t lanes) { return own_lane() == first_lane(lanes); }

INLINE uint32_t stop_order(uint32_t port) {
  uint32_t word = READ(&CLIENT.headers[port].stop);
  return word == STOP_THREADS || word == STOP_BY_TRAP ? word : 0;
}

// Returns an order that this thread can follow, or 0. Reading it crosses the bus, so most calls
// don't.
INLINE uint32_t look_for_order(uint32_t port, uint32_t tries) {
  if (tries % POLLS_PER_CHECK != 0)
    return 0;
  require_server();
  return can_stop() ? stop_order(port) : 0;
}

INLINE void unlock(uint32_t port) {
  __scoped_atomic_thread_fence(__ATOMIC_RELEASE, __MEMORY_SCOPE_DEVICE);
  __scoped_atomic_fetch_and(&CLIENT.locks[port / LOCKS_PER_WORD], ~(1u << port % LOCKS_PER_WORD),
                            __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}

INLINE bool try_lock(uint32_t port) {
  uint32_t *word = &CLIENT.locks[port / LOCKS_PER_WORD], bit = 1u << port % LOCKS_PER_WORD;
  if (__scoped_atomic_fetch_or(word, bit, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE) & bit)
    return false;
  __scoped_atomic_thread_fence(__ATOMIC_ACQUIRE, __MEMORY_SCOPE_DEVICE);
  return true;
}

// Returns twice the number of a port plus its flag, or an order to stop, which is larger.
INLINE uint32_t take_port(void) {
  uint32_t ports = CLIENT.ports, port = first_port_to_try() % ports;
  for (uint32_t tries = 1;; tries++, port = port + 1 < ports ? port + 1 : 0) {
    if (try_lock(port)) {
      uint32_t flag = READ(&CLIENT.requests[port]);
      if (flag == READ(&CLIENT.replies[port]))
        return 2 * port + (flag != 0); // LLVM's server does not clear its memory.
      unlock(port);
    }
    uint32_t order = look_for_order(port, tries);
    if (order)
      return order;
    if (tries % ports == 0)
      wait_a_moment(tries / ports);
  }
}

INLINE uint64_t lanes_with(uint32_t opcode) {
  for (uint64_t rest = active_lanes();;) {
    bool same = from_first(rest, opcode) == opcode;
    uint64_t group = vote(rest, same);
    if (same)
      return group;
    rest &= ~group;
  }
}

void gantry_rpc_open(gantry_rpc_call *handle, uint32_t opcode) {
  KEEP_KERNEL_GENERIC();
  if (!ON_GPU && !CLIENT.ports)
    require_server();
  uint64_t lanes = lanes_with(opcode);
  uint32_t taken = from_first(lanes, is_first(lanes) ? take_port() : 0), port = taken / 2;
  meet(lanes);
  if (port >= MAX_PORTS)
    stop_kernel(taken);
  struct header *header = &CLIENT.headers[port];
  // On a processor, a header that does not change stays in the server's cache.
  if (is_first(lanes) && (ON_GPU || header->opcode != opcode || header->lanes != lanes)) {
    header->lanes = lanes;
    header->opcode = opcode;
  }
  *(struct call *)handle =
      (struct call){lanes, CLIENT.packets + (size_t)port * warp_lanes() * GANTRY_RPC_PACKET_BYTES,
                    port, taken % 2, .owned = true};
}

// Returns 0 once the server has answered, or else an order to stop.
INLINE uint32_t await_reply(const struct call *call) {
  for (uint32_t polls = 1; READ(&CLIENT.replies[call->port]) != call->flag; polls++) {
    wait_a_moment(polls);
    uint32_t order = look_for_order(call->port, polls);
    if (order)
      return order;
  }
  return 0;
}

// All lanes of a call stop together, as a shuffle from one that has left is undefined.
INLINE void follow_order(const struct call *call, uint32_t order_of_first) {
  uint32_t order = from_first(call->lanes, order_of_first);
  meet(call->lanes);
  if (!order)
    return;
  if (is_first(call->lanes))
    unlock(call->port);
  stop_kernel(order);
}

void __gantry_rpc_begin_send(struct call *call) {
  if (call->owned)
    return;
  follow_order(call, is_first(call->lanes) ? await_reply(call) : 0);
  FENCE(__ATOMIC_ACQUIRE);
  expect_to_write(call->packets);
  call->owned = true;
}

void __gantry_rpc_begin_receive(struct call *call) {
  if (call->received_last)
    __gantry_rpc_hand_over(call);
  __gantry_rpc_begin_send(call);
  call->received_last = true;
}

void __gantry_rpc_hand_over(struct call *call) {
  FENCE(__ATOMIC_RELEASE);
  meet(call->lanes);
  call->flag ^= 1;
  if (is_first(call->lanes))
    __scoped_atomic_store_n(&CLIENT.requests[call->port], call->flag, __ATOMIC_RELAXED,
                            __MEMORY_SCOPE_SYSTEM);
  call->owned = call->received_last = false;
}

void gantry_rpc_close(gantry_rpc_call *handle) {
  struct call *call = (struct call *)handle;
  __gantry_rpc_begin_send(call);
  follow_order(call, is_first(call->lanes) && can_stop() ? stop_order(call->port) : 0);
  if (is_first(call->lanes))
    unlock(call->port);
}
