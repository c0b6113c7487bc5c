// The one sequence that ends a process, however this library was loaded. docs/architecture.md
// numbers its steps. exit() runs the exit handlers, then has the dynamic loader run every library's
// destructors, and then runs the handlers that were registered meanwhile. The runtime ends in one
// of those, and so after all of the program's code.
#include "../omptarget/omptarget.h"
#include "internal.h"
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/auxv.h>

static void (*first_destructor)(void);

// Steps 3 to 6.
static void end_runtime(int status, void *unused) {
  (void)unused;
  boot_wait_briefly();
  claim_the_end();
  // A JVM's thread exits only from a kernel's call, and a GPU's destructors would wait behind that.
  bool tool_fails = guest_is_running() && !guest_is_interrupted() &&
                    guest_call(OP_END, !on_jvm_thread, 0, 0, 0, 0) == 1;
  held_libraries_end();
  if (tool_fails && status != EXIT_FAILURE)
    exit(EXIT_FAILURE); // The C library goes on with what is left to do.
}

// Step 2. As this library's own destructor, it serves a program that has none to stand in front of.
__attribute__((destructor)) static void before_destructors(void) {
  if (atomic_exchange(&destructors_have_begun, true) || guest_is_forked())
    return;
  freeze_default_devices();
  // A JVM that is starting opens libraries. One that the loader has just marked as ended would have
  // its constructors run again.
  boot_wait_briefly();
  held_libraries_take_destructors();
  on_exit(end_runtime, NULL);
}

static void in_place_of_first_destructor(void) {
  before_destructors();
  first_destructor();
}

// No destructors run if a constructor of a library that the program is linked with calls exit().
static void end_if_program_never_began(int status, void *unused) {
  Dl_info outermost;
  if (!destructors_have_begun && !guest_is_forked() && dladdr(outermost_caller(), &outermost) &&
      (uintptr_t)outermost.dli_fbase == getauxval(AT_BASE))
    end_runtime(status, unused);
}

// The program's destructors come before any library's, and run from the end of their array.
__attribute__((constructor)) static void watch_for_the_end(void) {
  int program_errno = errno;
  on_exit(end_if_program_never_began, NULL);
  struct destructors program = destructors_of(_r_debug.r_map);
  if (program.count > 0) {
    first_destructor = program.array[program.count - 1];
    overwrite_word(&program.array[program.count - 1], (uintptr_t)in_place_of_first_destructor);
  }
  errno = program_errno;
}

// Of the two that run destructors, dlclose holds the loader's lock and exit does not.
bool guest_is_exiting(void) {
  return destructors_have_begun ? !loader_lock_is_mine() : is_called_by_exit();
}
