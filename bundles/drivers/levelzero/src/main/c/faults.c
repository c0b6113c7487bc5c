// Intel's driver moves shared memory in a handler of SIGSEGV. It installs that as it starts, and
// again whenever it finds another, and its way of passing faults on is not safe for threads. A JVM
// faults on all its threads at once. So the driver's calls of sigaction are redirected here, and it
// gets only the faults that the JVM has turned down.
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int (*jvm_handles)(int signal, siginfo_t *info, void *context, int aborts_if_not);
static struct sigaction jvm_action, driver_action;

static void on_fault(int signal, siginfo_t *info, void *context) {
  int saved_errno = errno;
  if (!jvm_handles(signal, info, context, false))
    driver_action.sa_sigaction(signal, info, context);
  errno = saved_errno;
}

static void put_behind_jvm(const struct sigaction *action) {
  driver_action = action->sa_flags & SA_SIGINFO ? *action : jvm_action;
  struct sigaction front = jvm_action;
  front.sa_sigaction = on_fault;
  sigaction(SIGSEGV, &front, NULL);
}

static int driver_sigaction(int signal, const struct sigaction *action, struct sigaction *old) {
  if (signal != SIGSEGV)
    return sigaction(signal, action, old);
  struct sigaction previous = driver_action;
  if (action)
    put_behind_jvm(action);
  if (old)
    *old = previous;
  return 0;
}

// Returns a function if the library that holds an address defines it itself.
static void *function_beside(const void *address, const char *name) {
  Dl_info home, found;
  void *library = dladdr(address, &home) ? dlopen(home.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
  void *function = library ? dlsym(library, name) : NULL;
  if (library)
    dlclose(library);
  return function && dladdr(function, &found) && found.dli_fbase == home.dli_fbase ? function
                                                                                   : NULL;
}

static uintptr_t dynamic_value(const struct link_map *library, ElfW(Sxword) tag) {
  const ElfW(Dyn) *entry = library->l_ld;
  while (entry->d_tag != DT_NULL && entry->d_tag != tag)
    entry++;
  return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

static void redirect_in_table(const struct link_map *library, ElfW(Sxword) table_tag,
                              ElfW(Sxword) size_tag) {
  const ElfW(Sym) *symbols = (void *)dynamic_value(library, DT_SYMTAB);
  const char *names = (void *)dynamic_value(library, DT_STRTAB);
  const ElfW(Rela) *table = (void *)dynamic_value(library, table_tag);
  for (size_t index = 0; index < dynamic_value(library, size_tag) / sizeof *table; index++) {
    void **slot = (void **)(library->l_addr + table[index].r_offset);
    if (strcmp(names + symbols[ELF64_R_SYM(table[index].r_info)].st_name, "sigaction") == 0 &&
        mprotect(__builtin_align_down(slot, getpagesize()), 1, PROT_READ | PROT_WRITE) == 0)
      *slot = driver_sigaction;
  }
}

enum { MAX_LIBRARIES = 64 };

struct libraries {
  const struct link_map *each[MAX_LIBRARIES];
  int count;
};

// As a callback of dl_iterate_phdr, it runs while the loader's list stays as it is.
static int list_libraries(struct dl_phdr_info *first, size_t size, void *argument) {
  (void)first, (void)size;
  struct libraries *list = argument;
  for (const struct link_map *library = _r_debug.r_map; library && list->count < MAX_LIBRARIES;
       library = library->l_next)
    if (strstr(library->l_name, "libze_"))
      list->each[list->count++] = library;
  return 1;
}

static void redirect_drivers(void) {
  struct libraries list = {.count = 0};
  dl_iterate_phdr(list_libraries, &list);
  for (int index = 0; index < list.count; index++) {
    redirect_in_table(list.each[index], DT_JMPREL, DT_PLTRELSZ);
    redirect_in_table(list.each[index], DT_RELA, DT_RELASZ);
  }
}

// Call it before and after zeInit, which may load a driver and start it in one go. It does nothing
// if something other than the JVM had the signal at first, such as Gantry's own C library or
// libjsig.
__attribute__((visibility("default"))) void keep_jvm_first(void) {
  pthread_mutex_lock(&lock);
  struct sigaction installed;
  sigaction(SIGSEGV, NULL, &installed);
  if (!jvm_handles) {
    jvm_handles = function_beside(installed.sa_sigaction, "JVM_handle_linux_signal");
    jvm_action = driver_action = installed;
  }
  if (jvm_handles) {
    redirect_drivers();
    if (function_beside(installed.sa_sigaction, "zeGetGlobalProcAddrTable"))
      put_behind_jvm(&installed);
  }
  pthread_mutex_unlock(&lock);
}
