// Keeps a program's sanitizer, and valgrind, from judging the JVM, which frees nothing at exit and
// has locks that no sanitizer knows.
#include "internal.h"

#define OF_SANITIZER __attribute__((weak, visibility("default")))
OF_SANITIZER void __lsan_disable(void);
OF_SANITIZER void __lsan_enable(void);
OF_SANITIZER void __tsan_acquire(void *lock);
OF_SANITIZER void __tsan_release(void *lock);
OF_SANITIZER void AnnotateIgnoreReadsBegin(const char *file, int line);
OF_SANITIZER void AnnotateIgnoreReadsEnd(const char *file, int line);

bool has_sanitizer;

// It stands for all of the runtime's locks, through which memory passes from thread to thread.
static char runtime_lock;

enum valgrind_request { IS_RUNNING = 0x1001, ADD_TO_SILENCE = 0x1801 };

// These instructions do nothing on a processor. valgrind takes them for a request.
static uintptr_t ask_valgrind(enum valgrind_request request, intptr_t argument) {
  volatile uintptr_t words[6] = {request, (uintptr_t)argument};
  uintptr_t answer = 0;
  __asm__ volatile("rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi\n"
                   "xchgq %%rbx, %%rbx"
                   : "+d"(answer)
                   : "a"(words)
                   : "cc", "memory");
  return answer;
}

__attribute__((constructor)) static void look_for_sanitizer(void) {
  has_sanitizer = __lsan_disable || __tsan_acquire || ask_valgrind(IS_RUNNING, 0);
}

// valgrind warns of each thread that is silenced as the process ends. So those of the JVM are left
// to etc/valgrind.supp.
void sanitizer_enter_java(void) {
  if (!on_jvm_thread)
    ask_valgrind(ADD_TO_SILENCE, 1);
  if (__lsan_disable)
    __lsan_disable();
  if (__tsan_release) {
    __tsan_release(&runtime_lock);
    AnnotateIgnoreReadsBegin(__FILE__, __LINE__); // It covers writes too.
  }
}

void sanitizer_leave_java(void) {
  if (!on_jvm_thread)
    ask_valgrind(ADD_TO_SILENCE, -1);
  if (__lsan_enable)
    __lsan_enable();
  if (__tsan_acquire) {
    AnnotateIgnoreReadsEnd(__FILE__, __LINE__);
    __tsan_acquire(&runtime_lock);
  }
}
