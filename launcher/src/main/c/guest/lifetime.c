// fork and exit. The JVM is never shut down: the program may offload until its last instruction.
#include "internal.h"
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>

static bool forked;
static atomic_bool exiting;

// The child has none of the JVM's threads, so its first garbage collection would never end.
static void in_child(void) {
  forked = true;
  boot_forget_in_child();
}

static void at_exit(void) {
  exiting = true;
  boot_wait_briefly();
}

void lifetime_watch(void) {
  pthread_atfork(NULL, NULL, in_child);
  guest_watch_exit();
}

void guest_watch_exit(void) { atexit(at_exit); }

void guest_keep_loaded(const void *function) {
  Dl_info object;
  if (dladdr(function, &object) && !dlopen(object.dli_fname, RTLD_LAZY | RTLD_NOLOAD))
    dlerror(); // The program itself cannot be opened by its name, and stays anyway.
}

bool guest_is_forked(void) { return forked; }

bool guest_is_exiting(void) { return exiting; }
