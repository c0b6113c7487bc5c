// Modules and launches.
#include "double.h"
#include <elf.h>
#include <stdio.h>
#include <sys/param.h>

enum { DEFAULT_SHARED_LIMIT = 48 << 10, MAX_GRID_YZ = 65535, MAX_THREADS_Z = 64 };

struct CUmod_st {
  struct handle handle;
  struct twin *twin;
};

struct CUfunc_st {
  struct handle handle;
  CUmodule module;
  const struct kernel *kernel;
  unsigned shared_limit;
};

static bool suits_chip(const void *image) {
  int chip = setting("CUDA_DOUBLE_CHIP", 90);
  if (memcmp(image, ELFMAG, SELFMAG) != 0)
    return strstr(image, ".target sm_") &&
           atoi(strstr(image, ".target sm_") + strlen(".target sm_")) <= chip;
  Elf64_Ehdr header;
  memcpy(&header, image, sizeof header);
  int built_for =
      (header.e_ident[EI_ABIVERSION] >= 8 ? header.e_flags >> 8 : header.e_flags) & 0xFF;
  return built_for / 10 == chip / 10 && built_for <= chip;
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count,
                            CUjit_option *options, void **values) {
  ENTER;
  REQUIRE(image_bytes(image), INVALID_IMAGE);
  REQUIRE(suits_chip(image), NO_BINARY_FOR_GPU);
  if (setting("CUDA_DOUBLE_ALLOCATION_WAITS", 0))
    await_running_work();
  char *log = NULL;
  size_t room = 0;
  for (unsigned index = 0; index < count; index++) {
    log = options[index] == CU_JIT_ERROR_LOG_BUFFER ? values[index] : log;
    room = options[index] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES ? (size_t)values[index] : room;
  }
  CUcontext context = current;
  unlock_library(); // The dynamic loader has a lock of its own.
  struct twin *twin = twin_load(image, context);
  lock_library();
  if (!twin) {
    snprintf(log, room, "the image has no twin");
    return CUDA_ERROR_INVALID_PTX;
  }
  *module = make_handle(MODULE, sizeof **module);
  (*module)->twin = twin;
  return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module) {
  ENTER;
  REQUIRE_OWN(module, MODULE);
  finish_context();
  destroy_handle(&module->handle);
  twin_unload(module->twin);
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
  ENTER;
  REQUIRE_OWN(module, MODULE);
  const struct kernel *kernel = twin_kernel(module->twin, name);
  if (!kernel)
    return CUDA_ERROR_NOT_FOUND;
  *function = make_handle(FUNCTION, sizeof **function);
  **function = (struct CUfunc_st){(*function)->handle, module, kernel, DEFAULT_SHARED_LIMIT};
  return CUDA_SUCCESS;
}

CUresult cuModuleGetGlobal(CUdeviceptr *address, size_t *bytes, CUmodule module, const char *name) {
  ENTER;
  REQUIRE_OWN(module, MODULE);
  *address = (CUdeviceptr)twin_global(module->twin, name, bytes);
  return *address ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

#define REQUIRE_FUNCTION(function)                                                                 \
  REQUIRE_OWN(function, FUNCTION);                                                                 \
  REQUIRE_OWN(function->module, MODULE)

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function) {
  ENTER;
  REQUIRE_FUNCTION(function);
  REQUIRE(attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ||
              attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
          NOT_SUPPORTED);
  *value = attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? function->kernel->max_threads
                                                                : function->shared_limit;
  return CUDA_SUCCESS;
}

// It describes all parameters as one.
CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t *offset, size_t *bytes) {
  ENTER;
  REQUIRE_FUNCTION(function);
  *offset = 0;
  *bytes = function->kernel->argument_bytes;
  return index == 0 && *bytes ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  ENTER;
  REQUIRE_FUNCTION(function);
  REQUIRE(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES &&
              value <= MAX_DYNAMIC_SHARED,
          INVALID_VALUE);
  function->shared_limit = value;
  return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxPotentialBlockSize(int *groups, int *threads, CUfunction function,
                                          CUoccupancyB2DSize sizer, size_t shared_bytes,
                                          int limit) {
  ENTER;
  REQUIRE_FUNCTION(function);
  REQUIRE(!sizer && limit >= 0, NOT_SUPPORTED);
  *groups = 8;
  *threads = shared_bytes > function->shared_limit ? 0 : function->kernel->max_threads * 3 / 4;
  return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *groups, CUfunction function, int threads,
                                                     size_t shared_bytes) {
  enum { WARP = 32, MAX_WARPS = 64, MAX_GROUPS = 32 };
  ENTER;
  REQUIRE_FUNCTION(function);
  REQUIRE(threads > 0, INVALID_VALUE);
  int by_warps = MAX_WARPS / ((threads + WARP - 1) / WARP);
  int by_memory =
      shared_bytes > function->shared_limit ? 0 : MAX_DYNAMIC_SHARED / (shared_bytes ?: 1);
  *groups = MIN(MAX_GROUPS, MIN(by_warps, by_memory));
  return CUDA_SUCCESS;
}

static CUresult launch(const CUlaunchConfig *shape, CUfunction function, void **parameters,
                       void **extra) {
  REQUIRE_FUNCTION(function);
  REQUIRE(!parameters && shape->numAttrs == 0, NOT_SUPPORTED);
  const void *arguments = NULL;
  size_t bytes = 0;
  for (; extra && extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
    arguments = extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER ? extra[1] : arguments;
    bytes = extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE ? *(size_t *)extra[1] : bytes;
  }
  const struct kernel *kernel = function->kernel;
  uint64_t threads = (uint64_t)shape->blockDimX * shape->blockDimY * shape->blockDimZ;
  REQUIRE(bytes == kernel->argument_bytes, INVALID_VALUE);
  REQUIRE(threads > 0 && threads <= kernel->max_threads && shape->blockDimZ <= MAX_THREADS_Z,
          INVALID_VALUE);
  REQUIRE(shape->gridDimX && shape->gridDimY && shape->gridDimZ, INVALID_VALUE);
  REQUIRE(shape->gridDimX <= INT32_MAX && shape->gridDimY <= MAX_GRID_YZ &&
              shape->gridDimZ <= MAX_GRID_YZ,
          INVALID_VALUE);
  REQUIRE(shape->sharedMemBytes <= function->shared_limit, INVALID_VALUE);
  trace("launch %s: %u groups of %u threads, %u shared bytes", kernel->name, shape->gridDimX,
        shape->blockDimX, shape->sharedMemBytes);
  struct work work = {LAUNCH, .owned = zeroed(bytes), .owned_bytes = bytes,
                      .launch = {function->module->twin,
                                 kernel,
                                 NULL,
                                 {shape->gridDimX, shape->gridDimY, shape->gridDimZ},
                                 {shape->blockDimX, shape->blockDimY, shape->blockDimZ},
                                 32,
                                 shape->sharedMemBytes,
                                 setting("GPU_DOUBLE_HOST_ACCESS", 0),
                                 NULL}};
  if (bytes)
    memcpy(work.owned, arguments, bytes);
  return submit(shape->hStream, work);
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *shape, CUfunction function, void **parameters,
                          void **extra) {
  ENTER;
  return launch(shape, function, parameters, extra);
}

CUresult cuLaunchKernel(CUfunction function, unsigned groups_x, unsigned groups_y,
                        unsigned groups_z, unsigned threads_x, unsigned threads_y,
                        unsigned threads_z, unsigned shared_bytes, CUstream stream,
                        void **parameters, void **extra) {
  ENTER;
  CUlaunchConfig shape = {groups_x,  groups_y,     groups_z, threads_x, threads_y,
                          threads_z, shared_bytes, stream,   NULL,      0};
  return launch(&shape, function, parameters, extra);
}
