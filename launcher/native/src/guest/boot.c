// Starts the JVM and the framework, once, on a thread of their own.
//
// The program's thread may be inside dlopen, running a constructor that offloads, and so hold the
// dynamic loader's lock. While it waits, it therefore makes the JVM's calls to the loader for it.
// That takes two switches of threads, so calls go straight to the loader when the lock is free.
#include "internal.h"
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <locale.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { JNI_VERSION = 0x00180000, EXIT_WAIT_SECONDS = 5, POLLS_BEFORE_SLEEP = 300 };
enum { GLANCE_NANOS = 10000000, PATIENT_GLANCES = 500 };
enum boot_state { IDLE, STARTING, RUNNING, STOPPED, FORKED };

struct loader_request {
  void (*call)(void *);
  void *argument;
  atomic_int done;
};

JavaVM *java_vm;
_Atomic upcall_fn upcall;

static _Atomic enum boot_state state;
static atomic_int events; // Changes with the state and with every request.
static struct loader_request *_Atomic request;
static pthread_mutex_t request_lock = PTHREAD_MUTEX_INITIALIZER;

static struct installation installation;
static jint (*create_java_vm)(JavaVM **, void **, void *);

// What the JVM prints while it is being created, which explains a failure.
static char jvm_output[1024];
static atomic_bool jvm_created;

static void wait_for_change(atomic_int *word, int seen, const struct timespec *limit) {
  for (int poll = 0; poll < POLLS_BEFORE_SLEEP; poll++) {
    if (*word != seen)
      return;
    __builtin_ia32_pause();
  }
  syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, seen, limit, NULL, 0);
}

static void announce_change(atomic_int *word) {
  ++*word;
  syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

void boot_call_loader(void (*call)(void *), void *argument) {
  if (state == STARTING && on_jvm_thread && !loader_lock_is_free()) {
    pthread_mutex_lock(&request_lock);
    static struct loader_request slot;
    bool served = state == STARTING;
    if (served) {
      slot.call = call;
      slot.argument = argument;
      int before = slot.done;
      request = &slot;
      announce_change(&events);
      while (slot.done == before)
        wait_for_change(&slot.done, before, NULL);
    }
    pthread_mutex_unlock(&request_lock);
    if (served)
      return;
  }
  loader_lock_note_wanted();
  call(argument);
}

static void serve_while_starting(time_t deadline) {
  unsigned glances = 0;
  for (int seen = events; state == STARTING && (!deadline || time(NULL) < deadline);
       seen = events) {
    struct loader_request *taken = atomic_exchange(&request, NULL);
    if (taken) {
      taken->call(taken->argument);
      announce_change(&taken->done);
    } else {
      // The thread that began the start, or that has taken a request, may wait for this one's lock.
      unsigned lent = loader_lock_lend(++glances >= PATIENT_GLANCES);
      wait_for_change(&events, seen, &(struct timespec){.tv_nsec = GLANCE_NANOS});
      loader_lock_take_back(lent);
    }
  }
}

// Nothing of the JVM's ever reaches the program's stdout.
static jint print_for_jvm(FILE *stream, const char *format, va_list arguments) {
  if (stream != stdout && stream != stderr)
    return vfprintf(stream, format, arguments);
  if (jvm_created)
    return vdprintf(STDERR_FILENO, format, arguments);
  size_t used = strlen(jvm_output);
  return vsnprintf(jvm_output + used, sizeof jvm_output - used, format, arguments);
}

static _Noreturn void jvm_failed(void) {
  if (jvm_created)
    fatal("the JVM has failed, most likely for lack of memory or threads; check ulimit -v and -u");
  fatal("cannot start the JVM of %s: %s(check ulimit -v and -u, and GANTRY_JVM_OPTIONS)",
        installation.jdk, jvm_output);
}

// Names this thread's folder under /proc, as PROCESS/task/THREAD. ProcessFolder reads it.
static char *lasting_thread_option(void) {
  static char option[64] = "-Dgantry.lasting.thread=";
  size_t used = strlen(option);
  if (readlink("/proc/thread-self", option + used, sizeof option - used - 1) < 0)
    fatal("cannot read /proc/thread-self: %s; Gantry needs /proc", strerror(errno));
  return option;
}

static JNIEnv *create_jvm(void) {
  JavaVMOption *options = installation.options;
  options[installation.option_count++] = (JavaVMOption){lasting_thread_option(), NULL};
  options[installation.option_count++] = (JavaVMOption){"vfprintf", (void *)print_for_jvm};
  options[installation.option_count++] = (JavaVMOption){"abort", (void *)jvm_failed};
  JavaVMInitArgs arguments = {JNI_VERSION, installation.option_count, options, JNI_FALSE};
  JNIEnv *java;
  jint status = create_java_vm(&java_vm, (void **)&java, &arguments);
  if (status == JNI_EVERSION)
    fatal("%s is older than JDK 25; set GANTRY_JAVA_HOME to a JDK 25", installation.jdk);
  if (status == JNI_EEXIST)
    fatal("this process already has a JVM; in an OSGi container, load the library through the "
          "OpenMpLibraries service");
  if (status != JNI_OK)
    jvm_failed();
  jvm_created = true;
  if (*jvm_output)
    dprintf(STDERR_FILENO, "%s", jvm_output);
  return java;
}

static upcall_fn start_framework(JNIEnv *java) {
  jclass boot = (*java)->FindClass(java, "dev/gantry/launcher/NativeBoot");
  jmethodID start = boot ? (*java)->GetStaticMethodID(java, boot, "start", "(JJJ)J") : NULL;
  if (!start)
    fatal("cannot load Gantry's launcher into %s: it is not JDK 25, or the installation is damaged",
          installation.jdk);
  jlong address =
      (*java)->CallStaticLongMethod(java, boot, start, (jlong)guest_call_as_program,
                                    (jlong)prepare_to_end, (jlong)signals_write_as_program);
  if ((*java)->ExceptionCheck(java))
    fatal("cannot start the framework; the installation is damaged, or memory is short");
  if (!address)
    end_with_failure(); // Java has written the reason.
  return (upcall_fn)address;
}

static void *boot(void *unused) {
  __asm__ volatile("fninit");
  // The JVM takes the encoding of file names from here; the program's locale is left alone.
  locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
  if (utf8)
    uselocale(utf8);
  upcall = start_framework(create_jvm());
  (*java_vm)->DetachCurrentThread(java_vm);
  pthread_mutex_lock(&request_lock);
  state = RUNNING;
  pthread_mutex_unlock(&request_lock);
  announce_change(&events);
  last_thread_watch();
  for (;;)
    pause(); // Device code is loaded by paths that lead through this thread's folder.
  return unused;
}

static void load_jvm(void) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/lib/server/libjvm.so", installation.jdk);
  if (access(path, R_OK) != 0)
    fatal("there is no JDK at %s; set GANTRY_JAVA_HOME to a JDK 25, or run 'gantry doctor'",
          installation.jdk);
  void *library = jdk_dlopen(path, RTLD_NOW | RTLD_GLOBAL);
  create_java_vm = library ? (typeof(create_java_vm))dlsym(library, "JNI_CreateJavaVM") : NULL;
  jvm_signal_fn handler =
      create_java_vm ? (jvm_signal_fn)dlsym(library, "JVM_handle_linux_signal") : NULL;
  if (!handler)
    fatal("cannot load the JVM: %s", library ? dlerror() : jdk_dlerror());
  signals_set_jvm_handler(handler);
}

void boot_or_wait(void) {
  enum boot_state expected = IDLE;
  if (atomic_compare_exchange_strong(&state, &expected, STARTING)) {
    static char *empty_environment[] = {NULL};
    environ =
        environ ? environ : empty_environment; // After clearenv it is null, which Java cannot read.
    lifetime_watch_forks();
    installation_read(&installation);
    signals_take_faults();
    held_libraries_watch();
    jvm_threads_watch_libraries();
    threads_prepare_for_cancellation();
    load_jvm();
    jdk_prepare_descriptors();
    head_starts_begin(&installation);
    pthread_t thread;
    int status = jvm_thread_create(&thread, NULL, boot, NULL);
    if (status != 0)
      fatal("cannot start a thread for the JVM: %s", strerror(status));
  }
  serve_while_starting(0);
  if (state != RUNNING)
    fatal("a forked child cannot use its parent's JVM");
}

// Start-up has a temporary folder, which it removes before it ends.
void boot_wait_briefly(void) {
  if (!on_jvm_thread)
    serve_while_starting(time(NULL) + EXIT_WAIT_SECONDS);
}

void boot_forget_in_child(void) { state = FORKED; }

void boot_exit_for_jvm(int status) {
  state = STOPPED;
  exit(status);
}

bool guest_is_running(void) { return state == RUNNING; }

bool guest_has_many_programs(void) { return false; }
void guest_contain_failure(const char *message) { (void)message; }
