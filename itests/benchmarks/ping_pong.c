// Prints the nanoseconds of a bare round trip between two processes that spin on shared memory.
#include "rounds.h"
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

static struct {
  _Alignas(128) atomic_long ping;
  _Alignas(128) atomic_long pong;
} *shared;

static void await(atomic_long *word, long value) {
  while (atomic_load_explicit(word, memory_order_acquire) != value)
    __builtin_ia32_pause();
}

static void round_trip(void) {
  static long trip;
  atomic_store_explicit(&shared->ping, ++trip, memory_order_release);
  await(&shared->pong, trip);
}

int main(void) {
  shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  pid_t other = shared == MAP_FAILED ? -1 : fork();
  if (other < 0)
    return 1;
  if (other == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (long trip = 1;; trip++) {
      await(&shared->ping, trip);
      atomic_store_explicit(&shared->pong, trip, memory_order_release);
    }
  }
  print_best("launch", round_trip, SMALL_ROUNDS, SMALL_CALLS);
  return kill(other, SIGKILL);
}
