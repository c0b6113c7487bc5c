// The JVM makes harmless faults as it runs, so our handler has to stay in front for the four fault
// signals. The program sees only its own actions: sigaction and its relatives are interposed, and
// every fault that is not the JVM's is delivered as the kernel would have done.
//
// Interposing needs this library to precede libc in the search order. Where it does not, as under
// dlopen, the calls of the libraries loaded so far are redirected, and a handler that a later one
// installs is noticed within a clock tick and moved behind ours.
#include "internal.h"
#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <time.h>

static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
enum { FAULTS = COUNT_OF(faults), GENERATIONS = 4 };

// A handler that got past us holds our front as its predecessor, and may chain to it or put it
// back. So each such handler gets a new front, and the older one goes on standing for the older
// action.
static struct sigaction program_actions[FAULTS][GENERATIONS];
static int generations[FAULTS];

// What a write raises in the thread that makes it, and which of them the program blocks.
static const int write_signals[] = {SIGPIPE, SIGXFSZ};
static atomic_int blocked_write_signals;

static atomic_bool active;
static bool interposed = true;
static jvm_signal_fn jvm_handler;

static THREAD_LOCAL bool mask_known;
static THREAD_LOCAL unsigned char blocked_faults;
static THREAD_LOCAL long last_tick;

int __sigaction(int signal, const struct sigaction *action, struct sigaction *old);

#define LIBC(name) ((typeof(&name))libc_function(#name, &libc_##name))
static void *libc_pthread_sigmask, *libc_signal, *libc_sysv_signal;

// Looking up is not safe in a signal handler, where these may first be called.
__attribute__((constructor)) static void find_libc_functions(void) {
  (void)LIBC(pthread_sigmask), (void)LIBC(signal), (void)LIBC(sysv_signal);
}

static int fault_index(int signal) {
  for (int index = 0; index < FAULTS; index++)
    if (faults[index] == signal)
      return index;
  return -1;
}

static bool is_handler(const struct sigaction *action) {
  return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static void install_front(int index);

static void on_fault(int generation, int signal, siginfo_t *info, void *context) {
  bool in_java = guest_is_in_java();
  bool from_kernel = info->si_code > 0;
  int program_errno = errno;
  bool handled = in_java && from_kernel && jvm_handler && jvm_handler(signal, info, context, false);
  errno = program_errno;
  if (handled)
    return;
  int index = fault_index(signal);
  struct sigaction action = program_actions[index][generation];
  if (is_handler(&action)) {
    if (action.sa_flags & SA_RESETHAND) {
      program_actions[index][generation] = (struct sigaction){.sa_handler = SIG_DFL};
      install_front(index);
    }
    mask_known = false; // The handler may leave by longjmp, with the signal still blocked.
    if (action.sa_flags & SA_SIGINFO)
      action.sa_sigaction(signal, info, context);
    else
      action.sa_handler(signal);
  } else if (from_kernel || action.sa_handler == SIG_DFL) {
    yield_to_the_end(); // What it was using may have been shut down.
    // From here on any fault ends the process, one in the report included.
    __sigaction(signal, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    report_fatal_fault(signal, info, in_java);
    if (!from_kernel)
      raise(signal);
  }
}

#define FRONT(generation)                                                                          \
  static void front_##generation(int signal, siginfo_t *info, void *context) {                     \
    on_fault(generation, signal, info, context);                                                   \
  }
FRONT(0)
FRONT(1)
FRONT(2)
FRONT(3)
static void (*const fronts[GENERATIONS])(int, siginfo_t *, void *) = {front_0, front_1, front_2,
                                                                      front_3};

// The program's mask and flags are the front's too, so that the kernel applies them.
static void install_front(int index) {
  struct sigaction front = program_actions[index][generations[index]];
  front.sa_flags = (is_handler(&front) ? front.sa_flags & ~SA_RESETHAND : SA_RESTART) | SA_SIGINFO;
  front.sa_sigaction = fronts[generations[index]];
  __sigaction(faults[index], &front, NULL);
}

static void reclaim_faults(void) {
  for (int index = 0; index < FAULTS; index++) {
    struct sigaction installed;
    __sigaction(faults[index], NULL, &installed);
    int generation = 0;
    while (generation < GENERATIONS && installed.sa_sigaction != fronts[generation])
      generation++;
    if (generation < GENERATIONS) {
      generations[index] = generation;
      continue;
    }
    generations[index] += active && generations[index] < GENERATIONS - 1;
    program_actions[index][generations[index]] = installed;
    install_front(index);
  }
}

static int program_sigaction(int signal, const struct sigaction *action, struct sigaction *old) {
  int index = active ? fault_index(signal) : -1;
  if (index < 0)
    return __sigaction(signal, action, old);
  struct sigaction *current = &program_actions[index][generations[index]], previous = *current;
  if (action) {
    *current = *action;
    install_front(index);
  }
  if (old)
    *old = previous;
  return 0;
}

static sighandler_t set_fault_handler(int signal, sighandler_t handler, int flags) {
  if (handler == SIG_ERR)
    return errno = EINVAL, SIG_ERR;
  struct sigaction old;
  program_sigaction(signal, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, &old);
  return old.sa_handler;
}

static sighandler_t program_signal(int number, sighandler_t handler) {
  return active && fault_index(number) >= 0 ? set_fault_handler(number, handler, SA_RESTART)
                                            : LIBC(signal)(number, handler);
}

// This is what signal() becomes in strict ISO C.
static sighandler_t program_sysv_signal(int number, sighandler_t handler) {
  return active && fault_index(number) >= 0
             ? set_fault_handler(number, handler, SA_RESETHAND | SA_NODEFER)
             : LIBC(sysv_signal)(number, handler);
}

static int program_pthread_sigmask(int how, const sigset_t *set, sigset_t *old) {
  int status = LIBC(pthread_sigmask)(how, set, old);
  mask_known = mask_known && !set;
  return status;
}

static int program_sigprocmask(int how, const sigset_t *set, sigset_t *old) {
  int status = program_pthread_sigmask(how, set, old);
  return status == 0 ? 0 : (errno = status, -1);
}

#define FOR_EACH_INTERPOSED(X)                                                                     \
  X(sigaction, program_sigaction)                                                                  \
  X(signal, program_signal)                                                                        \
  X(sysv_signal, program_sysv_signal)                                                              \
  X(__sysv_signal, program_sysv_signal)                                                            \
  X(pthread_sigmask, program_pthread_sigmask)                                                      \
  X(sigprocmask, program_sigprocmask)

#define AS_EXPORT(name, function) EXPORT typeof(name) name __attribute__((alias(#function)));
FOR_EACH_INTERPOSED(AS_EXPORT)

void signals_take_faults(void) {
#define AS_IMPORT(name, function) {#name, (void *)function},
  static const struct import redirections[] = {FOR_EACH_INTERPOSED(AS_IMPORT)};
  interposed = dlsym(RTLD_DEFAULT, "sigaction") == (void *)program_sigaction;
  if (!interposed)
    imports_replace(NULL, redirections, COUNT_OF(redirections));
  reclaim_faults();
  active = true;
}

void signals_set_jvm_handler(jvm_signal_fn handler) { jvm_handler = handler; }

void signals_all_but_faults(sigset_t *set) {
  sigfillset(set);
  for (int index = 0; index < FAULTS; index++)
    sigdelset(set, faults[index]);
}

__attribute__((noinline)) static void change_blocked_faults(int how) {
  sigset_t set;
  sigemptyset(&set);
  for (int index = 0; index < FAULTS; index++)
    if (blocked_faults & 1 << index)
      sigaddset(&set, faults[index]);
  LIBC(pthread_sigmask)(how, &set, NULL);
}

__attribute__((noinline)) static void learn_mask(void) {
  sigset_t mask;
  mask_known = true;
  LIBC(pthread_sigmask)(SIG_BLOCK, NULL, &mask);
  blocked_faults = 0;
  for (int index = 0; index < FAULTS; index++)
    blocked_faults |= (sigismember(&mask, faults[index]) == 1) << index;
  int blocked = 0;
  for (size_t index = 0; index < COUNT_OF(write_signals); index++)
    blocked |= (sigismember(&mask, write_signals[index]) == 1) << index;
  blocked_write_signals = blocked;
}

__attribute__((noinline)) static void look_for_bypass(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  if (active && now.tv_nsec != last_tick) {
    last_tick = now.tv_nsec;
    mask_known = false;
    reclaim_faults();
  }
}

void signals_enter_java(void) {
  if (UNLIKELY(!interposed))
    look_for_bypass();
  if (UNLIKELY(!mask_known))
    learn_mask();
  if (UNLIKELY(blocked_faults))
    change_blocked_faults(SIG_UNBLOCK);
}

void signals_leave_java(void) {
  if (UNLIKELY(blocked_faults))
    change_blocked_faults(SIG_BLOCK);
}

void signals_write_as_program(void) {
  static THREAD_LOCAL int followed = -1;
  int blocked = atomic_load_explicit(&blocked_write_signals, memory_order_relaxed);
  if (followed == blocked || !on_jvm_thread)
    return;
  followed = blocked;
  for (size_t index = 0; index < COUNT_OF(write_signals); index++) {
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, write_signals[index]);
    LIBC(pthread_sigmask)(blocked & 1 << index ? SIG_BLOCK : SIG_UNBLOCK, &one, NULL);
  }
}
