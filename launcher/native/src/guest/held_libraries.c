// What the runtime loads has to outlive the program's code: vendors' libraries, MPI and the host
// device's images. They are loaded late, so the C library would end them first. This holds back
// their exit handlers and destructors. The JVM's handlers never run, as it works to the very end.
#include "internal.h"
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct handler {
  void (*run)(void *);
  void *argument, *library;
  struct handler *next;
};

// The last part of a path that the runtime has given to dlopen.
struct opened {
  struct opened *next;
  char name[];
};

struct held {
  char *path;
  struct link_map *library;
  struct destructors destructors;
  struct held *next;
};

THREAD_LOCAL const char *loading_for_jvm;

static void *libc_cxa_atexit, *libc_dlopen;
static struct opened *_Atomic opened;
static atomic_bool holding;

// Only the thread that exits uses these.
static struct handler *held_handlers, **held_handlers_end = &held_handlers;
static struct held *held_destructors;

static const char *last_part(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

void held_libraries_note(const char *path, int flags) {
  if (!path || (flags & RTLD_NOLOAD))
    return;
  const char *name = last_part(path);
  for (struct opened *known = opened; known; known = known->next)
    if (strcmp(known->name, name) == 0)
      return;
  struct opened *added = malloc(sizeof *added + strlen(name) + 1);
  if (!added)
    return;
  strcpy(added->name, name);
  for (added->next = opened; !atomic_compare_exchange_weak(&opened, &added->next, added);)
    ;
}

// The loader searches the folders that its caller names, so this must leave no frame.
static void *noting_dlopen(const char *path, int flags) {
  if (guest_works_for_runtime()) {
    loader_lock_note_wanted();
    held_libraries_note(path, flags);
  }
  __attribute__((musttail)) return ((typeof(&dlopen))libc_dlopen)(path, flags);
}

static bool has_name(const struct link_map *library, const char *name) {
  const ElfW(Dyn) *soname = dynamic_entry(library, DT_SONAME);
  return *name && (strcmp(last_part(library->l_name), name) == 0 ||
                   (soname && strcmp(dynamic_text(library, soname), name) == 0));
}

static bool is_openmp_runtime(const char *name) {
  static const char *const starts[] = {"libomp.", "libiomp5.", "libomptarget.", "libLLVMOffload."};
  for (size_t index = 0; index < COUNT_OF(starts); index++)
    if (strncmp(name, starts[index], strlen(starts[index])) == 0)
      return true;
  return false;
}

struct survey {
  struct held *held; // Each library stands before those that it needs.
  struct visit {
    const struct link_map *library;
    bool uses_openmp;
  } *visits;
  size_t visit_count;
};

// Holds a library and those that it needs, and returns whether it uses OpenMP. One that does is the
// program's and may offload as it ends, unless it is an image, which is loaded from under /proc.
static bool hold(struct survey *survey, const struct link_map *library) {
  for (size_t index = 0; index < survey->visit_count; index++)
    if (survey->visits[index].library == library)
      return survey->visits[index].uses_openmp;
  struct visit *visit = &survey->visits[survey->visit_count++];
  *visit = (struct visit){library, false};
  for (const ElfW(Dyn) *entry = library->l_ld; entry->d_tag != DT_NULL; entry++) {
    if (entry->d_tag != DT_NEEDED)
      continue;
    const char *name = last_part(dynamic_text(library, entry));
    const struct link_map *needed = _r_debug.r_map;
    while (needed && !has_name(needed, name))
      needed = needed->l_next;
    visit->uses_openmp |= is_openmp_runtime(name) || (needed && hold(survey, needed));
  }
  bool is_image = strncmp(library->l_name, "/proc/", 6) == 0;
  struct held *held = is_image || !visit->uses_openmp ? calloc(1, sizeof *held) : NULL;
  if (held && (held->path = strdup(library->l_name))) {
    held->next = survey->held;
    survey->held = held;
  }
  return visit->uses_openmp;
}

// As a callback of dl_iterate_phdr, it runs while the loader's list stays as it is.
static int survey_libraries(struct dl_phdr_info *first, size_t size, void *survey) {
  (void)first, (void)size;
  size_t count = 0;
  for (const struct link_map *library = _r_debug.r_map; library; library = library->l_next)
    count++;
  struct visit visits[count];
  ((struct survey *)survey)->visits = visits;
  for (const struct link_map *library = _r_debug.r_map; library; library = library->l_next)
    for (struct opened *known = opened; known; known = known->next)
      if (has_name(library, known->name))
        hold(survey, library);
  return 1;
}

static struct held *list_held(void) {
  struct survey survey = {0};
  dl_iterate_phdr(survey_libraries, &survey);
  return survey.held;
}

static struct held *free_first(struct held *held) {
  struct held *next = held->next;
  free(held->path);
  free(held);
  return next;
}

// Handlers come in runs from one library. One that is held can no longer be unloaded.
static bool is_in_held_library(const void *address) {
  static const void *last_address;
  static bool is_held;
  if (address == last_address)
    return is_held;
  last_address = address;
  is_held = false;
  Dl_info library;
  for (struct held *held = dladdr(address, &library) ? list_held() : NULL; held;
       held = free_first(held))
    is_held |= strcmp(held->path, library.dli_fname) == 0;
  if (is_held)
    guest_keep_loaded(address);
  return is_held;
}

static void run(struct handler *handler) {
  struct handler taken = *handler;
  free(handler);
  taken.run(taken.argument);
}

// libc also calls this when the handler's library is unloaded.
static void run_or_hold(void *argument) {
  struct handler *handler = argument;
  if (!holding || guest_is_forked() || !is_called_by_exit() ||
      !is_in_held_library(handler->library))
    return run(handler);
  *held_handlers_end = handler;
  held_handlers_end = &handler->next;
}

EXPORT int __cxa_atexit(void (*function)(void *), void *argument, void *library) {
  Dl_info object;
  if (loading_for_jvm && dladdr(library, &object) && strcmp(object.dli_fname, loading_for_jvm) == 0)
    return 0;
  typeof(&__cxa_atexit) libc = libc_function("__cxa_atexit", &libc_cxa_atexit);
  struct handler *handler = holding && library ? malloc(sizeof *handler) : NULL;
  if (!handler)
    return libc(function, argument, library);
  *handler = (struct handler){function, argument, library, NULL};
  return libc(run_or_hold, handler, library);
}

void held_libraries_watch(void) {
  interpose_for_later_libraries("__cxa_atexit", __cxa_atexit, &libc_cxa_atexit);
  interpose_for_later_libraries("dlopen", noting_dlopen, &libc_dlopen);
  holding = true;
}

// Opening one changes the records of others, so all are opened first. They are never closed.
void held_libraries_take_destructors(void) {
  held_destructors = list_held();
  for (struct held *held = held_destructors; held; held = held->next) {
    void *handle = dlopen(held->path, RTLD_LAZY | RTLD_NOLOAD);
    if (handle)
      dlinfo(handle, RTLD_DI_LINKMAP, &held->library);
  }
  for (struct held *held = held_destructors; held; held = held->next)
    if (held->library)
      held->destructors = take_destructors(held->library);
}

void held_libraries_end(void) {
  holding = false;
  for (struct handler *handler; (handler = held_handlers); run(handler))
    held_handlers = handler->next;
  while (held_destructors) {
    struct destructors destructors = held_destructors->destructors;
    held_destructors = free_first(held_destructors);
    while (destructors.count > 0)
      destructors.array[--destructors.count]();
    if (destructors.last)
      destructors.last();
  }
}
