// What has happened to the process: whether it was forked, and whether exit() is under way.
#include "internal.h"
#include <dlfcn.h>
#include <stdlib.h>
#include <unwind.h>

atomic_bool destructors_have_begun;

static bool forked;

// The child has none of the JVM's threads, so its first garbage collection would never end.
static void in_child(void) {
  forked = true;
  boot_forget_in_child();
}

void lifetime_watch_forks(void) { pthread_atfork(NULL, NULL, in_child); }

bool guest_is_forked(void) { return forked; }

// The loader would run the constructors again of a library whose destructors it has begun.
void guest_keep_loaded(const void *address) {
  Dl_info object;
  if (!destructors_have_begun && dladdr(address, &object) &&
      !dlopen(object.dli_fname, RTLD_LAZY | RTLD_NOLOAD))
    dlerror(); // The program itself cannot be opened by its name, and stays anyway.
}

struct search {
  uintptr_t exit, finalize;
  bool found_exit;
};

static _Unwind_Reason_Code look_for_exit(struct _Unwind_Context *frame, void *argument) {
  struct search *search = argument;
  uintptr_t function = _Unwind_GetRegionStart(frame);
  search->found_exit = function == search->exit;
  return search->found_exit || function == search->finalize ? _URC_END_OF_STACK : _URC_NO_REASON;
}

static struct search wanted_functions;

// The program or a profiler may have functions of these names, and the frames are libc's.
__attribute__((constructor)) static void find_exit(void) {
  void *libc = dlopen("libc.so.6", RTLD_NOW | RTLD_NOLOAD);
  wanted_functions = (struct search){.exit = (uintptr_t)dlsym(libc, "exit"),
                                     .finalize = (uintptr_t)dlsym(libc, "__cxa_finalize")};
}

bool is_called_by_exit(void) {
  struct search search = wanted_functions;
  _Unwind_Backtrace(look_for_exit, &search);
  return search.found_exit;
}

static _Unwind_Reason_Code note_caller(struct _Unwind_Context *frame, void *caller) {
  if (_Unwind_GetIP(frame))
    *(uintptr_t *)caller = _Unwind_GetIP(frame);
  return _URC_NO_REASON;
}

const void *outermost_caller(void) {
  uintptr_t caller = 0;
  _Unwind_Backtrace(note_caller, &caller);
  return (const void *)caller;
}
