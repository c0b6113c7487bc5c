// A null dereference in the program's own code ends it with SIGSEGV, as without offloading.
// LOCAL: its child offloads.
#include "check.h"
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

int main(int argc, char **argv) {
  if (argc > 1) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    int *volatile nowhere = NULL;
    return offload(1) ? *nowhere : 1;
  }
  if (!fork())
    execl("/proc/self/exe", argv[0], "child", NULL);
  int status;
  wait(&status);
  return verdict_of(WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV);
}
