// main ENDING [LIBRARY]: has a subject offload, also from exit handlers, and ends in the named way.
// It has no OpenMP of its own. The subject is linked with it, or is the library that it opens.
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { STATUS = 7 };

// Maps a counter, and prints from a kernel.
__attribute__((weak)) void subject_begin(void);
// Raises the counter on the device, and returns it.
__attribute__((weak)) int subject_step(void);
// Ends the process as its language does, or from a kernel.
__attribute__((weak)) void subject_stop(int from_kernel);
// Prints from a kernel, and flushes.
__attribute__((weak)) void subject_print(void);
// Asks for a device that is not there.
__attribute__((weak)) void subject_fail(void);

static void *library;
static int (*step)(void);
static const char *ending;

#define SUBJECT(name) (library ? (typeof(&name))dlsym(library, #name) : name)

static void report(const char *who) {
  if (step)
    dprintf(STDOUT_FILENO, "%s %d\n", who, step());
}

static void oldest_handler(void) { report("handler before loading"); }
static void older_handler(void) { report("handler before offloading"); }
static void latest_handler(void) { report("handler after offloading"); }
__attribute__((destructor)) static void last_words(void) { report("program's destructor"); }

static void *exit_here(void *unused) { exit(STATUS + (unused != NULL)); }

static void *outlive_main(void *main_thread) {
  pthread_join(*(pthread_t *)main_thread, NULL);
  report("last thread");
  return NULL;
}

static int ends_by(const char *name) { return strcmp(ending, name) == 0; }

int main(int argc, char **argv) {
  ending = argv[1];
  setvbuf(stdout, NULL, _IONBF, 0);
  atexit(oldest_handler);
  if (argc > 2 && !(library = dlopen(argv[2], RTLD_NOW | RTLD_LOCAL)))
    return fprintf(stderr, "%s\n", dlerror()), 2;
  atexit(older_handler);
  SUBJECT(subject_begin)();
  step = SUBJECT(subject_step);
  atexit(latest_handler);
  report("main");

  static pthread_t main_thread, other;
  int ends[2];
  if (ends_by("EXIT_FROM_THREAD")) {
    pthread_create(&other, NULL, exit_here, NULL);
    pthread_join(other, NULL);
  } else if (ends_by("LAST_THREAD")) {
    main_thread = pthread_self();
    pthread_create(&other, NULL, outlive_main, &main_thread);
    pthread_exit(NULL);
  } else if (ends_by("DLCLOSE")) {
    step = NULL;
    dlclose(library);
  } else if (ends_by("STOP") || ends_by("STOP_IN_KERNEL")) {
    SUBJECT(subject_stop)(ends_by("STOP_IN_KERNEL"));
  } else if (ends_by("ERROR")) {
    SUBJECT(subject_fail)();
  } else if (ends_by("CLOSED_PIPE") && pipe(ends) == 0) {
    close(ends[0]);
    dup2(ends[1], STDOUT_FILENO);
    SUBJECT(subject_print)();
    _exit(3);
  } else if (ends_by("QUICK_EXIT")) {
    quick_exit(STATUS);
  } else if (ends_by("IMMEDIATE_EXIT")) {
    _exit(STATUS);
  }
  return STATUS;
}
