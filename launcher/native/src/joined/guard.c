// Lets a failed construct leave the function that a bundle has called. Compiled code has no way to
// be told of a failure, and would go on with results that it has never got.
#include "../omptarget/omptarget.h"
#include "joined.h"
#include <unwind.h>

LIBOMP int omp_get_level(void);
LIBOMP int omp_in_explicit_task(void);

// The assembly below knows the offsets, and GuardedFunction the size.
struct guard {
  uintptr_t callee_saved[6], stack;
  void *function;
  struct guard *outer;
};

struct search {
  uintptr_t stack;
  bool reached;
};

__attribute__((used)) THREAD_LOCAL struct guard *innermost_guard;

// The entry saves what setjmp would and jumps on, so the function finds its arguments untouched.
// Resuming returns from that function to Java.
_Noreturn void resume_at_guard(const struct guard *guard);
__asm__(".text\n"
        ".globl gantry_guard_entry\n"
        ".type gantry_guard_entry, @function\n"
        "gantry_guard_entry:\n"
        "  mov innermost_guard@gottpoff(%rip), %r11\n"
        "  mov %fs:(%r11), %r11\n"
        "  mov %rbx, 0(%r11)\n"
        "  mov %rbp, 8(%r11)\n"
        "  mov %r12, 16(%r11)\n"
        "  mov %r13, 24(%r11)\n"
        "  mov %r14, 32(%r11)\n"
        "  mov %r15, 40(%r11)\n"
        "  mov %rsp, 48(%r11)\n"
        "  jmp *56(%r11)\n"
        ".globl resume_at_guard\n"
        ".hidden resume_at_guard\n"
        "resume_at_guard:\n"
        "  mov 0(%rdi), %rbx\n"
        "  mov 8(%rdi), %rbp\n"
        "  mov 16(%rdi), %r12\n"
        "  mov 24(%rdi), %r13\n"
        "  mov 32(%rdi), %r14\n"
        "  mov 40(%rdi), %r15\n"
        "  mov 48(%rdi), %rsp\n"
        "  xor %eax, %eax\n"
        "  ret\n");

EXPORT void gantry_guard_begin(struct guard *guard, void *function) {
  *guard = (struct guard){.function = function, .outer = innermost_guard};
  innermost_guard = guard;
}

EXPORT void gantry_guard_end(void) { innermost_guard = innermost_guard->outer; }

// The walk ends at Java's frames, so a guard that lies beyond some is not reached.
static _Unwind_Reason_Code look_for_guard(struct _Unwind_Context *frame, void *argument) {
  struct search *search = argument;
  search->reached = _Unwind_GetCFA(frame) == search->stack + sizeof(void *);
  return search->reached || is_in_libomp(_Unwind_GetIP(frame)) ? _URC_END_OF_STACK : _URC_NO_REASON;
}

// libomp would never hear of the end of a region or a task that is left.
void leave_guarded_call(void) {
  const struct guard *guard = innermost_guard;
  if (!guard || omp_get_level() > 0 || (omp_in_explicit_task && omp_in_explicit_task()))
    return;
  struct search search = {guard->stack, false};
  _Unwind_Backtrace(look_for_guard, &search);
  if (search.reached) {
    *guest_activity() = (struct guest_activity){0};
    resume_at_guard(guard);
  }
}
