// The checker in the program's process: the shared memory, crashes, and Java's side of a question.
#include "host.h"
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define QUOTED(name) #name
#define NAME_OF(macro) QUOTED(macro)

struct check_hooks *hooks;

// A forked child shares the states with its parent, and has no Java to ask.
static bool is_child;

static void leave_child_unchecked(void) {
  is_child = true;
  hooks->tell = NULL;
}

// What is said of a crash that has damaged too much for Java to look at it.
static char last_words[256];

// Asking uses the heap, which a stray copy may have overwritten, and so can crash in its turn.
static void report_crash(const siginfo_t *info, const void *context) {
  static atomic_int reporter;
  int first = 0;
  if (atomic_compare_exchange_strong(&reporter, &first, gettid())) {
    if (ask_about_signal(HOST_CRASHES, info, context))
      return;
  } else if (first != gettid()) {
    sleep(CRASH_PATIENCE_SECONDS / 2); // The first thread ends the process, if it can.
  }
  if (write(STDERR_FILENO, last_words, strlen(last_words)) < 0)
    return; // There is nowhere left to report it.
}

static void on_crash(int number, siginfo_t *info, void *context) {
  if (!is_child)
    report_crash(info, context);
  sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
  if (info->si_code <= 0)
    raise(number);
}

// A program's own handler is left alone.
static void watch_crashes(void) {
  static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
  for (size_t index = 0; index < sizeof crashes / sizeof *crashes; index++) {
    struct sigaction old;
    if (sigaction(crashes[index], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
      sigaction(crashes[index],
                &(struct sigaction){.sa_sigaction = on_crash,
                                    .sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK},
                NULL);
  }
}

// Lets the first thread that calls it report that its own stack has overflowed.
EXPORT void gantry_check_watch_stack(void) {
  static char spare[SIGNAL_STACK_BYTES];
  static atomic_flag taken = ATOMIC_FLAG_INIT;
  stack_t old;
  if (!atomic_flag_test_and_set(&taken) && sigaltstack(NULL, &old) == 0 &&
      old.ss_flags & SS_DISABLE)
    sigaltstack(&(stack_t){spare, 0, sizeof spare}, NULL);
}

// Maps an empty file as the shared memory. Returns 0 or why it cannot.
EXPORT const char *gantry_check_start(int file, struct check_hooks *programs_hooks,
                                      const char *crash_line) {
  struct rlimit file_size;
  if (getrlimit(RLIMIT_FSIZE, &file_size) == 0 && file_size.rlim_cur < SHARED_BYTES)
    return strerror(EFBIG); // Trying would raise a signal.
  if (ftruncate(file, (off_t)SHARED_BYTES) != 0 ||
      mmap((void *)DEVICES_BEGIN, SHARED_BYTES, PROT_READ | PROT_WRITE,
           MAP_SHARED | MAP_NORESERVE | MAP_FIXED_NOREPLACE, file, 0) != (void *)DEVICES_BEGIN)
    return strerror(errno);
  madvise((void *)DEVICES_BEGIN, SHARED_BYTES, MADV_DONTDUMP);
  hooks = programs_hooks;
  snprintf(last_words, sizeof last_words, "%s", crash_line);
  sem_init(&COMMON->question.turn, true, 1);
  sem_init(&COMMON->question.asked, true, 0);
  sem_init(&COMMON->question.answered, true, 0);
  pthread_atfork(NULL, NULL, leave_child_unchecked);
  questions_prepare();
  watch_crashes();
  return NULL;
}

EXPORT struct question *gantry_check_await_question(void) {
  while (sem_wait(&COMMON->question.asked) != 0)
    ;
  return &COMMON->question;
}

EXPORT void gantry_check_answer(void) { sem_post(&COMMON->question.answered); }

struct place {
  uintptr_t address;
  const char *path; // Empty for the program itself.
};

static int find_object(struct dl_phdr_info *object, size_t size, void *argument) {
  (void)size;
  struct place *place = argument;
  for (int index = 0; index < object->dlpi_phnum; index++) {
    const ElfW(Phdr) *segment = &object->dlpi_phdr[index];
    if (segment->p_type == PT_LOAD &&
        place->address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz) {
      *place = (struct place){place->address - object->dlpi_addr, object->dlpi_name};
      return 1;
    }
  }
  return 0;
}

// Turns an address into its file and its address in that. Unlike dladdr, this works while the
// thread that asks is in a library's constructor.
EXPORT bool gantry_check_locate(struct place *place) { return dl_iterate_phdr(find_object, place); }

static int imports_hooks(struct dl_phdr_info *object, size_t size, void *unused) {
  (void)size, (void)unused;
  uintptr_t names = 0, name_bytes = 0;
  for (int index = 0; index < object->dlpi_phnum; index++) {
    const ElfW(Phdr) *segment = &object->dlpi_phdr[index];
    uintptr_t begin = object->dlpi_addr + segment->p_vaddr;
    if (segment->p_type == PT_LOAD && (uintptr_t)hooks - begin < segment->p_memsz)
      return false;
    for (const ElfW(Dyn) *entry = (void *)begin; segment->p_type == PT_DYNAMIC && entry->d_tag;
         entry++) {
      names = entry->d_tag == DT_STRTAB ? entry->d_un.d_ptr : names;
      name_bytes = entry->d_tag == DT_STRSZ ? entry->d_un.d_val : name_bytes;
    }
  }
  names += names < object->dlpi_addr ? object->dlpi_addr : 0; // The loader relocates only some.
  return name_bytes &&
         memmem((void *)names, name_bytes, NAME_OF(CHECK_HOOKS), sizeof NAME_OF(CHECK_HOOKS));
}

// Tells whether the program, or a library that it has loaded, was built with --check.
EXPORT bool gantry_check_has_hooks(void) { return dl_iterate_phdr(imports_hooks, NULL); }
