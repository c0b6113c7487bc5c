// The tables through which the loader finds the functions.
#include "double.h"

#define TABLE(name, type, ...)                                                                     \
  ze_result_t zeGet##name##ProcAddrTable(ze_api_version_t version,                                 \
                                         ze_##type##_dditable_t *table) {                          \
    (void)version;                                                                                 \
    *table = (ze_##type##_dditable_t){__VA_ARGS__};                                                \
    return ZE_RESULT_SUCCESS;                                                                      \
  }

TABLE(Global, global, .pfnInit = zeInit)
TABLE(Driver, driver, .pfnGet = zeDriverGet)
TABLE(Device, device, .pfnGet = zeDeviceGet, .pfnGetProperties = zeDeviceGetProperties,
      .pfnGetComputeProperties = zeDeviceGetComputeProperties,
      .pfnGetMemoryProperties = zeDeviceGetMemoryProperties,
      .pfnGetCommandQueueGroupProperties = zeDeviceGetCommandQueueGroupProperties,
      .pfnGetGlobalTimestamps = zeDeviceGetGlobalTimestamps)
TABLE(Context, context, .pfnCreate = zeContextCreate, .pfnDestroy = zeContextDestroy)
TABLE(Mem, mem, .pfnAllocDevice = zeMemAllocDevice, .pfnAllocHost = zeMemAllocHost,
      .pfnAllocShared = zeMemAllocShared, .pfnFree = zeMemFree,
      .pfnGetAddressRange = zeMemGetAddressRange, .pfnGetAllocProperties = zeMemGetAllocProperties)
TABLE(EventPool, event_pool, .pfnCreate = zeEventPoolCreate, .pfnDestroy = zeEventPoolDestroy)
TABLE(Event, event, .pfnCreate = zeEventCreate, .pfnDestroy = zeEventDestroy,
      .pfnHostReset = zeEventHostReset, .pfnHostSynchronize = zeEventHostSynchronize)
TABLE(CommandList, command_list, .pfnCreateImmediate = zeCommandListCreateImmediate,
      .pfnDestroy = zeCommandListDestroy, .pfnAppendBarrier = zeCommandListAppendBarrier,
      .pfnAppendMemoryCopy = zeCommandListAppendMemoryCopy,
      .pfnAppendMemoryFill = zeCommandListAppendMemoryFill,
      .pfnAppendWriteGlobalTimestamp = zeCommandListAppendWriteGlobalTimestamp,
      .pfnAppendLaunchKernel = zeCommandListAppendLaunchKernel)
TABLE(Module, module, .pfnCreate = zeModuleCreate, .pfnDestroy = zeModuleDestroy,
      .pfnGetGlobalPointer = zeModuleGetGlobalPointer)
TABLE(ModuleBuildLog, module_build_log, .pfnGetString = zeModuleBuildLogGetString,
      .pfnDestroy = zeModuleBuildLogDestroy)
TABLE(Kernel, kernel, .pfnCreate = zeKernelCreate, .pfnDestroy = zeKernelDestroy,
      .pfnGetProperties = zeKernelGetProperties, .pfnSetIndirectAccess = zeKernelSetIndirectAccess,
      .pfnSetGroupSize = zeKernelSetGroupSize, .pfnSuggestGroupSize = zeKernelSuggestGroupSize,
      .pfnSetArgumentValue = zeKernelSetArgumentValue)
