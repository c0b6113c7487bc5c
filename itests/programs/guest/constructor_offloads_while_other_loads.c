// A constructor offloads, and so holds the dynamic loader's lock, while another thread needs that
// to load an image or to start the runtime. A second thread that opens the library waits for it.
// RUN: image
// RUN: start
// RUN: during_start
// RUN: opened_twice
// LIB: -DAS_LIBRARY
// FLAGS: -rdynamic
// LOCAL: it concerns this process's loader.
#include "check.h"
#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>

static int offload_to_second_device(void) {
  int on_device = 0;
#pragma omp target device(1) map(on_device)
  on_device = !omp_is_initial_device();
  return on_device;
}

#ifdef AS_LIBRARY
extern sem_t in_constructor;
int constructed;

__attribute__((constructor)) static void construct(void) {
  sem_post(&in_constructor);
  usleep(200000); // For the other thread to get as far as it can.
  constructed = offload_to_second_device();
}
#else
sem_t in_constructor;
static char path[4096];

static void *open_library(void *unused) {
  WANT(*(int *)dlsym(dlopen(path, RTLD_NOW), "constructed"), 1);
  return unused;
}

int main(int argc, char **argv) {
  snprintf(path, sizeof path, "%s.so", argv[0]);
  sem_init(&in_constructor, 0, 0);
  alarm(120);
  if (SCENARIO("image"))
    offload(1);
  pthread_t thread;
  if (SCENARIO("during_start")) {
#pragma omp parallel sections num_threads(2)
    {
      WANT(offload_to_second_device(), 1);
#pragma omp section
      {
        while (!dlsym(RTLD_DEFAULT, "JNI_CreateJavaVM"))
          usleep(1000);
        open_library(NULL);
      }
    }
    return verdict();
  }
  pthread_create(&thread, NULL, open_library, NULL);
  sem_wait(&in_constructor);
  if (SCENARIO("opened_twice"))
    open_library(NULL);
  WANT(offload_to_second_device(), 1);
  pthread_join(thread, NULL);
  return verdict();
}
#endif
