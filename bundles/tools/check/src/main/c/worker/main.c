// A worker runs one device's kernels. It has that device's memory and none of the program's, so a
// kernel that uses a host address faults, as on a GPU with memory of its own.
#include "worker.h"
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/resource.h>
#include <unistd.h>

enum { REGISTER_WORDS = 6, MAX_STACK_BYTES = 1 << 30 };

static struct worker *self;
static int device_number, device_count;

// An image finds these before libomp's, which would answer for the host.
#define ANSWER(name, value)                                                                        \
  EXPORT int name(void) { return value; }                                                          \
  EXPORT int name##_(void) { return value; }
ANSWER(omp_is_initial_device, 0)
ANSWER(omp_get_device_num, device_number)
ANSWER(omp_get_num_devices, device_count)
ANSWER(omp_get_initial_device, device_count)

bool share(uintptr_t begin, size_t size, int flags) {
  return mmap((void *)begin, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE | flags,
              MEMORY_FILE, (off_t)(begin - DEVICES_BEGIN)) == (void *)begin;
}

// A large structure travels on the stack, just where further arguments would.
struct stack_words {
  uint64_t words[MAX_WORDS - REGISTER_WORDS];
};

static void call_kernel(void *argument) {
  const struct channel *channel = argument;
  const uint64_t *w = channel->words;
  ((void (*)(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t,
             struct stack_words))channel->function)(
      w[0], w[1], w[2], w[3], w[4], w[5], *(const struct stack_words *)(w + REGISTER_WORDS));
}

// flang's kernels need their teams started. The first argument has the clauses' numbers.
static void launch(struct channel *channel) {
  if (channel->teams)
    ((void (*)(void (*)(void *), void *, uint64_t, uint64_t))channel->teams)(
        call_kernel, channel, channel->environment, channel->words[0]);
  else
    call_kernel(channel);
}

static sem_t thread_started;

static void start_thread(struct channel *channel);

static void *serve(void *argument) {
  struct channel *channel = argument;
  sigaltstack(&(stack_t){malloc(SIGNAL_STACK_BYTES), 0, SIGNAL_STACK_BYTES}, NULL);
  sem_post(&thread_started);
  for (bool first = true;; first = false) {
    while (sem_wait(&channel->requested) != 0)
      ;
    if (first && channel + 1 < self->channels + CHANNELS)
      start_thread(channel + 1);
    switch (channel->request) {
    case LOAD:
      device_number = (int)channel->words[0];
      load_image(channel);
      break;
    case UNLOAD:
      dlclose((void *)channel->words[0]);
      break;
    case LAUNCH:
      launch(channel);
      break;
    case FETCH:
      memcpy(channel->words, (void *)channel->source, channel->source_bytes);
      break;
    case STOP:
      ((void (*)(int))dlsym(RTLD_NEXT, "exit"))(EXIT_SUCCESS);
    }
    if (channel->request != FETCH)
      fflush(NULL);
    sem_post(&channel->done);
  }
}

// It gets as much stack as the program's main thread has.
static void start_thread(struct channel *channel) {
  struct rlimit limit;
  getrlimit(RLIMIT_STACK, &limit);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes,
                            limit.rlim_cur < MAX_STACK_BYTES ? limit.rlim_cur : MAX_STACK_BYTES);
  pthread_t thread;
  if (pthread_create(&thread, &attributes, serve, channel) != 0)
    _exit(EXIT_FAILURE);
  pthread_attr_destroy(&attributes);
  // Its first malloc frees address space, where an image that is loaded meanwhile would land.
  sem_wait(&thread_started);
}

// Only the first thread that crashes reports.
static void on_crash(int signal, siginfo_t *info, void *context) {
  static atomic_flag crashed = ATOMIC_FLAG_INIT;
  (void)signal;
  while (atomic_flag_test_and_set(&crashed))
    pause();
  ask_about_signal(DEVICE_CRASHES, info, context);
  _exit(EXIT_FAILURE);
}

// The terminal's and the launcher's signals are the program's business.
static void take_only_crashes(void) {
  static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
  sigset_t blocked;
  sigfillset(&blocked);
  for (size_t index = 0; index < sizeof crashes / sizeof *crashes; index++) {
    sigdelset(&blocked, crashes[index]);
    sigaction(crashes[index],
              &(struct sigaction){.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK},
              NULL);
  }
  sigprocmask(SIG_SETMASK, &blocked, NULL);
}

static void note_exit(int status, void *unused) {
  (void)unused;
  self->exit_status = 1 + (status & 0xFF);
}

// A kernel's exit() is the program's. The worker stays, as the program's exit handlers may use it.
EXPORT void exit(int status) {
  fflush(NULL);
  note_exit(status, NULL);
  for (;;)
    pause();
}

// Its arguments are the device's index and the number of devices.
int main(int count, char **arguments) {
  // Without random addresses, as under a debugger, the program's would be valid here too.
  int persona = personality(0xFFFFFFFF);
  if (persona != -1 && (persona & ADDR_NO_RANDOMIZE) &&
      personality((unsigned)persona & ~ADDR_NO_RANDOMIZE) != -1)
    execv("/proc/self/exe", arguments);
  // It is not the program's child, for whose end that might wait.
  pid_t child = count == 3 ? fork() : -1;
  if (child != 0)
    return child < 0;
  closefrom(LIFELINE + 1);
  own_device = atoi(arguments[1]);
  device_count = atoi(arguments[2]);
  if (!share(OWN_BEGIN, DEVICE_BYTES - IMAGES_BYTES, MAP_FIXED_NOREPLACE) ||
      !share((uintptr_t)states_of(OWN_BEGIN), DEVICE_BYTES, MAP_FIXED_NOREPLACE) ||
      !share((uintptr_t)seen_of(OWN_BEGIN), DEVICE_BYTES, MAP_FIXED_NOREPLACE) ||
      !share(COMMON_BEGIN, DEVICE_BYTES, MAP_FIXED_NOREPLACE))
    return EXIT_FAILURE;
  self = &COMMON->workers[own_device];

  // The libraries that an image needs must start no runtime and no tool here.
  setenv("OMP_TARGET_OFFLOAD", "disabled", true);
  setenv("OMP_TOOL", "disabled", true);
  unsetenv("OMP_DISPLAY_ENV");
  setvbuf(stdout, NULL, _IOLBF, 0);
  on_exit(note_exit, NULL); // The C library's own calls of exit() do not come to ours.
  questions_prepare();
  take_only_crashes();
  watch_accesses();
  sem_init(&thread_started, false, 0);
  start_thread(self->channels);

  char never;
  while (read(LIFELINE, &never, 1) < 0 && errno == EINTR)
    ;
  _exit(EXIT_SUCCESS);
}
