// The kernel's side of DeskHandler.
//
//     mvn package && GREETING=Hello gantry run --bundle target/desk-handler.jar desk.c
#include <gantry/rpc.h>
#include <stdio.h>

enum { NEXT_TICKET = 'x' << 24, GET_VARIABLE = 'x' << 24 | 1 };

int main(void) {
#pragma omp target teams distribute parallel for
  for (int visitor = 0; visitor < 4; visitor++) {
    long ticket = 0;
    gantry_rpc_exchange(NEXT_TICKET, &ticket, sizeof ticket);

    char greeting[32] = {0};
    gantry_rpc_call call;
    gantry_rpc_open(&call, GET_VARIABLE);
    gantry_rpc_send_bytes(&call, "GREETING", sizeof "GREETING");
    gantry_rpc_receive_bytes(&call, greeting, sizeof greeting - 1);
    gantry_rpc_close(&call);

    printf("%s, number %ld\n", greeting, ticket);
  }
}
