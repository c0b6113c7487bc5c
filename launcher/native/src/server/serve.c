// The program behind `gantry serve`. It has two processes, so that whichever of them dies, the
// other can name the rank: mpiexec may not, and kills the program before that could.
#include "output.h"
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

void __gantry_serve(struct serving_process *process);

// With this status the runtime has given the reason.
enum { EXPLAINED = 1 };

enum { HANG_UP_MICROSECONDS = 100000 };

static const char *rank;
static bool under_open_mpi;

static void report(const char *how, const char *detail) {
  dprintf(STDERR_FILENO, "gantry: error: rank %s is lost: its server %s%s\n", rank, how, detail);
}

static void on_parent_death(int signal) {
  (void)signal;
  report("was ended by SIG", "KILL");
  _exit(EXPLAINED);
}

static void serve(void) {
  static struct serving_process process;
  signal(SIGRTMAX, on_parent_death);
  prctl(PR_SET_PDEATHSIG, SIGRTMAX);
  collect_output(&process);
  __gantry_serve(&process);
}

// mpiexec passes on an interrupt, and Open MPI's ends a job with SIGTERM.
static int explain(int signal) {
  if (signal != SIGINT && !(signal == SIGTERM && under_open_mpi))
    report("was ended by SIG", sigabbrev_np(signal) ?: "RT");
  return 128 + signal;
}

static int supervise(pid_t server, const sigset_t *watched) {
  for (int signal, status; sigwait(watched, &signal) == 0;) {
    if (signal != SIGCHLD) {
      kill(server, SIGKILL);
      waitpid(server, NULL, 0);
      return explain(signal);
    }
    if (waitpid(server, &status, WNOHANG) != server)
      continue;
    if (WIFSIGNALED(status))
      return explain(WTERMSIG(status));
    char number[8];
    snprintf(number, sizeof number, "%d", WEXITSTATUS(status));
    if (WEXITSTATUS(status) > EXPLAINED)
      report("exited with status ", number);
    return WEXITSTATUS(status);
  }
  return EXPLAINED;
}

// MPICH's mpiexec can miss a failure if a node's last process closes all of its files at once.
static int hang_up(int status) {
  const char *manager = getenv("PMI_FD");
  if (status != 0 && manager && close(atoi(manager)) == 0)
    usleep(HANG_UP_MICROSECONDS);
  return status;
}

int main(void) {
  under_open_mpi = (rank = getenv("OMPI_COMM_WORLD_RANK"));
  rank = rank ?: getenv("PMI_RANK") ?: getenv("PMIX_RANK") ?: getenv("PALS_RANKID") ?: "?";
  static const int signals[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
  sigset_t watched, before;
  sigemptyset(&watched);
  for (size_t index = 0; index < sizeof signals / sizeof *signals; index++)
    sigaddset(&watched, signals[index]);
  signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &watched, &before);
  pid_t server = fork();
  if (server < 0) {
    report("cannot fork", "");
    return EXPLAINED;
  }
  if (server > 0)
    return hang_up(supervise(server, &watched));
  sigprocmask(SIG_SETMASK, &before, NULL);
  serve();
  return EXPLAINED;
}
