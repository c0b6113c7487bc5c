// The JVM's own threads, and those that drivers' libraries start. They take none of the program's
// signals and do not keep the process alive. The JVM's also ignore how the thread that made them
// was pinned.
#include "internal.h"
#include <dlfcn.h>
#include <errno.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGE_BYTES = 4096, LARGE_VARIABLES_BYTES = 1 << 20 };

THREAD_LOCAL bool on_jvm_thread;
static THREAD_LOCAL bool on_library_thread, creates_jvm_thread;

static void *libc_pthread_create;
static typeof(&pthread_create) first_pthread_create;
static cpu_set_t process_cpus;
static bool process_cpus_known;
static atomic_bool has_large_variables;
static size_t (*minimum_stack)(const pthread_attr_t *);

static _Atomic uint64_t census;
#define CENSUS_CHANGE (UINT64_C(1) << 32)

struct start {
  void *(*run)(void *);
  void *argument;
};

static int create_in_libc(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument) {
  return ((typeof(&pthread_create))libc_function("pthread_create", &libc_pthread_create))(
      thread, attributes, run, argument);
}

// A sanitizer's free works only once the function that it has wrapped has prepared the thread.
static void leave_census(void *start) {
  free(start);
  census += CENSUS_CHANGE - 1;
}

static void *run_library_thread(void *argument) {
  struct start start = *(struct start *)argument;
  on_library_thread = true;
  census += CENSUS_CHANGE + 1;
  void *result;
  pthread_cleanup_push(leave_census, argument);
  result = start.run(start.argument);
  pthread_cleanup_pop(true);
  return result;
}

EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument) {
  bool is_of_library = !creates_jvm_thread && (on_library_thread || guest_is_in_java());
  struct start *start = is_of_library ? malloc(sizeof *start) : NULL;
  if (!start)
    return create_in_libc(thread, attributes, run, argument);
  *start = (struct start){run, argument};
  sigset_t blocked, before;
  signals_all_but_faults(&blocked);
  pthread_sigmask(SIG_BLOCK, &blocked, &before);
  int status = create_in_libc(thread, attributes, run_library_thread, start);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  if (status != 0)
    free(start);
  return status;
}

void jvm_threads_watch_libraries(void) {
  interpose_for_later_libraries("pthread_create", pthread_create, &libc_pthread_create);
}

bool guest_works_for_runtime(void) {
  return on_jvm_thread || on_library_thread || thread_is_in_runtime();
}

// The C library has just cleared this thread's copy of the program's thread-local variables, which
// makes a large threadprivate array resident. Pages that are given back read as zeros too.
static int give_back_zeros(struct dl_phdr_info *object, size_t size, void *unused) {
  (void)size, (void)unused;
  static const char zeros[PAGE_BYTES];
  for (int index = 0; object->dlpi_tls_data && index < object->dlpi_phnum; index++) {
    const ElfW(Phdr) *segment = &object->dlpi_phdr[index];
    if (segment->p_type != PT_TLS || segment->p_memsz - segment->p_filesz < LARGE_VARIABLES_BYTES)
      continue;
    char *begin = (char *)object->dlpi_tls_data + segment->p_filesz;
    char *limit = (char *)object->dlpi_tls_data + segment->p_memsz - PAGE_BYTES;
    char *end = begin += -(uintptr_t)begin % PAGE_BYTES;
    while (end <= limit && memcmp(end, zeros, PAGE_BYTES) == 0)
      end += PAGE_BYTES;
    madvise(begin, (size_t)(end - begin), MADV_DONTNEED);
  }
  return 0;
}

static void *run_jvm_thread(void *argument) {
  struct start start = *(struct start *)argument;
  free(argument);
  on_jvm_thread = true;
  if (has_large_variables)
    dl_iterate_phdr(give_back_zeros, NULL);
  if (process_cpus_known)
    sched_setaffinity(0, sizeof process_cpus, &process_cpus);
  census += CENSUS_CHANGE + 1;
  if (has_sanitizer)
    sanitizer_enter_java();
  void *result = start.run(start.argument);
  if (has_sanitizer)
    sanitizer_leave_java();
  census += CENSUS_CHANGE - 1;
  return result;
}

int jvm_thread_create(pthread_t *thread, const pthread_attr_t *wanted, void *(*run)(void *),
                      void *argument) {
  struct start *start = malloc(sizeof *start);
  if (!start)
    return EAGAIN;
  *start = (struct start){run, argument};
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  size_t stack_bytes = 1 << 20, guard_bytes = 0;
  if (wanted) {
    pthread_attr_getstacksize(wanted, &stack_bytes);
    pthread_attr_getguardsize(wanted, &guard_bytes);
  }
  // The program's thread-local variables are carved from every thread's stack.
  size_t variables_bytes = minimum_stack ? minimum_stack(&attributes) : 0;
  stack_bytes += variables_bytes;
  has_large_variables = variables_bytes >= LARGE_VARIABLES_BYTES;
  pthread_attr_setstacksize(&attributes, (stack_bytes + 4095) & -(size_t)4096);
  pthread_attr_setguardsize(&attributes, guard_bytes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  sigset_t blocked;
  signals_all_but_faults(&blocked);
  pthread_attr_setsigmask_np(&attributes, &blocked);
  // A sanitizer has to see every thread begin. Its function comes first, and calls ours.
  creates_jvm_thread = true;
  int status = (has_sanitizer ? first_pthread_create : create_in_libc)(thread, &attributes,
                                                                       run_jvm_thread, start);
  creates_jvm_thread = false;
  pthread_attr_destroy(&attributes);
  if (status != 0)
    free(start);
  return status;
}

int jvm_thread_affinity(pid_t thread, size_t size, cpu_set_t *set) {
  if (!process_cpus_known || size < sizeof process_cpus)
    return sched_getaffinity(thread, size, set);
  memset(set, 0, size);
  *set = process_cpus;
  return 0;
}

uint64_t jvm_threads_census(void) { return census; }

// This runs before libomp binds any thread to a core.
__attribute__((constructor)) static void observe_process(void) {
  int program_errno = errno;
  process_cpus_known = sched_getaffinity(0, sizeof process_cpus, &process_cpus) == 0;
  minimum_stack = (size_t (*)(const pthread_attr_t *))dlsym(RTLD_DEFAULT, "__pthread_get_minstack");
  libc_function("pthread_create", &libc_pthread_create);
  first_pthread_create = dlsym(RTLD_DEFAULT, "pthread_create");
  errno = program_errno;
}
