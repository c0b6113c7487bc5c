// Regions run from a tiny thread, from a coroutine, and from deep in a large stack.
#include "check.h"
#include <pthread.h>
#include <ucontext.h>

static __thread char large_thread_local[2 << 20];
static int from_coroutine;

static void *shallow(void *unused) { return (void *)(long)(offload(100) && !unused); }

static void *deep(void *unused) {
  volatile char frame[60 << 20];
  frame[0] = large_thread_local[(long)unused]++;
  return (void *)(long)(offload(100) + frame[0]);
}

static void coroutine(void) { from_coroutine = churn(); }

static long on_thread(void *(*work)(void *), size_t stack_bytes) {
  pthread_attr_t attributes;
  pthread_t thread;
  void *result = NULL;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes + sizeof large_thread_local);
  WANT(pthread_create(&thread, &attributes, work, NULL), 0);
  pthread_join(thread, &result);
  return (long)result;
}

int main(void) {
  omp_get_max_threads();
  WANT(on_thread(shallow, 48 << 10), 1);
  WANT(on_thread(deep, 64 << 20), 1);
  ucontext_t outer, inner;
  getcontext(&inner);
  inner.uc_stack = (stack_t){.ss_sp = malloc(1 << 16), .ss_size = 1 << 16};
  inner.uc_link = &outer;
  makecontext(&inner, coroutine, 0);
  swapcontext(&outer, &inner);
  WANT(from_coroutine, 1);
  return verdict();
}
