package dev.gantry.driver.levelzero;

/**
 * What the driver assumes of ze_api.h, under the names there, so that a test can compare. A
 * structure's field is {@code TYPE__field}, and its size {@code TYPE__}.
 */
@SuppressWarnings("ConstantField")
final class ZeAbi {
  static final int ZE_RESULT_SUCCESS = 0;
  static final int ZE_RESULT_NOT_READY = 1;

  static final int ZE_RESULT_ERROR_DEVICE_LOST = 0x70000001;
  static final int ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY = 0x70000002;
  static final int ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY = 0x70000003;
  static final int ZE_RESULT_ERROR_MODULE_BUILD_FAILURE = 0x70000004;
  static final int ZE_RESULT_ERROR_MODULE_LINK_FAILURE = 0x70000005;
  static final int ZE_RESULT_ERROR_DEVICE_REQUIRES_RESET = 0x70000006;
  static final int ZE_RESULT_ERROR_INSUFFICIENT_PERMISSIONS = 0x70010000;
  static final int ZE_RESULT_ERROR_DEPENDENCY_UNAVAILABLE = 0x70020000;
  static final int ZE_RESULT_ERROR_UNINITIALIZED = 0x78000001;
  static final int ZE_RESULT_ERROR_UNSUPPORTED_VERSION = 0x78000002;
  static final int ZE_RESULT_ERROR_UNSUPPORTED_FEATURE = 0x78000003;
  static final int ZE_RESULT_ERROR_INVALID_ARGUMENT = 0x78000004;
  static final int ZE_RESULT_ERROR_INVALID_NULL_HANDLE = 0x78000005;
  static final int ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE = 0x78000006;
  static final int ZE_RESULT_ERROR_INVALID_NULL_POINTER = 0x78000007;
  static final int ZE_RESULT_ERROR_INVALID_SIZE = 0x78000008;
  static final int ZE_RESULT_ERROR_UNSUPPORTED_SIZE = 0x78000009;
  static final int ZE_RESULT_ERROR_INVALID_ENUMERATION = 0x7800000C;
  static final int ZE_RESULT_ERROR_INVALID_NATIVE_BINARY = 0x7800000F;
  static final int ZE_RESULT_ERROR_INVALID_GLOBAL_NAME = 0x78000010;
  static final int ZE_RESULT_ERROR_INVALID_KERNEL_NAME = 0x78000011;
  static final int ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION = 0x78000013;
  static final int ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX = 0x78000015;
  static final int ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE = 0x78000016;
  static final int ZE_RESULT_ERROR_INVALID_MODULE_UNLINKED = 0x78000018;
  static final int ZE_RESULT_ERROR_UNKNOWN = 0x7FFFFFFE;

  static final int ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2 = 0x20006;
  static final int ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES = 0x4;
  static final int ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES = 0x7;
  static final int ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES = 0x6;
  static final int ZE_STRUCTURE_TYPE_CONTEXT_DESC = 0xD;
  static final int ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC = 0xE;
  static final int ZE_STRUCTURE_TYPE_EVENT_POOL_DESC = 0x10;
  static final int ZE_STRUCTURE_TYPE_EVENT_DESC = 0x11;
  static final int ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC = 0x15;
  static final int ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC = 0x16;
  static final int ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC = 0x20001;
  static final int ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES = 0x17;
  static final int ZE_STRUCTURE_TYPE_MODULE_DESC = 0x1B;
  static final int ZE_STRUCTURE_TYPE_KERNEL_DESC = 0x1D;
  static final int ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES = 0x1E;

  static final int ZE_INIT_FLAG_GPU_ONLY = 1;
  static final int ZE_DEVICE_TYPE_GPU = 1;
  static final int ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE = 1;
  static final int ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY = 2;
  static final int ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS = 2;
  static final int ZE_EVENT_POOL_FLAG_HOST_VISIBLE = 1;
  static final int ZE_EVENT_SCOPE_FLAG_HOST = 4;
  static final int ZE_MEMORY_TYPE_UNKNOWN = 0;
  static final int ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE = 1;
  static final int ZE_MODULE_FORMAT_IL_SPIRV = 0;
  static final int ZE_MODULE_FORMAT_NATIVE = 1;
  static final int ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST = 1;
  static final int ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE = 2;
  static final int ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED = 4;

  static final int ze_base_desc_t__stype = 0;
  static final int ze_base_desc_t__pNext = 8;
  static final int ze_device_properties_t__ = 368;
  static final int ze_device_properties_t__type = 16;
  static final int ze_device_properties_t__vendorId = 20;
  static final int ze_device_properties_t__coreClockRate = 36;
  static final int ze_device_properties_t__maxMemAllocSize = 40;
  static final int ze_device_properties_t__numThreadsPerEU = 56;
  static final int ze_device_properties_t__numEUsPerSubslice = 64;
  static final int ze_device_properties_t__numSubslicesPerSlice = 68;
  static final int ze_device_properties_t__numSlices = 72;
  static final int ze_device_properties_t__timerResolution = 80;
  static final int ze_device_properties_t__timestampValidBits = 88;
  static final int ze_device_properties_t__uuid = 96;
  static final int ze_device_properties_t__name = 112;
  static final int ze_device_compute_properties_t__ = 88;
  static final int ze_device_compute_properties_t__maxTotalGroupSize = 16;
  static final int ze_device_compute_properties_t__maxGroupCountX = 32;
  static final int ze_device_compute_properties_t__maxSharedLocalMemory = 44;
  static final int ze_device_compute_properties_t__numSubGroupSizes = 48;
  static final int ze_device_compute_properties_t__subGroupSizes = 52;
  static final int ze_device_memory_properties_t__ = 296;
  static final int ze_device_memory_properties_t__maxClockRate = 20;
  static final int ze_device_memory_properties_t__totalSize = 32;
  static final int ze_command_queue_group_properties_t__ = 40;
  static final int ze_command_queue_group_properties_t__flags = 16;
  static final int ze_command_queue_group_properties_t__numQueues = 32;
  static final int ze_command_queue_desc_t__ = 40;
  static final int ze_command_queue_desc_t__ordinal = 16;
  static final int ze_command_queue_desc_t__index = 20;
  static final int ze_command_queue_desc_t__mode = 28;
  static final int ze_context_desc_t__ = 24;
  static final int ze_event_pool_desc_t__ = 24;
  static final int ze_event_pool_desc_t__flags = 16;
  static final int ze_event_pool_desc_t__count = 20;
  static final int ze_event_desc_t__ = 32;
  static final int ze_event_desc_t__index = 16;
  static final int ze_event_desc_t__signal = 20;
  static final int ze_event_desc_t__wait = 24;
  static final int ze_device_mem_alloc_desc_t__ = 24;
  static final int ze_host_mem_alloc_desc_t__ = 24;
  static final int ze_relaxed_allocation_limits_exp_desc_t__ = 24;
  static final int ze_relaxed_allocation_limits_exp_desc_t__flags = 16;
  static final int ze_memory_allocation_properties_t__ = 40;
  static final int ze_memory_allocation_properties_t__type = 16;
  static final int ze_module_desc_t__ = 56;
  static final int ze_module_desc_t__format = 16;
  static final int ze_module_desc_t__inputSize = 24;
  static final int ze_module_desc_t__pInputModule = 32;
  static final int ze_module_desc_t__pBuildFlags = 40;
  static final int ze_kernel_desc_t__ = 32;
  static final int ze_kernel_desc_t__pKernelName = 24;
  static final int ze_kernel_properties_t__ = 96;
  static final int ze_kernel_properties_t__maxSubgroupSize = 40;
  static final int ze_kernel_properties_t__maxNumSubgroups = 44;
  static final int ze_kernel_properties_t__localMemSize = 48;
  static final int ze_group_count_t__ = 12;
  static final int ze_group_count_t__groupCountX = 0;
  static final int ze_group_count_t__groupCountY = 4;
  static final int ze_group_count_t__groupCountZ = 8;

  private ZeAbi() {}
}
