// A child forked after offloading can exit normally, and the parent goes on offloading.
#include "check.h"
#include <sys/wait.h>

int main(void) {
  int ok = offload(100);
  for (int i = 0; i < 40; i++) {
    if (!fork()) {
      alarm(5);
      exit(7);
    }
    int status;
    wait(&status);
    ok = ok && WIFEXITED(status) && WEXITSTATUS(status) == 7 && offload(500);
  }
  return verdict_of(ok);
}
