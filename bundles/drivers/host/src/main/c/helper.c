// What the host driver cannot do from Java: call a function of any arity, and give device code a
// plain C function that returns a constant.
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define EXPORT __attribute__((visibility("default")))

// Runs work(argument) as the program's own code: on its stack, in its floating-point environment.
typedef void (*program_call_fn)(void (*work)(void *), void *argument);

// An image's device runtime has this, to run a kernel once in each team. The kernel's first
// parameter is its launch environment.
typedef void (*teams_fn)(void (*run)(void *), void *call, const void *kernel_environment,
                         const void *launch_environment);

enum { REGISTER_ARGUMENTS = 6 };

struct kernel_call {
  void *function;
  const uint64_t *words;
  uint64_t count;
  teams_fn teams;
  const void *kernel_environment;
};

// Passes every word as an integer parameter, as the System V ABI lays them out.
void call_with_stack_arguments(void *function, const uint64_t *words, uint64_t count);
__asm__(".text\n"
        "call_with_stack_arguments:\n"
        "  .cfi_startproc\n"
        "  push %rbp\n"
        "  .cfi_def_cfa_offset 16\n"
        "  .cfi_offset %rbp, -16\n"
        "  mov %rsp, %rbp\n"
        "  .cfi_def_cfa_register %rbp\n"
        "  mov %rdi, %r11\n"
        "  mov %rsi, %r10\n"
        "  test $1, %dl\n"
        "  jz 1f\n"
        "  push %rax\n" // Keeps the stack aligned to 16 bytes at the call.
        "1:push -8(%r10,%rdx,8)\n"
        "  dec %rdx\n"
        "  cmp $6, %rdx\n"
        "  ja 1b\n"
        "  mov (%r10), %rdi\n"
        "  mov 8(%r10), %rsi\n"
        "  mov 16(%r10), %rdx\n"
        "  mov 24(%r10), %rcx\n"
        "  mov 32(%r10), %r8\n"
        "  mov 40(%r10), %r9\n"
        "  call *%r11\n"
        "  leave\n"
        "  .cfi_def_cfa %rsp, 8\n"
        "  ret\n"
        "  .cfi_endproc\n");

// 256 functions, 8 bytes apart; the n-th returns n.
__asm__(".text\n"
        ".globl gantry_host_constants\n"
        ".type gantry_host_constants, @function\n"
        ".balign 8\n"
        "gantry_host_constants:\n"
        ".set value, 0\n"
        ".rept 256\n"
        "  mov $value, %eax\n"
        "  ret\n"
        "  .balign 8\n"
        "  .set value, value + 1\n"
        ".endr\n");

static void run(program_call_fn as_program, void (*work)(void *), void *argument) {
  if (as_program)
    as_program(work, argument);
  else
    work(argument);
}

static void call_kernel(void *argument) {
  const struct kernel_call *call = argument;
  const uint64_t *w = call->words;
  uint64_t n = call->count;
  if (n > REGISTER_ARGUMENTS) {
    call_with_stack_arguments(call->function, w, n);
    return;
  }
  typedef void (*six_words_fn)(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);
  ((six_words_fn)call->function)(n > 0 ? w[0] : 0, n > 1 ? w[1] : 0, n > 2 ? w[2] : 0,
                                 n > 3 ? w[3] : 0, n > 4 ? w[4] : 0, n > 5 ? w[5] : 0);
}

static void call_kernel_in_teams(void *argument) {
  const struct kernel_call *call = argument;
  call->teams(call_kernel, argument, call->kernel_environment,
              call->count > 0 ? (const void *)call->words[0] : NULL);
}

EXPORT void gantry_host_launch(program_call_fn as_program, void *function, const uint64_t *words,
                               uint64_t count, teams_fn teams, const void *kernel_environment) {
  run(as_program, teams ? call_kernel_in_teams : call_kernel,
      &(struct kernel_call){function, words, count, teams, kernel_environment});
}

struct opening {
  const char *path;
  char *error;
  size_t error_size;
  void *handle;
};

static void open_library(void *argument) {
  struct opening *opening = argument;
  opening->handle = dlopen(opening->path, RTLD_NOW | RTLD_LOCAL);
  if (!opening->handle)
    snprintf(opening->error, opening->error_size, "%s", dlerror());
}

// Constructors are device code too, so they run as the program's.
EXPORT void *gantry_host_open(program_call_fn as_program, const char *path, char *error,
                              size_t error_size) {
  struct opening opening = {path, error, error_size, NULL};
  run(as_program, open_library, &opening);
  return opening.handle;
}

static void close_library(void *handle) { dlclose(handle); }

EXPORT void gantry_host_close(program_call_fn as_program, void *handle) {
  run(as_program, close_library, handle);
}
