// A client of one thread that shares no code with Gantry's, in the form that LLVM has after 22.
#include <gantry/kernel.h>

struct header {
  unsigned long lanes;
  unsigned opcode;
};

struct {
  unsigned ports;
  const volatile unsigned long *doorbell;
  const volatile unsigned *inbox;
  volatile unsigned *outbox;
  volatile struct header *headers;
  volatile long *packets;
  unsigned locks[512];
} __llvm_rpc_client;

GANTRY_KERNEL void ask(unsigned opcode, long *value) {
  __llvm_rpc_client.headers[0].lanes = 1;
  __llvm_rpc_client.headers[0].opcode = *__llvm_rpc_client.doorbell ? 0 : opcode;
  __llvm_rpc_client.packets[0] = *value;
  unsigned flag = __llvm_rpc_client.outbox[0] = !__llvm_rpc_client.outbox[0];
  while (__llvm_rpc_client.inbox[0] != flag)
    ;
  *value = __llvm_rpc_client.packets[0];
}
