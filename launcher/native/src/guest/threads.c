// The program's threads in Java. Each runs Java on a stack of ours, which the JVM takes for the
// thread's own. So the program's stack gets no guard pages and may be huge, tiny or a coroutine's.
// A kernel switches back to it.
#include "../omptarget/protocol.h"
#include "internal.h"
#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <xmmintrin.h>

enum {
  JAVA_STACK_BYTES = 1 << 20,
  JAVA_STACK_RESERVE_BYTES = 256 << 10,
  MXCSR_CONTROL_BITS = 0xFFC0,
  MXCSR_DEFAULT = 0x1F80,
};

// A call from Java to the program's code, such as a kernel, which has not returned. It is on the
// Java stack, and so outlives a jump out of that code.
struct excursion {
  struct excursion *outer;
  const char *program_top;
};

// Records are reused and never freed, so that a signal handler can walk the list.
struct guest_thread {
  _Alignas(64) char *java_stack;
  void *java_top;    // Where the next call's Java frames begin.
  void *program_top; // Where a kernel's frames begin.
  struct excursion *volatile excursion;
  unsigned program_mxcsr;
  int program_errno, program_cancel_state;
  volatile bool in_java;
  bool attached;
  char *own_stack; // Null until it is needed.
  size_t own_stack_bytes;
  struct guest_activity activity;
  atomic_bool taken;
  struct guest_thread *next;
};

struct call {
  struct guest_thread *thread;
  int64_t words[6];
  int64_t result;
};

static THREAD_LOCAL struct guest_thread *self;
static struct guest_thread *_Atomic threads;
static pthread_key_t exit_key;
static bool program_cancels;

// Each runs work(argument) on the stack below `top`, after noting in `*left_at` where this one
// ends. The first saves the caller's registers there. The second's `top` is such a place, and it
// tells unwinders to go on from it, so a kernel's backtrace passes over Java and reaches the
// program.
void switch_to_java(void (*work)(void *), void *argument, void *top, void **left_at);
void switch_to_program(void (*work)(void *), void *argument, void *top, void **left_at);
#define SAVED_REGISTERS                                                                            \
  "  .cfi_offset %rbp, -16\n"                                                                      \
  "  .cfi_offset %rbx, -24\n"                                                                      \
  "  .cfi_offset %r12, -32\n"                                                                      \
  "  .cfi_offset %r13, -40\n"                                                                      \
  "  .cfi_offset %r14, -48\n"                                                                      \
  "  .cfi_offset %r15, -56\n"
#define BEGIN_SWITCH(name)                                                                         \
  ".type " name ", @function\n" name ":\n"                                                         \
  "  .cfi_startproc\n"                                                                             \
  "  push %rbp\n"                                                                                  \
  "  .cfi_def_cfa_offset 16\n"                                                                     \
  "  .cfi_offset %rbp, -16\n"                                                                      \
  "  mov %rsp, %rbp\n"                                                                             \
  "  .cfi_def_cfa_register %rbp\n"                                                                 \
  "  mov %rdi, %rax\n"                                                                             \
  "  mov %rsi, %rdi\n"
#define END_SWITCH(name)                                                                           \
  "  call *%rax\n"                                                                                 \
  "  leave\n"                                                                                      \
  "  .cfi_def_cfa %rsp, 8\n"                                                                       \
  "  ret\n"                                                                                        \
  "  .cfi_endproc\n"                                                                               \
  ".size " name ", . - " name "\n"
// clang-format off
__asm__(".text\n"
        BEGIN_SWITCH("switch_to_java")
        "  push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "  push %rax\n" // Keeps the place aligned to 16 bytes.
        "  mov %rsp, (%rcx)\n"
        "  and $-16, %rdx\n"
        "  mov %rdx, %rsp\n"
        END_SWITCH("switch_to_java")
        BEGIN_SWITCH("switch_to_program")
        "  mov %rsp, (%rcx)\n"
        "  mov %rdx, %rsp\n"
        "  .cfi_def_cfa %rsp, 64\n"
        SAVED_REGISTERS
        END_SWITCH("switch_to_program"));
// clang-format on

static inline void enter_java_mode(void) {
  signals_enter_java();
  if (UNLIKELY(has_sanitizer))
    sanitizer_enter_java();
}

static inline void leave_java_mode(void) {
  if (UNLIKELY(has_sanitizer))
    sanitizer_leave_java();
  signals_leave_java();
}

static void detach(void *argument) {
  struct guest_thread *thread = argument;
  unsigned mxcsr = _mm_getcsr();
  _mm_setcsr(MXCSR_DEFAULT);
  thread->attached = (*java_vm)->DetachCurrentThread(java_vm) != JNI_OK;
  _mm_setcsr(mxcsr);
}

// The Java frames of the calls stay where they are, and later calls go on below them.
static void abandon_kernels(struct guest_thread *thread) {
  thread->excursion = NULL;
  guest_call(OP_ABANDON, 0, 0, 0, 0, 0);
}

static void on_thread_exit(void *argument) {
  struct guest_thread *thread = argument;
  if (thread->excursion && !thread->in_java && guest_is_running())
    abandon_kernels(thread);
  // The JVM goes on reading the Java frames of a kernel that never returned.
  if (thread->in_java || thread->java_top != thread->java_stack + JAVA_STACK_BYTES)
    return;
  if (thread->attached && guest_is_running()) {
    enter_java_mode();
    thread->in_java = true;
    switch_to_java(detach, thread, thread->java_top, &thread->program_top);
    thread->in_java = false;
    leave_java_mode();
  }
  if (thread->attached)
    return;
  munmap(thread->java_stack, JAVA_STACK_BYTES);
  thread->own_stack = NULL;
  self = NULL;
  atomic_store(&thread->taken, false);
}

static void create_exit_key(void) { create_last_key(&exit_key, on_thread_exit); }

static struct guest_thread *take_record(void) {
  for (struct guest_thread *thread = threads; thread; thread = thread->next)
    if (!thread->taken && !atomic_exchange(&thread->taken, true))
      return thread;
  struct guest_thread *thread = aligned_alloc(_Alignof(struct guest_thread), sizeof *thread);
  if (!thread)
    fatal("out of memory for a thread's record");
  *thread = (struct guest_thread){.taken = true, .next = threads};
  while (!atomic_compare_exchange_weak(&threads, &thread->next, thread))
    ;
  return thread;
}

__attribute__((noinline)) static struct guest_thread *adopt_thread(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  int program_errno = errno;
  pthread_once(&once, create_exit_key);
  struct guest_thread *thread = take_record();
  if (!on_jvm_thread) {
    thread->java_stack = mmap(NULL, JAVA_STACK_BYTES, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (thread->java_stack == MAP_FAILED)
      fatal("out of address space for a thread's stack in the runtime; check ulimit -v");
    thread->java_top = thread->java_stack + JAVA_STACK_BYTES;
    pthread_setspecific(exit_key, thread);
  }
  errno = program_errno;
  return self = thread;
}

__attribute__((noinline)) static void attach(struct guest_thread *thread) {
  unsigned mxcsr = _mm_getcsr();
  _mm_setcsr(MXCSR_DEFAULT);
  boot_or_wait();
  void *environment;
  if ((*java_vm)->AttachCurrentThreadAsDaemon(java_vm, &environment, NULL) != JNI_OK)
    fatal("the JVM has no room for another thread");
  thread->attached = true;
  _mm_setcsr(mxcsr);
}

// The JVM's stub gives Java the default floating-point mode, and restores the caller's after it.
static void enter_java(void *argument) {
  struct call *call = argument;
  if (UNLIKELY(!call->thread->attached))
    attach(call->thread);
  const int64_t *w = call->words;
  call->result =
      atomic_load_explicit(&upcall, memory_order_relaxed)(w[0], w[1], w[2], w[3], w[4], w[5]);
}

static bool is_on_own_stack(struct guest_thread *thread, const char *address) {
  pthread_attr_t attributes;
  if (!thread->own_stack && pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, (void **)&thread->own_stack, &thread->own_stack_bytes);
    pthread_attr_destroy(&attributes);
  }
  return (uintptr_t)address - (uintptr_t)thread->own_stack < thread->own_stack_bytes;
}

static _Noreturn void refuse_order_of_kernels(void) {
  fatal("a host kernel was left by longjmp or by a coroutine's switch, and its thread's kernels no "
        "longer end in the reverse order of their starts; see the limits in docs/compatibility.md");
}

// The caller is a kernel, or a coroutine that a kernel has yielded to, or it has jumped out of one.
__attribute__((noinline)) static void prepare_nested_call(struct guest_thread *thread) {
  int program_errno = errno;
  const char *here = __builtin_frame_address(0);
  if ((char *)thread->java_top - thread->java_stack < JAVA_STACK_RESERVE_BYTES)
    fatal("this thread has left too many host kernels by longjmp or by a coroutine's switch; see "
          "the limits in docs/compatibility.md");
  const struct excursion *left = thread->excursion;
  while (left && here > left->program_top && is_on_own_stack(thread, here) &&
         is_on_own_stack(thread, left->program_top))
    left = left->outer;
  if (!left)
    abandon_kernels(thread);
  else if (left != thread->excursion)
    refuse_order_of_kernels();
  errno = program_errno;
}

int64_t guest_call(int64_t operation, int64_t a, int64_t b, int64_t c, int64_t d, int64_t e) {
  if (UNLIKELY(on_jvm_thread))
    return upcall(operation, a, b, c, d, e);
  struct guest_thread *thread = self ? self : adopt_thread();
  if (UNLIKELY(thread->in_java))
    fatal("a signal handler uses a device while the thread that it interrupted is in the runtime");
  if (UNLIKELY(thread->excursion))
    prepare_nested_call(thread);
  struct call call = {thread, {operation, a, b, c, d, e}, 0};
  void *outer_program_top = thread->program_top;
  unsigned mxcsr = thread->program_mxcsr = _mm_getcsr();
  thread->program_errno = errno;
  int cancel_state;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state); // Nothing can unwind through Java.
  thread->program_cancel_state = cancel_state;
  enter_java_mode();
  thread->in_java = true;
  switch_to_java(enter_java, &call, thread->java_top, &thread->program_top);
  thread->in_java = false;
  leave_java_mode();
  thread->program_top = outer_program_top;
  if (thread->program_mxcsr != mxcsr)
    _mm_setcsr(thread->program_mxcsr);
  errno = thread->program_errno;
  pthread_setcancelstate(cancel_state, NULL);
  return call.result;
}

void guest_call_as_program(void (*work)(void *), void *argument) {
  struct guest_thread *thread = self;
  if (UNLIKELY(!thread || !thread->in_java)) {
    signals_write_as_program();
    work(argument);
    return;
  }
  void *outer_java_top = thread->java_top;
  unsigned java_mxcsr = _mm_getcsr();
  if (thread->program_mxcsr != java_mxcsr)
    _mm_setcsr(thread->program_mxcsr);
  leave_java_mode();
  errno = thread->program_errno;
  struct excursion excursion = {thread->excursion, thread->program_top};
  thread->excursion = &excursion;
  thread->in_java = false;
  if (UNLIKELY(program_cancels))
    pthread_setcancelstate(thread->program_cancel_state, NULL);
  switch_to_program(work, argument, thread->program_top, &thread->java_top);
  if (UNLIKELY(program_cancels))
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &thread->program_cancel_state);
  if (UNLIKELY(self != thread || thread->excursion != &excursion))
    refuse_order_of_kernels();
  if (UNLIKELY(guest_is_forked()))
    fatal("a child that was forked inside a target region cannot leave that region");
  thread->in_java = true;
  thread->excursion = excursion.outer;
  thread->program_errno = errno;
  enter_java_mode();
  thread->java_top = outer_java_top;
  thread->program_mxcsr = _mm_getcsr();
  if ((thread->program_mxcsr ^ java_mxcsr) & MXCSR_CONTROL_BITS)
    _mm_setcsr(java_mxcsr);
}

// Other programs are spared two changes of state in every region. libomp cancels only its own
// threads.
void threads_prepare_for_cancellation(void) {
  program_cancels = is_imported_outside_libomp("pthread_cancel");
}

static bool is_in_runtime(const struct guest_thread *thread) {
  return thread->in_java || thread->excursion;
}

bool thread_is_in_runtime(void) { return self && is_in_runtime(self); }

bool another_thread_is_in_runtime(void) {
  for (struct guest_thread *thread = threads; thread; thread = thread->next)
    if (thread != self && is_in_runtime(thread))
      return true;
  return false;
}

bool guest_is_in_java(void) { return on_jvm_thread || guest_is_interrupted(); }

bool guest_is_interrupted(void) { return self && self->in_java; }

bool thread_java_stack(void **low, size_t *size) {
  if (!guest_is_interrupted())
    return false;
  *low = self->java_stack;
  *size = JAVA_STACK_BYTES;
  return true;
}

struct guest_activity *guest_activity(void) { return &(self ? self : adopt_thread())->activity; }

const struct guest_activity *guest_own_activity(void) { return self ? &self->activity : NULL; }

const struct guest_activity *guest_activity_of(unsigned index) {
  struct guest_thread *thread = threads;
  for (; thread && index > 0; index--)
    thread = thread->next;
  return thread ? &thread->activity : NULL;
}
