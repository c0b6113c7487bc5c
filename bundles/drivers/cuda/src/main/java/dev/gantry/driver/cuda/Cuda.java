package dev.gantry.driver.cuda;

import dev.gantry.OffloadException;
import dev.gantry.driver.kit.OutWords;
import dev.gantry.driver.kit.VendorLibrary;
import dev.gantry.spi.ffi.NativeFunction;
import dev.gantry.spi.ffi.NativeMemory;

/** The functions of libcuda that the driver calls. All are in CUDA 12.0. */
@SuppressWarnings("ImmutableEnumChecker") // Each is bound once, before any use.
enum Cuda {
  INIT("cuInit"),
  GET_ERROR_NAME("cuGetErrorName"),
  GET_ERROR_STRING("cuGetErrorString"),
  DEVICE_GET_COUNT("cuDeviceGetCount"),
  DEVICE_GET("cuDeviceGet"),
  DEVICE_GET_NAME("cuDeviceGetName"),
  DEVICE_GET_UUID("cuDeviceGetUuid_v2"),
  DEVICE_GET_ATTRIBUTE("cuDeviceGetAttribute"),
  DEVICE_TOTAL_MEM("cuDeviceTotalMem_v2"),
  DEVICE_CAN_ACCESS_PEER("cuDeviceCanAccessPeer"),
  PRIMARY_CTX_RETAIN("cuDevicePrimaryCtxRetain"),
  PRIMARY_CTX_RELEASE("cuDevicePrimaryCtxRelease_v2"),
  CTX_GET_CURRENT("cuCtxGetCurrent"),
  CTX_SET_CURRENT("cuCtxSetCurrent"),
  CTX_GET_LIMIT("cuCtxGetLimit"),
  CTX_SET_LIMIT("cuCtxSetLimit"),
  CTX_ENABLE_PEER_ACCESS("cuCtxEnablePeerAccess"),
  MEM_ALLOC("cuMemAlloc_v2"),
  MEM_ALLOC_MANAGED("cuMemAllocManaged"),
  MEM_FREE("cuMemFree_v2"),
  MEM_GET_ADDRESS_RANGE("cuMemGetAddressRange_v2"),
  MEM_HOST_ALLOC("cuMemHostAlloc"),
  MEM_FREE_HOST("cuMemFreeHost"),
  MEM_HOST_REGISTER("cuMemHostRegister_v2"),
  MEM_HOST_UNREGISTER("cuMemHostUnregister"),
  MEM_HOST_GET_DEVICE_POINTER("cuMemHostGetDevicePointer_v2"),
  POINTER_GET_ATTRIBUTES("cuPointerGetAttributes"),
  MEMCPY_TO_DEVICE("cuMemcpyHtoDAsync_v2"),
  MEMCPY_TO_HOST("cuMemcpyDtoHAsync_v2"),
  MEMCPY_ON_DEVICE("cuMemcpyDtoDAsync_v2"),
  MEMSET("cuMemsetD8Async"),
  MODULE_LOAD("cuModuleLoadDataEx"),
  MODULE_UNLOAD("cuModuleUnload"),
  MODULE_GET_FUNCTION("cuModuleGetFunction"),
  MODULE_GET_GLOBAL("cuModuleGetGlobal_v2"),
  FUNC_GET_ATTRIBUTE("cuFuncGetAttribute"),
  FUNC_SET_ATTRIBUTE("cuFuncSetAttribute"),
  ACTIVE_GROUPS("cuOccupancyMaxActiveBlocksPerMultiprocessor"),
  OCCUPANCY("cuOccupancyMaxPotentialBlockSize"),
  LAUNCH_KERNEL("cuLaunchKernelEx"),
  STREAM_CREATE("cuStreamCreate"),
  STREAM_DESTROY("cuStreamDestroy_v2"),
  STREAM_QUERY("cuStreamQuery"),
  STREAM_SYNCHRONIZE("cuStreamSynchronize"),
  STREAM_WAIT_EVENT("cuStreamWaitEvent"),
  STREAM_BEGIN_CAPTURE("cuStreamBeginCapture_v2"),
  STREAM_END_CAPTURE("cuStreamEndCapture"),
  EVENT_CREATE("cuEventCreate"),
  EVENT_DESTROY("cuEventDestroy_v2"),
  EVENT_RECORD("cuEventRecord"),
  EVENT_QUERY("cuEventQuery"),
  EVENT_SYNCHRONIZE("cuEventSynchronize"),
  EVENT_ELAPSED_TIME("cuEventElapsedTime"),
  GRAPH_INSTANTIATE("cuGraphInstantiateWithFlags"),
  GRAPH_LAUNCH("cuGraphLaunch"),
  GRAPH_DESTROY("cuGraphDestroy"),
  GRAPH_EXEC_DESTROY("cuGraphExecDestroy");

  final String symbol;

  @SuppressWarnings("NullAway.Init")
  private NativeFunction function;

  Cuda(String symbol) {
    this.symbol = symbol;
  }

  static void bind(VendorLibrary library) {
    for (Cuda each : values()) {
      each.function = library.function(each.symbol);
    }
  }

  int status(long a, long b, long c, long d, long e, long f) {
    return (int) function.call(a, b, c, d, e, f);
  }

  /** Calls a function that needs no context, and checks its status. */
  void call(long a, long b, long c) {
    int status = status(a, b, c, 0, 0, 0);
    if (status != CudaAbi.CUDA_SUCCESS) {
      throw failure(status);
    }
  }

  /** Likewise, and returns what it writes through its first parameter. */
  long result(long b, long c) {
    long out = OutWords.cleared(0);
    call(out, b, c);
    return NativeMemory.getLong(out);
  }

  OffloadException failure(int status) {
    return new OffloadException(
        Statuses.codeOf(status),
        symbol.replace("_v2", "") + " failed: " + Statuses.describe(status));
  }
}
