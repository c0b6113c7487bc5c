// A child forked before any offloading has devices of its own; a later one falls back or fails.
// HOST-RUN: early
// RUN: late => 0 gantry: warning: this process was forked .*; running on the host
// RUN: mapped => 0 gantry: error: this process was forked .*devices hold data.*
// RUN: OMP_TARGET_OFFLOAD=mandatory mandatory => 0 gantry: error: .*forked .*mandatory.*
#include "check.h"
#include <sys/wait.h>

int main(int argc, char **argv) {
  int data = 0, status;
  if (!SCENARIO("early"))
    WANT(offload(1), 1);
#pragma omp target enter data map(to : data) if (SCENARIO("mapped"))
  if (!fork())
    exit(10 + offload(100));
  wait(&status);
  WANT(WEXITSTATUS(status), SCENARIO("early") ? 11 : SCENARIO("late") ? 10 : 1);
  return verdict_of(offload(1));
}
