// Keeps a program's sanitizer from judging the JVM, which frees nothing at exit and has locks that
// no sanitizer knows.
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

__attribute__((constructor)) static void look_for_sanitizer(void) {
  has_sanitizer = __lsan_disable || __tsan_acquire;
}

void sanitizer_enter_java(void) {
  if (__lsan_disable)
    __lsan_disable();
  if (__tsan_release) {
    __tsan_release(&runtime_lock);
    AnnotateIgnoreReadsBegin(__FILE__, __LINE__); // It covers writes too.
  }
}

void sanitizer_leave_java(void) {
  if (__lsan_enable)
    __lsan_enable();
  if (__tsan_acquire) {
    AnnotateIgnoreReadsEnd(__FILE__, __LINE__);
    __tsan_acquire(&runtime_lock);
  }
}
