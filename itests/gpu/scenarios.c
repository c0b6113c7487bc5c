// What the tests of the GPU drivers watch a program do. The argument names the scenario.
#include "check.h"
#include <dlfcn.h>

#define CU(name, ...)                                                                              \
  ((int (*)(long, ...))dlsym(dlopen("libcuda.so.1", RTLD_NOW), #name))((long)__VA_ARGS__)

#if defined(__CUDA_ARCH__)
#define BUILT_FOR __CUDA_ARCH__
#else
#define BUILT_FOR 0
#endif

// Only the optimiser can make a loop of this.
static int count_down(int from) { return from ? 1 + count_down(from - 1) : 0; }

static void sum_up(void) {
  int sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) num_teams(2)
  for (int index = 0; index < 100; index++)
    sum += count_down(index % 3) + index - index % 3;
  WANT(sum, 4950);
}

static void map_bytes(size_t count) {
  char *bytes = calloc(count, 1);
  for (size_t index = 0; index < count; index += 4099)
    bytes[index] = (char)(index >> 12);
#pragma omp target map(bytes[0 : count])
  for (size_t index = 0; index < count; index += 4099)
    bytes[index]++;
  long wrong = 0;
  for (size_t index = 0; index < count; index++)
    wrong += bytes[index] != (index % 4099 ? 0 : (char)((index >> 12) + 1));
  WANT(wrong, 0);
  free(bytes);
}

// A routine that fails has said why.
static void *must(void *result) {
  if (!result)
    exit(1);
  return result;
}

static void peers(void) {
  long value = 42, *on[3];
  for (int device = 0; device < 3; device++)
    on[device] = must(omp_target_alloc(sizeof value, device));
  if (omp_target_memcpy(on[0], &value, sizeof value, 0, 0, 0, -1) ||
      omp_target_memcpy(on[1], on[0], sizeof value, 0, 0, 1, 0) ||
      omp_target_memcpy(on[2], on[1], sizeof value, 0, 0, 2, 1) ||
      omp_target_memcpy(&value, on[2], sizeof value, 0, 0, -1, 2))
    exit(1);
  WANT(value, 42);
}

static void beside_cuda(void) {
  void *theirs, *found;
  WANT(CU(cuInit, 0) || CU(cuDevicePrimaryCtxRetain, &theirs, 1) || CU(cuCtxSetCurrent, theirs), 0);
  sum_up();
  WANT(CU(cuCtxGetCurrent, &found) || found != theirs, 0);

  omp_interop_t object = omp_interop_none;
#pragma omp interop init(targetsync : object) device(1)
  WANT(omp_get_interop_int(object, omp_ipr_fr_id, NULL), omp_ifr_cuda);
  WANT(omp_get_interop_ptr(object, omp_ipr_device_context, NULL), theirs);
  char *bytes = omp_target_alloc(1, 1), byte = 0;
  WANT(CU(cuMemsetD8Async, bytes, 9, 1L, omp_get_interop_ptr(object, omp_ipr_targetsync, NULL)), 0);
#pragma omp interop destroy(object)
  omp_target_memcpy(&byte, bytes, 1, 0, 0, -1, 1);
  WANT(byte, 9);
}

static void beside_hsa(void) {
  omp_interop_t object = omp_interop_none;
#pragma omp interop init(targetsync : object)
  WANT(omp_get_interop_int(object, omp_ipr_fr_id, NULL), 7);
  int (*get_info)(void *, int, void *) =
      dlsym(dlopen("libhsa-runtime64.so.1", RTLD_NOW), "hsa_agent_get_info");
  char name[64];
  WANT(get_info(omp_get_interop_ptr(object, omp_ipr_device, NULL), 0, name), 0);
  WANT(strcmp(name, "gfx942"), 0);
  enum { RING_SIZE_WORD = 6 };
  WANT(((int *)omp_get_interop_ptr(object, omp_ipr_targetsync, NULL))[RING_SIZE_WORD], 512);
#pragma omp interop destroy(object)
}

static void mapping(void) {
  int value;
  uintptr_t on_device;
#pragma omp target map(value) map(from : on_device)
  on_device = (uintptr_t)&value;
  puts(on_device == (uintptr_t)&value ? "in place" : "copied");
}

int main(int argc, char **argv) {
  void *llvm_omp_target_alloc_shared(size_t, int), *llvm_omp_target_lock_mem(void *, size_t, int);
  if (SCENARIO("anywhere") || SCENARIO("everything"))
    sum_up();
  if (SCENARIO("chip")) {
    int chip;
#pragma omp target map(from : chip)
    chip = BUILT_FOR;
    printf("built for %d\n", chip);
  }
  for (int round = 0; SCENARIO("repeat") && round < 60; round++) {
#pragma omp target
    ;
  }
  if (SCENARIO("beside_cuda"))
    beside_cuda();
  if (SCENARIO("beside_hsa"))
    beside_hsa();
  if (SCENARIO("mapping"))
    mapping();
  if (SCENARIO("bulk") || SCENARIO("everything"))
    map_bytes(40 << 20);
  if (SCENARIO("peers") || SCENARIO("everything"))
    peers();
  if (SCENARIO("everything")) {
    must(omp_target_memset(must(llvm_omp_target_alloc_shared(100, 0)), 1, 100, 0));
    must(llvm_omp_target_lock_mem(&argc, sizeof argc, 0));
  }
  if (SCENARIO("fill_memory"))
    map_bytes(60 << 20), map_bytes(70 << 20), map_bytes(128 << 20);
  if (SCENARIO("limits")) {
    size_t stack, heap;
    sum_up();
    WANT(CU(cuCtxGetLimit, &stack, 0) || CU(cuCtxGetLimit, &heap, 2), 0);
    printf("stack %zu, heap %zu\n", stack, heap);
  }
  if (SCENARIO("stray")) {
    uintptr_t unmapped = (uintptr_t)&argc;
#pragma omp target
    *(int *)unmapped = 1;
  }
  if (SCENARIO("trap")) {
#pragma omp target
    __builtin_trap();
  }
  if (SCENARIO("stuck")) {
#pragma omp target parallel num_threads(64) thread_limit(64)
    {
#ifdef __NVPTX__
      if (omp_get_thread_num() < 32)
        __nvvm_barrier_sync(5);
#endif
#pragma omp barrier
    }
  }
  if (SCENARIO("touch_device_memory"))
    *(volatile char *)omp_target_alloc(1, 0) = 1;
  return verdict();
}
