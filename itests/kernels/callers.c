// Plain kernels that call the host, for tests whose handlers are Java lambdas.
#include <gantry/kernel.h>
#include <gantry/rpc.h>

// Each thread exchanges its value.
GANTRY_KERNEL void ask(unsigned opcode, long *values) {
  gantry_rpc_exchange(opcode, &values[gantry_index(0)], sizeof *values);
}

// It would never end by itself, on blank answers either.
GANTRY_KERNEL void ask_until_told(unsigned opcode) {
  for (long answer = 0; !answer;)
    gantry_rpc_exchange(opcode, &answer, sizeof answer);
}

GANTRY_KERNEL void ask_both(unsigned first, unsigned second) {
  long value = 0;
  gantry_rpc_exchange(gantry_group(0) ? second : first, &value, sizeof value);
}

// Thread n sends `step` times n bytes of its row, and gets the answer in their place.
GANTRY_KERNEL void echo(unsigned opcode, int as_buffer, int step, int row_bytes, char *rows,
                        long *sizes) {
  long index = gantry_index(0);
  char *row = rows + index * row_bytes;
  gantry_rpc_call call;
  gantry_rpc_open(&call, opcode);
  if (as_buffer) {
    gantry_rpc_send_buffer(&call, row, step * index);
    sizes[index] = gantry_rpc_receive_buffer(&call, row, row_bytes);
  } else {
    gantry_rpc_send_bytes(&call, row, step * index);
    sizes[index] = gantry_rpc_receive_bytes(&call, row, row_bytes);
  }
  gantry_rpc_close(&call);
}

// The steps of exit(3), which on the host device would be the C library's own.
GANTRY_KERNEL void leave(void) {
  int status = 3;
  gantry_rpc_call call;
  gantry_rpc_open(&call, 'c' << 24 | 1);
  gantry_rpc_send(&call, 0, 0);
  gantry_rpc_receive(&call, 0, 0);
  gantry_rpc_send(&call, &status, sizeof status);
  gantry_rpc_close(&call);
}
