// A program whose plugins a test changes while it runs. It obeys one word a line, and answers each.
#include "check.h"
#include <gantry/offload.h>
#include <pthread.h>

static long counts[64], rounds;
long device_rounds;
#pragma omp declare target enter(device_rounds)
static _Atomic int stopping;

static void *loop(void *unused) {
#pragma omp target data map(counts)
  for (; !stopping; rounds++) {
#pragma omp target
    counts[device_rounds++ % 64] += !omp_is_initial_device();
  }
  return unused;
}

static bool count_device(ol_device_handle_t device, void *count) {
  return device && ++*(int *)count;
}

int main(void) {
  pthread_t thread;
  olInit();
  for (char word[32]; scanf("%31s", word) == 1; fflush(stdout)) {
    long answer = 0;
    if (strcmp(word, "devices") == 0) {
      olIterateDevices(count_device, &answer);
    } else if (strcmp(word, "openmp") == 0) {
      answer = omp_get_num_devices() * 10 + offload(1);
    } else if (strcmp(word, "start") == 0) {
      pthread_create(&thread, NULL, loop, NULL);
    } else if (strcmp(word, "stop") == 0) {
      stopping = 1;
      pthread_join(thread, NULL);
      answer = rounds > 0;
      for (int index = 0; index < 64; index++)
        answer &= counts[index] == (rounds + 63 - index) / 64;
    }
    printf("%ld\n", answer);
  }
}
