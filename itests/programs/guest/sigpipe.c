// A program that writes to a closed pipe after offloading still dies of SIGPIPE.
// LOCAL: its child offloads.
#include "check.h"
#include <signal.h>
#include <sys/wait.h>

int main(int argc, char **argv) {
  if (argc > 1) {
    int ends[2];
    if (!offload(1) || pipe(ends))
      return 1;
    close(ends[0]);
    return write(ends[1], "x", 1) < 0 ? 2 : 3;
  }
  signal(SIGPIPE, SIG_DFL);
  if (!fork())
    execl("/proc/self/exe", argv[0], "child", NULL);
  int status;
  wait(&status);
  return verdict_of(WIFSIGNALED(status) && WTERMSIG(status) == SIGPIPE);
}
