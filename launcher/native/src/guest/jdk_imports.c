// The C library as the JDK sees it. Calls that would change the process for the program are
// replaced in the JDK's libraries alone, so nothing has to be saved and restored.
#include "internal.h"
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SELECT_LIMIT = 1024, DESCRIPTORS_FOR_JDK = 128 };

static char *jdk_library_folder;
static int first_descriptor;

// The file from which the JVM reads the JDK's classes for as long as it runs.
static struct {
  int descriptor;
  char *path;
  struct stat status;
} modules = {.descriptor = -1};

// The JVM's handlers are only remembered; signals.c passes it the faults that are its own.
static int remember_action(int signal, const struct sigaction *action, struct sigaction *old) {
  static struct sigaction remembered[NSIG];
  if (signal <= 0 || signal >= NSIG)
    return errno = EINVAL, -1;
  struct sigaction previous = remembered[signal];
  if (action)
    remembered[signal] = *action;
  if (old)
    *old = previous;
  return 0;
}

static int keep_mask(int how, const sigset_t *set, sigset_t *old) {
  (void)set;
  return old ? pthread_sigmask(how, NULL, old) : 0;
}

// With no handler installed, the signal would reach the program.
static int signal_jvm_thread(pthread_t thread, int signal) {
  return signal == 0 ? pthread_kill(thread, 0) : 0;
}

static char *keep_locale(int category, const char *name) {
  (void)category, (void)name;
  return "C.UTF-8";
}

static int keep_limit(int resource, const void *limit) {
  (void)resource, (void)limit;
  return errno = EPERM, -1;
}

// These are meant for the user's own Java programs.
static char *getenv_without_java_options(const char *name) {
  bool hidden = strcmp(name, "JAVA_TOOL_OPTIONS") == 0 || strcmp(name, "_JAVA_OPTIONS") == 0 ||
                strcmp(name, "JDK_AOT_VM_OPTIONS") == 0 || strcmp(name, "CLASSPATH") == 0;
  return hidden ? NULL : getenv(name);
}

// Asking would load name-service modules, and on a cluster query a directory from every rank.
static struct passwd *no_user(uid_t user) {
  (void)user;
  return NULL;
}

static int describe_stack(pthread_t thread, pthread_attr_t *attributes) {
  void *low;
  size_t size;
  if (!pthread_equal(thread, pthread_self()) || !thread_java_stack(&low, &size))
    return pthread_getattr_np(thread, attributes);
  pthread_attr_init(attributes);
  pthread_attr_setguardsize(attributes, 0);
  return pthread_attr_setstack(attributes, low, size);
}

// The JDK keeps its jars open. They stay out of the program's numbering and of what it executes.
static int open_aside(const char *path, int flags, mode_t mode) {
  int low = open(path, flags | O_CLOEXEC, mode);
  int high = low < 0 ? -1 : fcntl(low, F_DUPFD_CLOEXEC, first_descriptor);
  if (high >= 0)
    close(low);
  int opened = high >= 0 ? high : low;
  const char *name = strrchr(path, '/');
  if (opened >= 0 && !modules.path && name && strcmp(name, "/modules") == 0 &&
      fstat(opened, &modules.status) == 0) {
    modules.path = strdup(path);
    modules.descriptor = opened;
  }
  return opened;
}

// A program may close every descriptor, and the JVM cannot survive failing to load its own classes.
static ssize_t read_despite_close(int descriptor, void *buffer, size_t size, off_t offset) {
  struct stat now;
  if (descriptor != modules.descriptor || !modules.path ||
      (fstat(descriptor, &now) == 0 && now.st_ino == modules.status.st_ino &&
       now.st_dev == modules.status.st_dev))
    return pread(descriptor, buffer, size, offset);
  int reopened = open(modules.path, O_RDONLY | O_CLOEXEC);
  ssize_t length = pread(reopened, buffer, size, offset);
  close(reopened);
  return length;
}

// Growing the descriptor table takes milliseconds once the process has threads, so do it before.
void jdk_prepare_descriptors(void) {
  struct rlimit limit;
  getrlimit(RLIMIT_NOFILE, &limit);
  int top = limit.rlim_cur < SELECT_LIMIT ? (int)limit.rlim_cur : SELECT_LIMIT;
  first_descriptor = top > 2 * DESCRIPTORS_FOR_JDK ? top - DESCRIPTORS_FOR_JDK : top / 2;
  close(open_aside("/", O_PATH, 0));
}

struct loader_call {
  void *handle;
  const char *name;
  int flags;
  bool is_of_jdk;
  const void *address;
  Dl_info *info;
  void *result;
  char error[512];
};

static THREAD_LOCAL char *pending_error;

static void call_dlopen(void *argument) {
  struct loader_call *call = argument;
  loading_for_jvm = call->is_of_jdk ? call->name : NULL;
  call->result = dlopen(call->name, call->flags);
  loading_for_jvm = NULL;
  if (!call->result)
    snprintf(call->error, sizeof call->error, "%s", dlerror());
}

static void call_dlsym(void *argument) {
  struct loader_call *call = argument;
  call->result = dlsym(call->handle, call->name);
  if (!call->result)
    dlerror(); // The program's own next call must not find this error.
}

static void call_dladdr(void *argument) {
  struct loader_call *call = argument;
  call->flags = dladdr(call->address, call->info);
}

static void *jdk_dlsym(void *handle, const char *name) {
  struct loader_call call = {.handle = handle, .name = name};
  boot_call_loader(call_dlsym, &call);
  return call.result;
}

static int jdk_dladdr(const void *address, Dl_info *info) {
  struct loader_call call = {.address = address, .info = info};
  boot_call_loader(call_dladdr, &call);
  return call.flags;
}

char *jdk_dlerror(void) {
  static THREAD_LOCAL char *reported;
  free(reported);
  reported = pending_error;
  pending_error = NULL;
  return reported;
}

// The JVM runs until the process ends, so its static objects must outlive the exit handlers. Those
// that a library registers before this takes effect are dropped by way of loading_for_jvm.
static int drop_exit_handler(void (*function)(void *), void *argument, void *library) {
  (void)function, (void)argument, (void)library;
  return 0;
}

static const struct import replacements[] = {
    {"__cxa_atexit", (void *)drop_exit_handler},
    {"exit", (void *)boot_exit_for_jvm},
    {"sigaction", (void *)remember_action},
    {"pthread_sigmask", (void *)keep_mask},
    {"pthread_kill", (void *)signal_jvm_thread},
    {"pthread_cond_wait", (void *)loader_lock_wait},
    {"pthread_create", (void *)jvm_thread_create},
    {"pthread_getattr_np", (void *)describe_stack},
    {"sched_getaffinity", (void *)jvm_thread_affinity},
    {"setlocale", (void *)keep_locale},
    {"setrlimit", (void *)keep_limit},
    {"setrlimit64", (void *)keep_limit},
    {"getenv", (void *)getenv_without_java_options},
    {"getpwuid", (void *)no_user},
    {"open", (void *)open_aside},
    {"open64", (void *)open_aside},
    {"pread64", (void *)read_despite_close},
    {"dlopen", (void *)jdk_dlopen},
    {"dlsym", (void *)jdk_dlsym},
    {"dladdr", (void *)jdk_dladdr},
    {"dlerror", (void *)jdk_dlerror},
};

// The first library is JDK/lib/server/libjvm.so, and it loads the others from JDK/lib.
static bool is_of_jdk(const char *path) {
  char *real = path && strchr(path, '/') ? realpath(path, NULL) : NULL;
  if (real && !jdk_library_folder) {
    jdk_library_folder = real;
    *strrchr(real, '/') = '\0';
    strrchr(real, '/')[1] = '\0';
    return true;
  }
  bool inside = real && strncmp(real, jdk_library_folder, strlen(jdk_library_folder)) == 0;
  free(real);
  return inside;
}

void *jdk_dlopen(const char *path, int flags) {
  struct loader_call call = {.name = path, .flags = flags, .is_of_jdk = is_of_jdk(path)};
  held_libraries_note(path, flags);
  boot_call_loader(call_dlopen, &call);
  if (!call.result) {
    free(pending_error);
    pending_error = strdup(call.error);
  } else if (call.is_of_jdk) {
    imports_replace(call.result, replacements, COUNT_OF(replacements));
  }
  return call.result;
}
