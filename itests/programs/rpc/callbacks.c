// A native library's callbacks, which work a port as the inline code of LLVM's headers does.
// DEVICE-RUNTIME
// FLAGS: -lLLVMOffload
// OUTPUT: passed on\nPASS\n
// RUN:
// RUN: failing => 1 gantry: error: device 0: kernel \S+: the callback at 0x\w+ failed on opcode 0x78000003 .* with status 0x1000 .*
#include "check.h"
#include <gantry/offload.h>
#include <gantry/rpc.h>

enum { DOUBLE_IT = 'x' << 24 | 1, COUNT_IT, FAIL, NEGATE_IT, DONE = 0, NOT_MINE = 0x1001 };

struct process {
  uint32_t ports;
  void *doorbell;
  uint32_t *inbox, *outbox;
  struct {
    uint64_t mask;
    uint32_t opcode;
  } *headers;
  long (*packets)[8];
};

struct port {
  struct process *process;
  uint64_t own_mask;
  uint32_t lanes, index, flag;
  bool received_last, owned;
};

void __tgt_register_rpc_callback(unsigned (*callback)(void *port, unsigned lanes));

static long counted, offers_of_negation;

static uint32_t opcode_of(struct port *port) { return port->process->headers[port->index].opcode; }

static void multiply(struct port *port, unsigned lanes, long factor) {
  for (unsigned lane = 0; lane < lanes; lane++)
    if (port->process->headers[port->index].mask >> lane & 1)
      port->process->packets[port->index * port->lanes + lane][0] *= factor;
  __atomic_store_n(&port->process->outbox[port->index], port->flag ^= 1, __ATOMIC_RELEASE);
  port->owned = false;
}

static unsigned first(void *argument, unsigned lanes) {
  struct port *port = argument;
  WANT(port->owned && port->process->inbox[port->index] != port->flag, 1);
  offers_of_negation += opcode_of(port) == NEGATE_IT;
  if (opcode_of(port) == COUNT_IT)
    counted++; // It leaves the port to the server to give back.
  else if (opcode_of(port) == DOUBLE_IT)
    multiply(port, lanes, 2);
  else
    return opcode_of(port) == FAIL ? 0x1000 : NOT_MINE;
  return DONE;
}

static unsigned second(void *port, unsigned lanes) {
  if (opcode_of(port) != DOUBLE_IT && opcode_of(port) != NEGATE_IT)
    return NOT_MINE;
  multiply(port, lanes, -1);
  return DONE;
}

static unsigned of_another_platform(void *port, unsigned lanes) {
  (void)port, (void)lanes;
  return 0x1000;
}

__attribute__((constructor)) static void register_early(void) {
  __tgt_register_rpc_callback(first);
  __tgt_register_rpc_callback(first);
}

// Once the other platforms have one that would fail any call, this device's gets its own.
static bool register_with(ol_device_handle_t device, void *own) {
  char uid[100];
  ol_platform_handle_t platform;
  olGetDeviceInfo(device, OL_DEVICE_INFO_UID, sizeof uid, uid);
  olGetDeviceInfo(device, OL_DEVICE_INFO_PLATFORM, sizeof platform, &platform);
  bool is_own = strncmp(uid, omp_get_uid_from_device(0), 4) == 0;
  if (is_own == (own != NULL))
    WANT(olPlatformRegisterRPCCallback(platform, own ? second : of_another_platform), OL_SUCCESS);
  WANT(olPlatformRegisterRPCCallback(platform, NULL)->Code, OL_ERRC_INVALID_NULL_POINTER);
  return true;
}

int main(int argc, char **argv) {
  long wrong = 0, negated = 5;
  uint32_t opcode = SCENARIO("failing") ? FAIL : DOUBLE_IT;
  offload(1);
  olInit();
  olIterateDevices(register_with, NULL);
  olIterateDevices(register_with, &wrong);
#pragma omp target parallel for num_threads(70) reduction(+ : wrong)
  for (long index = 0; index < 70; index++) {
    long value = index;
    gantry_rpc_exchange(opcode, &value, sizeof value);
    wrong += value != 2 * index;
  }
#pragma omp target map(negated)
  {
    gantry_rpc_exchange(NEGATE_IT, &negated, sizeof negated);
    gantry_rpc_exchange(COUNT_IT, NULL, 0);
    puts("passed on");
  }
  WANT(wrong, 0);
  WANT(negated, -5);
  WANT(counted, 1);
  WANT(offers_of_negation, 1);
  return verdict();
}
