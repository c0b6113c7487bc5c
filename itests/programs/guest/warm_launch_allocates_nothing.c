// Asks the JVM how many bytes its threads have allocated, before and after many warm constructs.
// LOCAL: a copy in chunks allocates.
#include "check.h"
#include <dlfcn.h>
#include <jni.h>
#include <pthread.h>

enum { ROUNDS = 50000 };

typedef struct {
  int length;
  double *values;
} Row;
#pragma omp declare mapper(Row row) map(row, row.values[0 : row.length])

static pthread_barrier_t turn;
static long allocated[2];

static void *measure(void *unused) {
  JavaVM *vm;
  JNIEnv *java;
  ((typeof(&JNI_GetCreatedJavaVMs))dlsym(RTLD_DEFAULT, "JNI_GetCreatedJavaVMs"))(&vm, 1, NULL);
  (*vm)->AttachCurrentThreadAsDaemon(vm, (void **)&java, NULL);
  jclass factory = (*java)->FindClass(java, "java/lang/management/ManagementFactory");
  jobject threads = (*java)->CallStaticObjectMethod(
      java, factory,
      (*java)->GetStaticMethodID(java, factory, "getThreadMXBean",
                                 "()Ljava/lang/management/ThreadMXBean;"));
  jmethodID total =
      (*java)->GetMethodID(java, (*java)->FindClass(java, "com/sun/management/ThreadMXBean"),
                           "getTotalThreadAllocatedBytes", "()J");
  for (int reading = 0; reading < 2; reading++) {
    pthread_barrier_wait(&turn);
    allocated[reading] = (*java)->CallLongMethod(java, threads, total);
    pthread_barrier_wait(&turn);
  }
  return unused;
}

static void constructs(void) {
  static double fresh[64], kept[64], values[4][8], large[8192];
  Row rows[4] = {{8, values[0]}, {8, values[1]}, {8, values[2]}, {8, values[3]}};
  double private_copy[4] = {1};
  for (int round = 0; round < ROUNDS; round++) {
#pragma omp target data map(to : kept)
    {
#pragma omp target map(fresh, rows, large) firstprivate(private_copy)
      fresh[0] += kept[0] + private_copy[0] + rows[1].values[0] + large[0];
#pragma omp target update from(kept[0 : 8 : 2])
    }
  }
}

static void take_reading(void) {
  pthread_barrier_wait(&turn);
  pthread_barrier_wait(&turn);
}

int main(void) {
  pthread_t thread;
  pthread_barrier_init(&turn, NULL, 2);
  WANT(offload(1), 1);
  pthread_create(&thread, NULL, measure, NULL);
  constructs();
  take_reading();
  constructs();
  take_reading();
  // The smallest object is 8 bytes; the JVM's compilers allocate a few for themselves.
  printf("%ld bytes in %d rounds\n", allocated[1] - allocated[0], ROUNDS);
  return verdict_of(allocated[0] > 0 && allocated[1] - allocated[0] < ROUNDS / 4);
}
