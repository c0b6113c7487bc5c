// A process ends with its last thread. After pthread_exit in main, that has to mean the program's.
#include "internal.h"
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { WATCH_INTERVAL_MICROSECONDS = 20000, THREAD_COUNT_FIELD = 20 };

// Reaches 2 when the JVM has started and the main thread has ended, in either order.
static atomic_int reasons_to_watch;

static pthread_key_t main_thread_key;
static bool main_thread_reports_its_end;

// Counts the main thread too, which stays as a zombie once it has ended.
static long count_threads(void) {
  char status[1024] = {0};
  int file = open("/proc/self/stat", O_RDONLY | O_CLOEXEC);
  ssize_t length = read(file, status, sizeof status - 1);
  close(file);
  const char *field = length > 0 ? strrchr(status, ')') : NULL;
  for (int number = 2; field && number < THREAD_COUNT_FIELD; number++)
    field = strchr(field + 1, ' ');
  return field ? atol(field) : -1;
}

static void *exit_after_last_program_thread(void *unused) {
  for (;; usleep(WATCH_INTERVAL_MICROSECONDS)) {
    uint64_t before = jvm_threads_census();
    if (count_threads() == (long)(uint32_t)before + 1 && jvm_threads_census() == before) {
      on_jvm_thread = false; // It runs the program's exit handlers, which may offload.
      exit(0);
    }
  }
  return unused;
}

static void add_reason_to_watch(void) {
  pthread_t watcher;
  pthread_attr_t usual;
  if (++reasons_to_watch == 2 && pthread_getattr_default_np(&usual) == 0) {
    network_files_outlive_main_thread();
    jvm_thread_create(&watcher, &usual, exit_after_last_program_thread, NULL);
    pthread_attr_destroy(&usual);
  }
}

// It asks without opening a file, which would take a number that the program may expect.
static bool main_thread_has_ended(void) {
  char first;
  return readlink("/proc/self/exe", &first, 1) < 0 &&
         readlink("/proc/thread-self/exe", &first, 1) > 0;
}

void last_thread_watch(void) {
  add_reason_to_watch();
  if (!main_thread_reports_its_end) {
    while (!main_thread_has_ended())
      sleep(1);
    add_reason_to_watch();
  }
}

static void on_main_thread_exit(void *unused) {
  (void)unused;
  add_reason_to_watch();
}

// The thread that has forked is the child's main thread, whatever became of the parent's.
static void observe_main_thread(void) {
  reasons_to_watch = 0;
  main_thread_reports_its_end =
      gettid() == getpid() && pthread_setspecific(main_thread_key, &reasons_to_watch) == 0;
}

__attribute__((constructor)) static void observe_process(void) {
  int program_errno = errno;
  if (pthread_key_create(&main_thread_key, on_main_thread_exit) == 0) {
    observe_main_thread();
    pthread_atfork(NULL, NULL, observe_main_thread);
  }
  errno = program_errno;
}
