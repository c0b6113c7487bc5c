package dev.gantry.driver.cuda;

/**
 * What the driver assumes of cuda.h, under the names there, so that a test can compare. A
 * structure's field is {@code TYPE__field}, and its size {@code TYPE__}.
 */
@SuppressWarnings("ConstantField")
final class CudaAbi {
  static final int CUDA_SUCCESS = 0;
  static final int CUDA_ERROR_INVALID_VALUE = 1;
  static final int CUDA_ERROR_OUT_OF_MEMORY = 2;
  static final int CUDA_ERROR_DEINITIALIZED = 4;
  static final int CUDA_ERROR_NO_DEVICE = 100;
  static final int CUDA_ERROR_INVALID_IMAGE = 200;
  static final int CUDA_ERROR_NO_BINARY_FOR_GPU = 209;
  static final int CUDA_ERROR_ECC_UNCORRECTABLE = 214;
  static final int CUDA_ERROR_INVALID_PTX = 218;
  static final int CUDA_ERROR_UNSUPPORTED_PTX_VERSION = 222;
  static final int CUDA_ERROR_INVALID_SOURCE = 300;
  static final int CUDA_ERROR_NOT_FOUND = 500;
  static final int CUDA_ERROR_NOT_READY = 600;
  static final int CUDA_ERROR_ILLEGAL_ADDRESS = 700;
  static final int CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES = 701;
  static final int CUDA_ERROR_LAUNCH_TIMEOUT = 702;
  static final int CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED = 704;
  static final int CUDA_ERROR_CONTEXT_IS_DESTROYED = 709;
  static final int CUDA_ERROR_ASSERT = 710;
  static final int CUDA_ERROR_TOO_MANY_PEERS = 711;
  static final int CUDA_ERROR_HARDWARE_STACK_ERROR = 714;
  static final int CUDA_ERROR_ILLEGAL_INSTRUCTION = 715;
  static final int CUDA_ERROR_MISALIGNED_ADDRESS = 716;
  static final int CUDA_ERROR_INVALID_ADDRESS_SPACE = 717;
  static final int CUDA_ERROR_INVALID_PC = 718;
  static final int CUDA_ERROR_LAUNCH_FAILED = 719;

  static final int CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 1;
  static final int CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X = 5;
  static final int CU_DEVICE_ATTRIBUTE_WARP_SIZE = 10;
  static final int CU_DEVICE_ATTRIBUTE_CLOCK_RATE = 13;
  static final int CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT = 16;
  static final int CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE = 36;
  static final int CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR = 39;
  static final int CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75;
  static final int CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = 76;
  static final int CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS = 88;
  static final int CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN = 97;

  static final int CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 0;
  static final int CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8;
  static final int CU_LIMIT_STACK_SIZE = 0;
  static final int CU_LIMIT_MALLOC_HEAP_SIZE = 2;
  static final int CU_JIT_ERROR_LOG_BUFFER = 5;
  static final int CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES = 6;
  static final int CU_POINTER_ATTRIBUTE_MEMORY_TYPE = 2;
  static final int CU_MEM_ATTACH_GLOBAL = 1;
  static final int CU_MEMHOSTALLOC_PORTABLE = 1;
  static final int CU_MEMHOSTALLOC_DEVICEMAP = 2;
  static final int CU_MEMHOSTREGISTER_PORTABLE = 1;
  static final int CU_MEMHOSTREGISTER_DEVICEMAP = 2;
  static final int CU_STREAM_NON_BLOCKING = 1;
  static final int CU_STREAM_CAPTURE_MODE_RELAXED = 2;
  static final int CU_EVENT_DEFAULT = 0;
  static final int CU_EVENT_DISABLE_TIMING = 2;
  static final int CU_LAUNCH_PARAM_END_AS_INT = 0;
  static final int CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT = 1;
  static final int CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT = 2;

  static final int CUuuid__ = 16;
  static final int CUlaunchConfig__ = 56;
  static final int CUlaunchConfig__gridDimX = 0;
  static final int CUlaunchConfig__gridDimY = 4;
  static final int CUlaunchConfig__gridDimZ = 8;
  static final int CUlaunchConfig__blockDimX = 12;
  static final int CUlaunchConfig__blockDimY = 16;
  static final int CUlaunchConfig__blockDimZ = 20;
  static final int CUlaunchConfig__sharedMemBytes = 24;
  static final int CUlaunchConfig__hStream = 32;

  private CudaAbi() {}
}
