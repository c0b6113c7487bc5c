// As Intel's driver does for a discrete card, this takes SIGSEGV to learn when the host touches
// shared memory, and takes it again whenever it finds another's handler. The real one passes other
// faults on in a way that two threads at once can break, so here any other fault is a complaint.
#include "double.h"
#include <signal.h>
#include <sys/mman.h>

enum { PAGE = 4096 };

static struct sigaction previous;

static void protect(const struct range *range, int protection) {
  mprotect(__builtin_align_down(range->begin, PAGE), range->bytes + (uintptr_t)range->begin % PAGE,
           protection);
}

static void on_fault(int signal, siginfo_t *info, void *context) {
  struct range range;
  if (memory_find(info->si_addr, 1, &range) && range.kind == RANGE_MANAGED)
    return protect(&range, PROT_READ | PROT_WRITE);
  complain("its handler has got another's fault");
  if (previous.sa_flags & SA_SIGINFO)
    previous.sa_sigaction(signal, info, context);
  else
    sigaction(signal, &previous, NULL);
}

void take_faults(void) {
  struct sigaction current;
  sigaction(SIGSEGV, NULL, &current);
  if (current.sa_sigaction != on_fault)
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO},
              &previous);
}

void move_to_device(const void *shared) {
  struct range range;
  take_faults();
  if (memory_find(shared, 1, &range))
    protect(&range, PROT_NONE);
}
