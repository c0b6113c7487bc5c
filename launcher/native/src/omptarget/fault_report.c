// Says which kernel a fatal fault is in. This runs in a signal handler, so it uses no Java, no
// allocation and no streams. A fault in the program's own code gets no message.
#include "omptarget.h"
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <unwind.h>

enum { MAX_FRAMES = 64 };

struct search {
  int frames;
  bool found;
};

// The host driver loads images from files in memory, by their paths under /proc.
static _Unwind_Reason_Code check_frame(struct _Unwind_Context *context, void *argument) {
  struct search *search = argument;
  Dl_info object;
  search->found = dladdr((void *)_Unwind_GetIP(context), &object) &&
                  strncmp(object.dli_fname, "/proc/", 6) == 0 && strstr(object.dli_fname, "/fd/");
  return search->found || ++search->frames == MAX_FRAMES ? _URC_END_OF_STACK : _URC_NO_REASON;
}

static bool is_in_device_code(void) {
  struct search search = {0, false};
  _Unwind_Backtrace(check_frame, &search);
  return search.found;
}

// Turns ";file;function;line;column;;" into " at file:line:column", or into nothing without -g.
static void format_position(char *text, size_t size, const struct location *location) {
  const char *fields[5] = {location ? location->text : NULL};
  *text = '\0';
  for (int field = 1; field < 5; field++)
    if (!fields[field - 1] || !(fields[field] = strchr(fields[field - 1] + 1, ';')))
      return;
  int place =
      strncmp(fields[0], ";FIRModule;", 11) == 0; // flang gives no file, only the procedure.
  if (strncmp(fields[0], ";unknown;", 9) != 0)
    snprintf(text, size, " at %.*s:%.*s:%.*s", (int)(fields[place + 1] - fields[place] - 1),
             fields[place] + 1, (int)(fields[3] - fields[2] - 1), fields[2] + 1,
             (int)(fields[4] - fields[3] - 1), fields[3] + 1);
}

static void report_kernel(int signal, const siginfo_t *info, const char *relation,
                          const struct guest_activity *activity) {
  char position[512];
  format_position(position, sizeof position, activity->location);
  print_error("SIG%s (address %p) %s the kernel %s%s", sigabbrev_np(signal),
              info->si_code > 0 ? info->si_addr : NULL, relation, kernel_name(activity->kernel),
              position);
}

// A thread of the kernel's parallel region does not know which launch it works for.
static void report_for_worker(int signal, const siginfo_t *info) {
  const struct guest_activity *activity;
  struct guest_activity first = {0};
  bool several = false;
  for (unsigned thread = 0; (activity = guest_activity_of(thread)); thread++) {
    struct guest_activity seen = *activity;
    several |= seen.kernel && first.kernel && seen.kernel != first.kernel;
    first = first.kernel ? first : seen;
  }
  if (first.kernel && is_in_device_code())
    report_kernel(signal, info, several ? "in one of several running kernels, such as" : "in",
                  &first);
}

__attribute__((noinline)) void report_fatal_fault(int signal, const siginfo_t *info, bool in_java) {
  const struct guest_activity *own = guest_own_activity();
  const char *served = serving_process ? serving_process->latest_kernel : NULL;
  if (served && is_in_device_code()) {
    print_error("SIG%s (address %p) in a kernel; the latest to start is %s", sigabbrev_np(signal),
                info->si_code > 0 ? info->si_addr : NULL, served);
  } else if (in_java && !guest_is_running()) {
    print_error("the JVM failed while starting, most likely for lack of memory; check ulimit -v");
  } else if (in_java && info->si_code > 0) {
    char position[512];
    format_position(position, sizeof position, own ? own->location : NULL);
    print_error("SIG%s (address %p) while the runtime moved data%s; a pointer or size that it was "
                "given is probably wrong",
                sigabbrev_np(signal), info->si_addr, position);
  } else if (!in_java && own && own->kernel) {
    report_kernel(signal, info, "in", own);
  } else if (!in_java) {
    report_for_worker(signal, info);
  }
}
