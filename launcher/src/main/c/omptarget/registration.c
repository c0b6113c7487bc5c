// Binaries register from their constructors, possibly under the dynamic loader's lock. That only
// adds to a list here, with no lock and no JVM; Java is told when the program next needs a device.
#include "omptarget.h"
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

struct descriptor {
  int32_t image_count;
  void *images;
  const void *const *entries_begin, *const *entries_end;
};

enum binary_state { VACANT, FILLING, PENDING, ANNOUNCING, ANNOUNCED };

// Records are reused and never freed, so any thread and any signal handler can walk the list.
struct binary {
  _Atomic enum binary_state state;
  const struct descriptor *_Atomic descriptor;
  char *path;
  bool unloadable;
  atomic_bool needs_finishing;
  struct binary *_Atomic next;
};

static struct binary *_Atomic binaries;

static bool change_state(struct binary *binary, enum binary_state from, enum binary_state to) {
  return atomic_compare_exchange_strong(&binary->state, &from, to);
}

static struct binary *take_record(void) {
  struct binary *_Atomic *link = &binaries;
  for (; *link; link = &(*link)->next)
    if (change_state(*link, VACANT, FILLING))
      return *link;
  struct binary *binary = calloc(1, sizeof *binary);
  if (!binary)
    fatal("out of memory while registering device code");
  binary->state = FILLING;
  for (struct binary *last = NULL; !atomic_compare_exchange_strong(link, &last, binary);
       last = NULL)
    link = &last->next;
  return binary;
}

EXPORT void __tgt_register_lib(const struct descriptor *descriptor) {
  if (!descriptor)
    fatal("__tgt_register_lib was given a null descriptor");
  struct binary *binary = take_record();
  Dl_info info;
  struct link_map *object;
  bool found = dladdr1(descriptor, &info, (void **)&object, RTLD_DL_LINKMAP);
  binary->unloadable = !found || *object->l_name;
  free(binary->path);
  binary->path = strdup(found && *object->l_name ? object->l_name : program_invocation_name);
  binary->descriptor = descriptor;
  if (!binary->unloadable)
    guest_defer_exit_handlers();
  unsettled++;
  binary->state = PENDING;
  // If libomp has a tool, it asks for the devices now, and so starts Java with this binary known.
  read_settings();
  join_job_if_rank();
  connect_tool();
}

static void exit_with_failure(int status, void *unused) {
  (void)unused;
  if (status != 1)
    exit(1); // The C library goes on with the handlers that are left.
}

// As a destructor, it serves a program whose other exit handlers were never reached.
__attribute__((destructor)) static void end_tools(void) {
  if (guest_is_running() && !guest_is_in_java() && guest_call(OP_END, 0, 0, 0, 0, 0) == 1)
    on_exit(exit_with_failure, NULL);
}

// Runs the destructors of GPU code and saves its profiles, while the vendors' libraries still work.
static void finish_binaries(void) {
  for (struct binary *binary = binaries; binary; binary = binary->next)
    if (guest_is_running() && !guest_is_interrupted() &&
        atomic_exchange(&binary->needs_finishing, false))
      guest_call(OP_FINISH, WORD(binary->descriptor), 0, 0, 0, 0);
  end_tools();
}

// Without device code in the program itself, nothing else tells of the exit soon enough.
void finish_binaries_at_exit(void) {
  if (!guest_defers_exit_handlers())
    atexit(finish_binaries);
}

static void announce(struct binary *binary) {
  binary->needs_finishing = call_java(OP_REGISTER, WORD(binary->descriptor),
                                      WORD(binary->path ?: "?"), binary->unloadable, 0, 0);
  if (binary->unloadable)
    guest_watch_exit(); // The library's own exit handler unregisters it, and has to know.
  binary->state = ANNOUNCED;
  unsettled--;
}

void announce_binaries(void) {
  for (struct binary *binary = binaries; binary; binary = binary->next) {
    if (change_state(binary, PENDING, ANNOUNCING))
      announce(binary);
    while (binary->state == ANNOUNCING)
      sched_yield();
  }
}

void forget_announcements(void) {
  for (struct binary *binary = binaries; binary; binary = binary->next)
    if (change_state(binary, ANNOUNCED, PENDING))
      unsettled++;
}

static bool is_of_program(const struct descriptor *descriptor) {
  for (struct binary *binary = binaries; binary; binary = binary->next)
    if (binary->descriptor == descriptor)
      return !binary->unloadable;
  return false;
}

// At exit the code stays loaded: other threads and later exit handlers may still be running it.
EXPORT void __tgt_unregister_lib(const struct descriptor *descriptor) {
  bool of_program = is_of_program(descriptor);
  if (guest_is_exiting() || of_program)
    freeze_default_devices();
  // With a tool or servers, Java started before this exit handler was registered, and has not seen
  // the exit.
  if ((guest_is_exiting() || has_native_tool() || has_joined_job()) && of_program) {
    finish_binaries();
    guest_run_deferred_exit_handlers();
    return;
  }
  if (guest_is_exiting() || guest_is_forked() || guest_is_interrupted())
    return;
  for (struct binary *binary = binaries; binary; binary = binary->next) {
    if (binary->descriptor != descriptor)
      continue;
    if (change_state(binary, PENDING, FILLING)) {
      unsettled--;
    } else {
      while (binary->state == ANNOUNCING)
        sched_yield();
      call_java(OP_UNREGISTER, WORD(descriptor), 0, 0, 0, 0);
    }
    binary->needs_finishing = false;
    binary->descriptor = NULL;
    binary->state = VACANT;
    return;
  }
}

// In every layout of an entry, the word after the address is the name.
const char *kernel_name(const void *host_entry) {
  for (struct binary *binary = binaries; binary; binary = binary->next) {
    const struct descriptor *descriptor = binary->descriptor;
    if (!descriptor)
      continue;
    for (const void *const *word = descriptor->entries_begin; word + 1 < descriptor->entries_end;
         word++)
      if (*word == host_entry)
        return word[1];
  }
  return "?";
}
