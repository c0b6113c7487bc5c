// Packets and streams. dev.gantry.rpc.Streams describes the forms.
#include "client.h"

enum { PACKET = GANTRY_RPC_PACKET_BYTES, FIRST_BYTES = PACKET - sizeof(uint64_t) };

INLINE size_t smaller(size_t a, size_t b) { return a < b ? a : b; }
INLINE size_t after(size_t bytes, size_t done) { return bytes > done ? bytes - done : 0; }

#if ON_GPU
// Each load of the host's memory takes a microsecond, so this has many under way at once.
__attribute__((noinline)) static void copy(char *to, const char *from, size_t bytes) {
  enum { WORD = sizeof(uint64_t), BURST = 16 };
  typedef uint64_t __attribute__((may_alias)) word;
  size_t words = ((uintptr_t)to | (uintptr_t)from) % WORD ? 0 : bytes / WORD;
  for (size_t first = 0; first < words; first += BURST) {
    word burst[BURST];
#pragma unroll
    for (int index = 0; index < BURST; index++)
      if (first + index < words)
        burst[index] = ((const word *)from)[first + index];
#pragma unroll
    for (int index = 0; index < BURST; index++)
      if (first + index < words)
        ((word *)to)[first + index] = burst[index];
  }
  for (size_t at = words * WORD; at < bytes; at++)
    to[at] = from[at];
}
#else
INLINE void copy(char *to, const char *from, size_t bytes) {
  if (bytes == sizeof(uint64_t))
    __builtin_memcpy(to, from, sizeof(uint64_t));
  else if (bytes)
    __builtin_memcpy(to, from, bytes);
}
#endif

INLINE char *own_packet(const struct call *call) { return call->packets + own_lane() * PACKET; }

// Where a lane's bytes go after the first packet, and how many at a time.
struct window {
  char *start;
  size_t bytes;
};

INLINE struct window window_of(const struct call *call, bool wide) {
  if (!wide)
    return (struct window){own_packet(call), PACKET};
  size_t bytes = warp_lanes() / __builtin_popcountll(call->lanes) * PACKET;
  uint32_t rank = __builtin_popcountll(call->lanes & ((UINT64_C(1) << own_lane()) - 1));
  return (struct window){call->packets + rank * bytes, bytes};
}

static void send_stream(struct call *call, const char *data, size_t bytes, bool wide) {
  __gantry_rpc_begin_send(call);
  *(uint64_t *)own_packet(call) = bytes;
  copy(own_packet(call) + sizeof(uint64_t), data, smaller(bytes, FIRST_BYTES));
  __gantry_rpc_hand_over(call);
  struct window window = window_of(call, wide);
  for (size_t done = FIRST_BYTES; vote(call->lanes, done < bytes); done += window.bytes) {
    __gantry_rpc_begin_send(call);
    copy(window.start, data + smaller(done, bytes), smaller(after(bytes, done), window.bytes));
    __gantry_rpc_hand_over(call);
  }
}

static size_t receive_stream(struct call *call, char *data, size_t room, bool wide) {
  __gantry_rpc_begin_receive(call);
  size_t bytes = *(uint64_t *)own_packet(call), kept = smaller(bytes, room);
  copy(data, own_packet(call) + sizeof(uint64_t), smaller(kept, FIRST_BYTES));
  struct window window = window_of(call, wide);
  for (size_t done = FIRST_BYTES; vote(call->lanes, done < bytes); done += window.bytes) {
    __gantry_rpc_begin_receive(call);
    copy(data + smaller(done, kept), window.start, smaller(after(kept, done), window.bytes));
  }
  meet(call->lanes); // The next step may write where another lane has been reading.
  return bytes;
}

void gantry_rpc_send(gantry_rpc_call *handle, const void *packet, size_t bytes) {
  struct call *call = (struct call *)handle;
  __gantry_rpc_begin_send(call);
  copy(own_packet(call), packet, smaller(bytes, PACKET));
  __gantry_rpc_hand_over(call);
}

void gantry_rpc_receive(gantry_rpc_call *handle, void *packet, size_t bytes) {
  struct call *call = (struct call *)handle;
  __gantry_rpc_begin_receive(call);
  copy(packet, own_packet(call), smaller(bytes, PACKET));
}

void gantry_rpc_exchange(uint32_t opcode, void *packet, size_t bytes) {
  gantry_rpc_call call;
  gantry_rpc_open(&call, opcode);
  gantry_rpc_send(&call, packet, bytes);
  gantry_rpc_receive(&call, packet, bytes);
  gantry_rpc_close(&call);
}

void gantry_rpc_send_bytes(gantry_rpc_call *call, const void *data, size_t bytes) {
  send_stream((struct call *)call, data, bytes, false);
}

size_t gantry_rpc_receive_bytes(gantry_rpc_call *call, void *data, size_t room) {
  return receive_stream((struct call *)call, data, room, false);
}

void gantry_rpc_send_buffer(gantry_rpc_call *call, const void *data, size_t bytes) {
  if (ON_GPU)
    return send_stream((struct call *)call, data, bytes, true);
  SEND_WORDS(call, bytes, (uintptr_t)data);
  __gantry_rpc_begin_send((struct call *)call); // Until then the server may be reading the data.
}

size_t gantry_rpc_receive_buffer(gantry_rpc_call *call, void *data, size_t room) {
  if (ON_GPU)
    return receive_stream((struct call *)call, data, room, true);
  struct {
    size_t bytes;
    const char *data;
  } sent;
  gantry_rpc_receive(call, &sent, sizeof sent);
  copy(data, sent.data, smaller(sent.bytes, room));
  gantry_rpc_send(call, NULL, 0);
  return sent.bytes;
}

unsigned long long gantry_host_call(unsigned long long (*function)(void *), const void *data,
                                    size_t bytes) {
  gantry_rpc_call call;
  gantry_rpc_open(&call, LIBC_HOST_CALL);
  gantry_rpc_send_bytes(&call, data, bytes);
  SEND_WORDS(&call, (uintptr_t)function);
  return receive_last_word(&call);
}
