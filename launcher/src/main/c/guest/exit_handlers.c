// A vendor's library shuts down in an exit handler. The runtime starts it late, so that handler
// would run before the program's destructors, which may still use the device. This holds it back.
// The JVM's own handlers are dropped: it runs to the end, and they would destroy its collector.
#include "internal.h"
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef int (*register_fn)(void (*)(void *), void *, void *);

struct handler {
  void (*run)(void *);
  void *argument;
  struct handler *next;
};

const char *_Atomic loading_jvm;

static atomic_bool deferring;
static THREAD_LOCAL bool registering;

// Only the thread that exits uses these.
static struct handler *deferred, **deferred_end = &deferred;

static void run(struct handler *handler) {
  handler->run(handler->argument);
  free(handler);
}

// libc also calls this when the handler's library is unloaded.
static void run_or_defer(void *argument) {
  struct handler *handler = argument;
  if (!guest_is_exiting() || !deferring)
    return run(handler);
  *deferred_end = handler;
  deferred_end = &handler->next;
}

static bool is_of_loading_jvm(void (*function)(void *)) {
  const char *path = loading_jvm;
  Dl_info object;
  return path && dladdr((void *)function, &object) && strcmp(object.dli_fname, path) == 0;
}

EXPORT int __cxa_atexit(void (*function)(void *), void *argument, void *library) {
  static void *cache;
  if (is_of_loading_jvm(function))
    return 0;
  register_fn libc = (register_fn)libc_function("__cxa_atexit", &cache);
  bool for_runtime = deferring && !registering && guest_is_running() && guest_is_in_java();
  struct handler *handler = for_runtime ? malloc(sizeof *handler) : NULL;
  if (!handler)
    return libc(function, argument, library);
  *handler = (struct handler){function, argument, NULL};
  int status = libc(run_or_defer, handler, library);
  registering = true;
  guest_watch_exit();
  registering = false;
  return status;
}

void guest_defer_exit_handlers(void) { deferring = true; }

bool guest_defers_exit_handlers(void) { return deferring; }

void guest_run_deferred_exit_handlers(void) {
  deferring = false;
  for (struct handler *handler; (handler = deferred); run(handler))
    deferred = handler->next;
}
