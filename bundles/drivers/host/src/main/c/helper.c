// What the host driver cannot do from Java: call a function of any arity, and give device code a
// plain C function that returns a constant.
#include "launch.h"
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define EXPORT __attribute__((visibility("default")))

enum { INTEGER_REGISTERS = 6, FLOAT_REGISTERS = 8, SIZE_BITS = 0xF, UNSIGNED = 0x10 };

// Passes the words as the System V ABI does, the first six in registers. It leaves the
// floating-point registers as it got them.
#define EIGHT_DOUBLES double, double, double, double, double, double, double, double
void call_with_stack_arguments(void *function, const uint64_t *words, uint64_t count,
                               EIGHT_DOUBLES);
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

static void call(void *function, const uint64_t *w, uint64_t count, const double *f) {
  typedef void (*registers_fn)(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t,
                               EIGHT_DOUBLES);
  if (count > INTEGER_REGISTERS)
    call_with_stack_arguments(function, w, count, f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7]);
  else
    ((registers_fn)function)(w[0], w[1], w[2], w[3], w[4], w[5], f[0], f[1], f[2], f[3], f[4], f[5],
                             f[6], f[7]);
}

// Extends a narrow integer by its sign, which callees rely on.
static uint64_t read_value(const char *from, int size) {
  uint64_t value = 0;
  switch (size) {
  case 1:
    return (uint64_t)(int8_t)*from;
  case 2:
    memcpy(&value, from, 2);
    return (uint64_t)(int16_t)value;
  case 4:
    memcpy(&value, from, 4);
    return value;
  default:
    memcpy(&value, from, 8);
    return value;
  }
}

// Sorts packed arguments into registers and stack words, and returns the number of words.
static uint64_t unpack(const struct launch *launch, uint64_t *words, double *floats) {
  const int8_t *signature = launch->kernel->signature;
  uint32_t bytes = launch->shape.argument_bytes, offset = 0, integers = 0, floating = 0,
           count = INTEGER_REGISTERS;
  if (!*signature) {
    for (; offset + 8 <= bytes; offset += 8)
      words[offset / 8] = read_value(launch->arguments + offset, 8);
    for (words[offset / 8] = 0; offset < bytes; offset++)
      ((char *)words)[offset] = launch->arguments[offset];
    return (bytes + 7) / 8;
  }
  for (; *signature; signature++) {
    int size = *signature < 0 ? -*signature : *signature & SIZE_BITS;
    offset = (offset + size - 1) & -size;
    uint64_t value = offset + size <= bytes ? read_value(launch->arguments + offset, size) : 0;
    offset += size;
    if (*signature > 0 && *signature & UNSIGNED)
      value &= UINT64_MAX >> (64 - 8 * size);
    if (*signature < 0 && floating < FLOAT_REGISTERS)
      memcpy(&floats[floating++], &value, sizeof value);
    else
      words[*signature > 0 && integers < INTEGER_REGISTERS ? integers++ : count++] = value;
  }
  return count;
}

// This is for OpenMP's kernels, and for plain ones whose image has no loops over their groups.
static void run_piece(void *argument) {
  const struct job *job = argument;
  const struct kernel *kernel = job->launch.kernel;
  const union shape *shape = &job->launch.shape;
  size_t parameters =
      *kernel->signature ? strlen((const char *)kernel->signature) : shape->argument_bytes / 8 + 1;
  uint64_t words[INTEGER_REGISTERS + parameters];
  double floats[FLOAT_REGISTERS] = {0};
  memset(words, 0, INTEGER_REGISTERS * sizeof *words);
  uint64_t count = unpack(&job->launch, words, floats);
  // A function that cannot ask for its position, as an OpenMP kernel, is called once.
  if (!kernel->position) {
    if (job->piece == 0)
      call(kernel->function, words, count, floats);
    return;
  }
  struct position *at = kernel->position();
  for (uint64_t left = begin_piece(job, at); left > 0; left--) {
    for (at->thread[2] = 0; at->thread[2] < shape->threads[2]; at->thread[2]++)
      for (at->thread[1] = 0; at->thread[1] < shape->threads[1]; at->thread[1]++)
        for (at->thread[0] = 0; at->thread[0] < shape->threads[0]; at->thread[0]++)
          call(kernel->function, words, count, floats);
    advance(at, 1);
  }
}

static void run_in_teams(void *argument) {
  const struct launch *launch = argument;
  uint64_t first = launch->shape.argument_bytes >= 8 ? read_value(launch->arguments, 8) : 0;
  launch->kernel->teams(run_piece, argument, launch->kernel->environment, (const void *)first);
}

static work_fn piece_runner(const struct kernel *kernel) {
  return kernel->groups ? run_groups : run_piece;
}

static void run_guarded(void *argument) {
  const struct kernel *kernel = ((const struct launch *)argument)->kernel;
  kernel->guard(piece_runner(kernel), argument);
}

static enum status run_job(struct job *job) {
  const struct kernel *kernel = job->launch.kernel;
  run(kernel->as_program,
      kernel->teams   ? run_in_teams
      : kernel->guard ? run_guarded
                      : piece_runner(kernel),
      job);
  if (job->scratch)
    keep_scratch(job->scratch);
  return job->status;
}

// Runs one piece of a grid; the low half of `piece` says which, and the high half of how many.
EXPORT enum status gantry_host_launch(const struct kernel *kernel, const char *arguments,
                                      uint64_t first, uint64_t second, uint64_t third,
                                      uint64_t piece) {
  return run_job(&(struct job){.launch = {kernel, arguments, {.words = {first, second, third}}},
                               .piece = (uint32_t)piece,
                               .pieces = piece >> 32});
}

// Stops at a launch that fails. Its index is in the high half of the result, over its status.
EXPORT uint64_t gantry_host_launch_each(const struct launch *launches, uint64_t count) {
  for (uint64_t index = 0; index < count; index++) {
    enum status status = run_job(&(struct job){.launch = launches[index], .pieces = 1});
    if (status != DONE)
      return index << 32 | status;
  }
  return DONE;
}

struct opening {
  const char *path;
  char *error;
  size_t error_size;
  void *handle;
};

// A thread may be cancelled in a kernel, but not while it holds the loader's lock.
static void open_library(void *argument) {
  struct opening *opening = argument;
  int cancel_state;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  opening->handle = dlopen(opening->path, RTLD_NOW | RTLD_LOCAL);
  if (!opening->handle)
    snprintf(opening->error, opening->error_size, "%s", dlerror());
  pthread_setcancelstate(cancel_state, NULL);
}

// Constructors are device code too, so they run as the program's.
EXPORT void *gantry_host_open(program_call_fn as_program, const char *path, char *error,
                              size_t error_size) {
  struct opening opening = {path, error, error_size, NULL};
  run(as_program, open_library, &opening);
  return opening.handle;
}

static void close_library(void *handle) {
  int cancel_state;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  dlclose(handle);
  pthread_setcancelstate(cancel_state, NULL);
}

EXPORT void gantry_host_close(program_call_fn as_program, void *handle) {
  run(as_program, close_library, handle);
}
