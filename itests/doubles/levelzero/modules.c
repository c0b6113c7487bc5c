// Modules, kernels and launches.
#include "double.h"
#include "inside.h"
#include <stdio.h>

enum { SPIRV_MAGIC = 0x07230203, HEADER_WORDS = 5, ENTRY_POINT = 15, MAX_PARAMETERS = 64 };
enum { GROUP_POINTER = -1, POINTER = -2, MAX_SUBGROUPS = 16 };

struct _ze_module_handle_t {
  struct handle handle;
  struct twin *twin;
  char *entry_points; // Each between spaces.
  bool keeps_globals;
};

struct _ze_module_build_log_handle_t {
  struct handle handle;
  const char *text;
};

struct _ze_kernel_handle_t {
  struct handle handle;
  ze_module_handle_t module;
  const struct kernel *code;
  const int *sizes; // As to-nvvm.awk describes.
  uint32_t count, threads[3], dynamic_shared_bytes;
  uint64_t is_set, arguments[MAX_PARAMETERS];
  ze_kernel_indirect_access_flags_t reaches;
};

// Returns the kernels' names after a prefix, without the driver's own unless `all`.
static char *list_entry_points(const ze_module_desc_t *description, const char *prefix, bool all) {
  const uint32_t *words = (const uint32_t *)description->pInputModule;
  char *text = strcpy(zeroed(strlen(prefix) + description->inputSize), prefix);
  size_t count = description->inputSize / sizeof *words;
  for (size_t at = HEADER_WORDS; at < count && words[at] >> 16; at += words[at] >> 16) {
    const char *name = (const char *)&words[at + 3];
    if ((words[at] & 0xFFFF) == ENTRY_POINT && (all || strstr(name, "__gantry_") != name))
      strcat(strcat(text, " "), name);
  }
  return all ? strcat(text, " ") : text;
}

ze_result_t zeModuleCreate(ze_context_handle_t context, ze_device_handle_t device,
                           const ze_module_desc_t *description, ze_module_handle_t *module,
                           ze_module_build_log_handle_t *log) {
  ENTER;
  (void)device;
  REQUIRE_LIVE(context, CONTEXT);
  REQUIRE_TYPE(description, MODULE_DESC);
  REQUIRE(description->format == ZE_MODULE_FORMAT_IL_SPIRV, INVALID_NATIVE_BINARY);
  REQUIRE(*(const uint32_t *)description->pInputModule == SPIRV_MAGIC, MODULE_BUILD_FAILURE);
  char *key = list_entry_points(description, ".version", false);
  unlock_library(); // The dynamic loader has a lock of its own.
  struct twin *twin = twin_load(key, context);
  lock_library();
  free(key);
  if (log) {
    *log = make_handle(context, LOG, sizeof **log);
    (*log)->text = twin ? "" : "error: the module has no twin\n";
  }
  if (!twin)
    return ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
  *module = make_handle(context, MODULE, sizeof **module);
  (*module)->twin = twin;
  (*module)->entry_points = list_entry_points(description, "", true);
  (*module)->keeps_globals = strstr(description->pBuildFlags ?: "", "-ze-take-global-address");
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeModuleDestroy(ze_module_handle_t module) {
  ENTER;
  DESTROY(module, MODULE);
  twin_unload(module->twin);
  free(module->entry_points);
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeModuleBuildLogGetString(ze_module_build_log_handle_t log, size_t *bytes, char *text) {
  ENTER;
  REQUIRE_LIVE(log, LOG);
  *bytes = snprintf(text, text ? *bytes : 0, "%s", log->text) + 1;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeModuleBuildLogDestroy(ze_module_build_log_handle_t log) {
  ENTER;
  DESTROY(log, LOG);
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeModuleGetGlobalPointer(ze_module_handle_t module, const char *name, size_t *bytes,
                                     void **address) {
  ENTER;
  REQUIRE_LIVE(module, MODULE);
  REQUIRE(module->keeps_globals, INVALID_GLOBAL_NAME);
  *address = twin_global(module->twin, name, bytes);
  return *address ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_INVALID_GLOBAL_NAME;
}

ze_result_t zeKernelCreate(ze_module_handle_t module, const ze_kernel_desc_t *description,
                           ze_kernel_handle_t *result) {
  ENTER;
  REQUIRE_LIVE(module, MODULE);
  REQUIRE_TYPE(description, KERNEL_DESC);
  char symbol[4096];
  snprintf(symbol, sizeof symbol, " %s ", description->pKernelName);
  if (!strstr(module->entry_points, symbol))
    return ZE_RESULT_ERROR_INVALID_KERNEL_NAME;
  snprintf(symbol, sizeof symbol, "sizes.%s", description->pKernelName);
  size_t bytes;
  const int *sizes = twin_global(module->twin, symbol, &bytes);
  REQUIRE(sizes && bytes <= MAX_PARAMETERS * sizeof *sizes, UNSUPPORTED_FEATURE);
  ze_kernel_handle_t kernel = *result = make_handle(module->handle.context, KERNEL, sizeof *kernel);
  kernel->module = module;
  kernel->code = twin_kernel(module->twin, description->pKernelName);
  kernel->sizes = sizes;
  kernel->count = bytes / sizeof *sizes - 1;
  module->handle.users++;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelDestroy(ze_kernel_handle_t kernel) {
  ENTER;
  DESTROY(kernel, KERNEL);
  kernel->module->handle.users--;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelGetProperties(ze_kernel_handle_t kernel, ze_kernel_properties_t *properties) {
  ENTER;
  REQUIRE_LIVE(kernel, KERNEL);
  REQUIRE_TYPE(properties, KERNEL_PROPERTIES);
  properties->numKernelArgs = kernel->count;
  properties->maxSubgroupSize = LANES;
  properties->maxNumSubgroups = MAX_SUBGROUPS;
  properties->localMemSize = kernel->module->twin->shared_bytes;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelSetIndirectAccess(ze_kernel_handle_t kernel,
                                      ze_kernel_indirect_access_flags_t flags) {
  ENTER;
  REQUIRE_LIVE(kernel, KERNEL);
  kernel->reaches = flags;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelSetGroupSize(ze_kernel_handle_t kernel, uint32_t x, uint32_t y, uint32_t z) {
  ENTER;
  REQUIRE_LIVE(kernel, KERNEL);
  if (!x || !y || !z || (double)x * y * z > LANES * MAX_SUBGROUPS)
    return ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION;
  memcpy(kernel->threads, (uint32_t[]){x, y, z}, sizeof kernel->threads);
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelSuggestGroupSize(ze_kernel_handle_t kernel, uint32_t all_x, uint32_t all_y,
                                     uint32_t all_z, uint32_t *x, uint32_t *y, uint32_t *z) {
  ENTER;
  REQUIRE_LIVE(kernel, KERNEL);
  REQUIRE(all_x && all_y && all_z, INVALID_GLOBAL_WIDTH_DIMENSION);
  for (*x = LANES * MAX_SUBGROUPS * 3 / 4; all_x % *x;)
    --*x;
  *y = *z = 1;
  return ZE_RESULT_SUCCESS;
}

static size_t slot_bytes(int size) { return size < 0 ? sizeof(void *) : (size_t)size; }

ze_result_t zeKernelSetArgumentValue(ze_kernel_handle_t kernel, uint32_t index, size_t bytes,
                                     const void *value) {
  ENTER;
  REQUIRE_LIVE(kernel, KERNEL);
  REQUIRE(index < kernel->count, INVALID_KERNEL_ARGUMENT_INDEX);
  size_t offset = 0;
  for (uint32_t at = 0; at <= index; at++) {
    size_t size = slot_bytes(kernel->sizes[at]);
    offset = __builtin_align_up(offset, size) + (at < index ? size : 0);
  }
  if (kernel->sizes[index] == GROUP_POINTER) {
    REQUIRE(!value && bytes > 0 && bytes <= MAX_SHARED_BYTES, INVALID_KERNEL_ARGUMENT_SIZE);
    kernel->dynamic_shared_bytes = bytes;
    value = &kernel->module->twin->dynamic_shared;
  } else if (kernel->sizes[index] == POINTER) {
    struct range range;
    REQUIRE(bytes == sizeof(void *), INVALID_KERNEL_ARGUMENT_SIZE);
    // Intel's driver also refuses an address that it does not know, even 0.
    REQUIRE(!value || memory_find(*(void *const *)value, 1, &range), INVALID_ARGUMENT);
    static const void *const null;
    value = value ?: &null;
  } else {
    REQUIRE(value && bytes == (size_t)kernel->sizes[index], INVALID_KERNEL_ARGUMENT_SIZE);
  }
  memcpy((char *)kernel->arguments + offset, value, slot_bytes(kernel->sizes[index]));
  kernel->is_set |= UINT64_C(1) << index;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListAppendLaunchKernel(ze_command_list_handle_t list,
                                            ze_kernel_handle_t kernel,
                                            const ze_group_count_t *groups,
                                            ze_event_handle_t signal, uint32_t wait_count,
                                            ze_event_handle_t *waits) {
  ENTER;
  REQUIRE_LIVE(kernel, KERNEL);
  REQUIRE(kernel->threads[0], INVALID_GROUP_SIZE_DIMENSION);
  REQUIRE(kernel->is_set == (UINT64_C(1) << kernel->count) - 1, INVALID_ARGUMENT);
  // The machine lets a kernel reach every allocation, which it has to have asked for.
  REQUIRE(kernel->reaches ==
              (ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST | ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE |
               ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED),
          UNSUPPORTED_FEATURE);
  size_t bytes = kernel->code->argument_bytes;
  struct launch launch = {.twin = kernel->module->twin,
                          .kernel = kernel->code,
                          .arguments = memcpy(zeroed(bytes), kernel->arguments, bytes),
                          .groups = {groups->groupCountX, groups->groupCountY, groups->groupCountZ},
                          .threads = {kernel->threads[0], kernel->threads[1], kernel->threads[2]},
                          .lanes = LANES,
                          .dynamic_shared_bytes = kernel->dynamic_shared_bytes};
  struct command command = {.kind = LAUNCH, .launch = launch, .kernel = &kernel->handle};
  return append(list, command, signal, wait_count, waits);
}
