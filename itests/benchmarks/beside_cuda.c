// beside_cuda IMAGE [check]: times OpenMP on the first GPU, and the same work through CUDA's driver
// API with the kernels of cuda_kernels.c. The two take turns, and each figure is the best of its
// rounds. With `check` it does little, and only compares results.
#include <cuda.h>
#include <dlfcn.h>
#include <omp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define TEXT(name) #name
#define CU(name, ...)                                                                              \
  do {                                                                                             \
    static typeof(&name) function;                                                                 \
    function = function ?: (typeof(&name))dlsym(library, TEXT(name));                              \
    CUresult status = function(__VA_ARGS__);                                                       \
    if (status)                                                                                    \
      fprintf(stderr, "%s gave %d\n", #name, status), exit(1);                                     \
  } while (0)

enum { ROUNDS = 7, THREADS = 256 };

static void *library;
static CUstream stream;
static CUfunction kernels[3];
static int count, sum_groups;
static double *host, *a, *b, *c, *device_total, total;

static void launch(int kernel, int groups, int threads, void *arguments, size_t bytes) {
  void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, arguments, CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes,
                   CU_LAUNCH_PARAM_END};
  CU(cuLaunchKernel, kernels[kernel], groups, 1, 1, threads, 1, 1, 0, stream, NULL,
     bytes ? extra : NULL);
}

static void cuda_launch(void) {
  launch(0, 1, 1, NULL, 0);
  CU(cuStreamSynchronize, stream);
}

static void openmp_launch(void) {
#pragma omp target
  ;
}

static void cuda_triad(void) {
  launch(1, (count + THREADS - 1) / THREADS, THREADS, (long[]){(long)a, (long)b, (long)c, count},
         28);
  CU(cuStreamSynchronize, stream);
}

static void openmp_triad(void) {
#pragma omp target teams distribute parallel for is_device_ptr(a, b, c)
  for (int index = 0; index < count; index++)
    a[index] = b[index] + 3 * c[index];
}

static void cuda_sum(void) {
  CU(cuMemsetD8Async, (CUdeviceptr)device_total, 0, sizeof total, stream);
  launch(2, sum_groups, THREADS, (long[]){(long)a, (long)device_total, count}, 20);
  CU(cuMemcpyDtoHAsync, &total, (CUdeviceptr)device_total, sizeof total, stream);
  CU(cuStreamSynchronize, stream);
}

static void openmp_sum(void) {
  double sum = 0;
#pragma omp target teams distribute parallel for is_device_ptr(a) reduction(+ : sum)
  for (int index = 0; index < count; index++)
    sum += a[index];
  total = sum;
}

static size_t copy_bytes;

static void cuda_to_device(void) {
  CU(cuMemcpyHtoDAsync, (CUdeviceptr)b, host, copy_bytes, stream);
  CU(cuStreamSynchronize, stream);
}

static void cuda_to_host(void) { CU(cuMemcpyDtoH, host, (CUdeviceptr)b, copy_bytes); }
static void openmp_to_device(void) {
  omp_target_memcpy(b, host, copy_bytes, 0, 0, 0, omp_get_initial_device());
}
static void openmp_to_host(void) {
  omp_target_memcpy(host, b, copy_bytes, 0, 0, omp_get_initial_device(), 0);
}

static bool only_checks;

static void time_round(void (*work)(void), int repeats, double *best) {
  double start = omp_get_wtime();
  for (int repeat = 0; repeat < repeats; repeat++)
    work();
  double each = (omp_get_wtime() - start) / repeats;
  *best = each < *best ? each : *best;
}

static void compare(const char *name, void (*cuda)(void), void (*openmp)(void), int repeats,
                    double bytes, double goal) {
  double theirs = 1e9, ours = 1e9;
  for (int round = 0; round < (only_checks ? 1 : ROUNDS); round++) {
    time_round(cuda, only_checks ? 1 : repeats, &theirs);
    time_round(openmp, only_checks ? 1 : repeats, &ours);
  }
  if (!only_checks)
    printf("%-22s CUDA %10.2f us  OpenMP %10.2f us  %7.1f GB/s  time ratio %.2f, goal %.2f: %s\n",
           name, theirs * 1e6, ours * 1e6, bytes / ours / 1e9, ours / theirs, goal,
           ours / theirs <= goal ? "reached" : "missed");
}

static bool gives_total(void (*triad)(void), void (*sum)(void)) {
  omp_target_memset(a, 0, count * sizeof *a, 0);
  triad();
  sum();
  return total == 4.0 * count;
}

static void load_kernels(const char *path) {
  static char image[1 << 20];
  FILE *file = fopen(path, "rb");
  if (!file || !fread(image, 1, sizeof image, file))
    perror(path), exit(1);
  fclose(file);
  CUcontext context;
  CUmodule module;
  CU(cuDevicePrimaryCtxRetain, &context, 0);
  CU(cuCtxSetCurrent, context);
  CU(cuModuleLoadDataEx, &module, image, 0, NULL, NULL);
  CU(cuModuleGetFunction, &kernels[0], module, "nothing");
  CU(cuModuleGetFunction, &kernels[1], module, "triad");
  CU(cuModuleGetFunction, &kernels[2], module, "sum");
  CU(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
  CU(cuDeviceGetAttribute, &sum_groups, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 0);
  sum_groups *= 8;
}

int main(int argc, char **argv) {
  only_checks = argc > 2;
  count = only_checks ? 1 << 17 : 1 << 27;
  size_t bytes = count * sizeof *host;
  host = malloc(bytes);
  a = omp_target_alloc(bytes, 0), b = omp_target_alloc(bytes, 0), c = omp_target_alloc(bytes, 0);
  device_total = omp_target_alloc(sizeof total, 0);
  if (argc < 2 || !host || !a || !b || !c || !(library = dlopen("libcuda.so.1", RTLD_NOW)))
    return fputs("this needs an image, a GPU and 4 GB of memory\n", stderr), 1;
  load_kernels(argv[1]);
  for (int index = 0; index < count; index++)
    host[index] = 1;
  omp_target_memcpy(b, host, bytes, 0, 0, 0, omp_get_initial_device());
  omp_target_memcpy(c, b, bytes, 0, 0, 0, 0);

  compare("launch and wait", cuda_launch, openmp_launch, 30000, 0, 1.15);
  compare("triad", cuda_triad, openmp_triad, 50, 3.0 * bytes, 1 / 0.95);
  compare("sum", cuda_sum, openmp_sum, 200, bytes, 1 / 0.95);
  for (copy_bytes = 1 << 20; copy_bytes <= bytes; copy_bytes *= 32) {
    char name[40];
    snprintf(name, sizeof name, "%zu MiB to the device", copy_bytes >> 20);
    compare(name, cuda_to_device, openmp_to_device, bytes / copy_bytes, copy_bytes, 1);
    snprintf(name, sizeof name, "%zu MiB to the host", copy_bytes >> 20);
    compare(name, cuda_to_host, openmp_to_host, bytes / copy_bytes, copy_bytes, 1);
  }
  if (!gives_total(cuda_triad, cuda_sum) || !gives_total(openmp_triad, openmp_sum))
    return fprintf(stderr, "the sum is %f\n", total), 1;
}
