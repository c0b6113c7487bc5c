package dev.gantry.driver.amdgpu;

/**
 * What the driver assumes of ROCr's headers, under the names there, so that a test can compare. A
 * structure's field is {@code TYPE__field}, and its size {@code TYPE__}.
 */
@SuppressWarnings("ConstantField")
final class HsaAbi {
  static final int HSA_STATUS_SUCCESS = 0;
  static final int HSA_STATUS_ERROR_INVALID_ALLOCATION = 0x1003;
  static final int HSA_STATUS_ERROR_OUT_OF_RESOURCES = 0x1008;
  static final int HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS = 0x100D;
  static final int HSA_STATUS_ERROR_INVALID_ISA = 0x100F;
  static final int HSA_STATUS_ERROR_INVALID_CODE_OBJECT = 0x1010;
  static final int HSA_STATUS_ERROR_INVALID_SYMBOL_NAME = 0x1013;
  static final int HSA_STATUS_ERROR_VARIABLE_UNDEFINED = 0x1015;

  static final int HSA_SYSTEM_INFO_TIMESTAMP = 2;
  static final int HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY = 3;
  static final int HSA_AMD_SYSTEM_INFO_EXT_VERSION_MAJOR = 0x207;
  static final int HSA_AMD_SYSTEM_INFO_EXT_VERSION_MINOR = 0x208;

  static final int HSA_AGENT_INFO_WAVEFRONT_SIZE = 6;
  static final int HSA_AGENT_INFO_WORKGROUP_MAX_SIZE = 8;
  static final int HSA_AGENT_INFO_QUEUES_MAX = 12;
  static final int HSA_AGENT_INFO_QUEUE_MIN_SIZE = 13;
  static final int HSA_AGENT_INFO_QUEUE_MAX_SIZE = 14;
  static final int HSA_AGENT_INFO_DEVICE = 17;
  static final int HSA_AMD_AGENT_INFO_CHIP_ID = 0xA000;
  static final int HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT = 0xA002;
  static final int HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY = 0xA003;
  static final int HSA_AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY = 0xA008;
  static final int HSA_AMD_AGENT_INFO_PRODUCT_NAME = 0xA009;
  static final int HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU = 0xA00A;
  static final int HSA_AMD_AGENT_INFO_UUID = 0xA011;
  static final int HSA_AMD_AGENT_INFO_TIMESTAMP_FREQUENCY = 0xA016;
  static final int HSA_AMD_AGENT_INFO_NEAREST_CPU = 0xA113;
  static final int HSA_AMD_AGENT_INFO_MEMORY_PROPERTIES = 0xA114;
  static final int HSA_AMD_MEMORY_PROPERTY_AGENT_IS_APU = 1;
  static final int HSA_DEVICE_TYPE_CPU = 0;
  static final int HSA_DEVICE_TYPE_GPU = 1;
  static final int HSA_ISA_INFO_NAME_LENGTH = 0;
  static final int HSA_ISA_INFO_NAME = 1;

  static final int HSA_AMD_MEMORY_POOL_INFO_SEGMENT = 0;
  static final int HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS = 1;
  static final int HSA_AMD_MEMORY_POOL_INFO_SIZE = 2;
  static final int HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED = 5;
  static final int HSA_AMD_SEGMENT_GLOBAL = 0;
  static final int HSA_AMD_SEGMENT_GROUP = 3;
  static final int HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT = 1;
  static final int HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED = 2;
  static final int HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED = 4;
  static final int HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS = 0;
  static final int HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED = 0;
  static final int HSA_EXT_POINTER_TYPE_UNKNOWN = 0;
  static final int HSA_EXT_POINTER_TYPE_LOCKED = 2;
  static final int MEMORY_TYPE_PINNED = 1;
  static final int HSA_ACCESS_PERMISSION_RW = 3;

  static final int HSA_PROFILE_FULL = 1;
  static final int HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT = 0;
  static final int HSA_EXECUTABLE_SYMBOL_INFO_TYPE = 0;
  static final int HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE = 9;
  static final int HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS = 21;
  static final int HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT = 22;
  static final int HSA_SYMBOL_KIND_VARIABLE = 0;

  static final int HSA_SIGNAL_CONDITION_LT = 2;
  static final int HSA_WAIT_STATE_BLOCKED = 0;
  static final int HSA_WAIT_STATE_ACTIVE = 1;
  static final int HSA_QUEUE_TYPE_MULTI = 0;
  static final int HSA_AMD_QUEUE_PRIORITY_LOW = 0;
  static final int HSA_AMD_QUEUE_PRIORITY_HIGH = 2;
  static final int HSA_PACKET_TYPE_KERNEL_DISPATCH = 2;
  static final int HSA_PACKET_TYPE_BARRIER_AND = 3;
  static final int HSA_PACKET_HEADER_BARRIER = 8;
  static final int HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE = 9;
  static final int HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE = 11;
  static final int HSA_FENCE_SCOPE_AGENT = 1;
  static final int HSA_FENCE_SCOPE_SYSTEM = 2;

  static final int hsa_queue_t__base_address = 8;
  static final int hsa_queue_t__doorbell_signal = 16;
  static final int hsa_queue_t__size = 24;
  static final int hsa_kernel_dispatch_packet_t__ = 64;
  static final int hsa_kernel_dispatch_packet_t__setup = 2;
  static final int hsa_kernel_dispatch_packet_t__workgroup_size_x = 4;
  static final int hsa_kernel_dispatch_packet_t__grid_size_x = 12;
  static final int hsa_kernel_dispatch_packet_t__private_segment_size = 24;
  static final int hsa_kernel_dispatch_packet_t__group_segment_size = 28;
  static final int hsa_kernel_dispatch_packet_t__kernel_object = 32;
  static final int hsa_kernel_dispatch_packet_t__kernarg_address = 40;
  static final int hsa_kernel_dispatch_packet_t__completion_signal = 56;
  static final int hsa_barrier_and_packet_t__dep_signal = 8;
  static final int hsa_amd_pointer_info_t__type = 4;
  static final int hsa_amd_pointer_info_t__agentBaseAddress = 8;
  static final int hsa_amd_pointer_info_t__hostBaseAddress = 16;
  static final int hsa_amd_pointer_info_t__sizeInBytes = 24;
  static final int hsa_amd_memory_access_desc_t__ = 16;
  static final int hsa_amd_memory_access_desc_t__agent_handle = 8;
  static final int hsa_amd_profiling_dispatch_time_t__end = 8;

  private HsaAbi() {}
}
