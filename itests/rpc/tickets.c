// Takes argv[1] tickets from the example handler on many threads, and checks that each came once.
// The last ones wait for the end of stdin, so that whoever updates the handler can keep up.
#include "check.h"
#include <gantry/rpc.h>
#include <poll.h>
#include <stdlib.h>

enum { NEXT_TICKET = 'x' << 24, BATCH = 20000, THREADS = 16 };

int main(int count, char **arguments) {
  long taken = 0, at_least = atol(arguments[count - 1]);
  offload(1);
  puts("ready");
  fflush(stdout);
  for (; taken < at_least || poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 0) == 0;
       taken += BATCH) {
    int seen[BATCH] = {0}, strays = 0;
#pragma omp target parallel for num_threads(THREADS) map(seen) reduction(+ : strays)
    for (int index = 0; index < BATCH; index++) {
      long ticket = -1;
      gantry_rpc_exchange(NEXT_TICKET, &ticket, sizeof ticket);
      if (ticket < taken || ticket >= taken + BATCH)
        strays++;
      else
        __atomic_fetch_add(&seen[ticket - taken], 1, __ATOMIC_RELAXED);
    }
    for (int index = 0; index < BATCH; index++)
      strays += seen[index] != 1;
    WANT(strays, 0);
  }
  return verdict();
}
