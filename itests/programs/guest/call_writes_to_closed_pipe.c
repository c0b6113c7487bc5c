// A kernel's call that writes to a closed pipe raises SIGPIPE, as the program's own write would.
// RUN: default => 141
// RUN: handled
// RUN: ignored
// RUN: blocked
// DEVICE-RUNTIME
#include "check.h"
#include <errno.h>
#include <gantry/rpc.h>
#include <signal.h>

static int ends[2];
static volatile int signals;

static void count(int signal) { signals += signal == SIGPIPE; }

static unsigned long long write_text(void *text) { return write(ends[1], text, 1) < 0 ? errno : 0; }

int main(int argc, char **argv) {
  WANT(pipe(ends), 0);
  close(ends[0]);
  signal(SIGPIPE, SCENARIO("handled") ? count : SCENARIO("ignored") ? SIG_IGN : SIG_DFL);
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGPIPE);
  sigprocmask(SCENARIO("blocked") ? SIG_BLOCK : SIG_UNBLOCK, &set, NULL);
  long function = (long)write_text, error = 0;
#pragma omp target map(error)
  error = gantry_host_call((void *)function, "x", 1);
  WANT(error, EPIPE);
  WANT(signals, SCENARIO("handled"));
  return verdict();
}
