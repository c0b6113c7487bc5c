// Calls from a running kernel to a handler on the host. `gantry cc` links them, for a target region
// or a plain kernel, on the host device and on GPUs.
//
//     long value = 20;
//     gantry_rpc_exchange('x' << 24 | 1, &value, sizeof value);
//
// A call is a series of steps that starts with a send, and the handler mirrors each. The lanes of a
// warp that open one opcode together make one call, so they have to take the same steps. If the
// handler fails, the call does not return and the launch fails.
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { GANTRY_RPC_PACKET_BYTES = 64 };

// One thread's view of a call. Its content is private.
typedef struct gantry_rpc_call {
  uint64_t state[4];
} gantry_rpc_call;

void gantry_rpc_open(gantry_rpc_call *call, uint32_t opcode);

// Waits until the handler has taken all that was sent.
void gantry_rpc_close(gantry_rpc_call *call);

// Each moves up to GANTRY_RPC_PACKET_BYTES. The rest of a packet that is sent is undefined.
void gantry_rpc_send(gantry_rpc_call *call, const void *packet, size_t bytes);
void gantry_rpc_receive(gantry_rpc_call *call, void *packet, size_t bytes);

// A whole call: sends a packet, and replaces it with the answer.
void gantry_rpc_exchange(uint32_t opcode, void *packet, size_t bytes);

// Each moves any number of bytes, in LLVM's form. Receiving returns how many were sent, and drops
// those for which there is no room.
void gantry_rpc_send_bytes(gantry_rpc_call *call, const void *data, size_t bytes);
size_t gantry_rpc_receive_bytes(gantry_rpc_call *call, void *data, size_t room);

// Likewise in Gantry's own form, which is faster for more than a few bytes.
void gantry_rpc_send_buffer(gantry_rpc_call *call, const void *data, size_t bytes);
size_t gantry_rpc_receive_buffer(gantry_rpc_call *call, void *data, size_t room);

// Runs a function of the host's on a copy of some bytes. Take its address in host code.
unsigned long long gantry_host_call(unsigned long long (*function)(void *), const void *data,
                                    size_t bytes);

#ifdef __cplusplus
}
#endif
