// A host kernel that is left midway gives up its mappings, or the program ends with one message.
// RUN: jump
// RUN: cancel
// RUN: thread_exit
// RUN: yield
// RUN: interleave => 1 gantry: error: a host kernel was left by longjmp or by a coroutine's .*
// RUN: jump_for_ever => 1 gantry: error: this thread has left too many host kernels .*
// LOCAL: its kernels use its own memory.
#include "check.h"
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <ucontext.h>

static int value = 1;
static jmp_buf landing;
static sem_t in_kernel;
static ucontext_t scheduler, coroutines[2];

// The kernel changes its copy, and then calls a function of the host's.
static void run_kernel(void (*action)(long), long argument) {
  long address = (long)action;
#pragma omp target map(value) firstprivate(address, argument)
  {
    value += 10;
    ((void (*)(long))address)(argument);
  }
}

static void go_on(long unused) { (void)unused; }

static void jump(long unused) { longjmp(landing, 1 + unused); }

static void block(long exits) {
  if (exits)
    pthread_exit(PTHREAD_CANCELED);
  sem_post(&in_kernel);
  for (;;)
    pause();
}

static void yield(long number) { swapcontext(&coroutines[number], &scheduler); }

static void *run_and_block(void *exits) { return run_kernel(block, (long)exits), NULL; }

static void run_and_yield(int number) { run_kernel(yield, number); }

static void start_coroutine(int number) {
  getcontext(&coroutines[number]);
  coroutines[number].uc_stack = (stack_t){.ss_sp = malloc(1 << 18), .ss_size = 1 << 18};
  coroutines[number].uc_link = &scheduler;
  makecontext(&coroutines[number], (void (*)(void))run_and_yield, 1, number);
  swapcontext(&scheduler, &coroutines[number]);
}

int main(int argc, char **argv) {
  alarm(120);
  if (SCENARIO("jump") || SCENARIO("jump_for_ever")) {
    for (volatile int round = 0; round < 100 || SCENARIO("jump_for_ever"); round++)
      if (!setjmp(landing))
        run_kernel(jump, 0);
  } else if (SCENARIO("cancel") || SCENARIO("thread_exit")) {
    pthread_t thread;
    void *result;
    sem_init(&in_kernel, 0, 0);
    pthread_create(&thread, NULL, run_and_block, (void *)(long)SCENARIO("thread_exit"));
    if (SCENARIO("cancel") && sem_wait(&in_kernel) == 0)
      pthread_cancel(thread);
    pthread_join(thread, &result);
    WANT(result, PTHREAD_CANCELED);
  } else {
    start_coroutine(0);
    WANT(offload(1), 1);
    if (SCENARIO("interleave"))
      start_coroutine(1);
    swapcontext(&scheduler, &coroutines[0]);
    WANT(value, 11);
    value = 1;
  }
  WANT(omp_target_is_present(&value, 0), 0);
  run_kernel(go_on, 0);
  WANT(value, 11);
  return verdict_of(churn());
}
