package dev.gantry.driver.levelzero;

import dev.gantry.OffloadException;
import dev.gantry.driver.kit.VendorLibrary;
import dev.gantry.spi.ffi.NativeFunction;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;

/** The functions of the loader that the driver calls. All are in Level Zero 1.2. */
@SuppressWarnings("ImmutableEnumChecker") // Each is bound once, before any use.
enum Ze {
  INIT("zeInit"),
  DRIVER_GET("zeDriverGet"),
  DEVICE_GET("zeDeviceGet"),
  DEVICE_GET_PROPERTIES("zeDeviceGetProperties"),
  DEVICE_GET_COMPUTE_PROPERTIES("zeDeviceGetComputeProperties"),
  DEVICE_GET_MEMORY_PROPERTIES("zeDeviceGetMemoryProperties"),
  DEVICE_GET_COMMAND_QUEUE_GROUP_PROPERTIES("zeDeviceGetCommandQueueGroupProperties"),
  DEVICE_GET_GLOBAL_TIMESTAMPS("zeDeviceGetGlobalTimestamps"),
  CONTEXT_CREATE("zeContextCreate"),
  CONTEXT_DESTROY("zeContextDestroy"),
  MEM_ALLOC_DEVICE("zeMemAllocDevice"),
  MEM_ALLOC_HOST("zeMemAllocHost"),
  MEM_ALLOC_SHARED("zeMemAllocShared"),
  MEM_FREE("zeMemFree"),
  MEM_GET_ADDRESS_RANGE("zeMemGetAddressRange"),
  MEM_GET_ALLOC_PROPERTIES("zeMemGetAllocProperties"),
  MODULE_CREATE("zeModuleCreate"),
  MODULE_DESTROY("zeModuleDestroy"),
  MODULE_BUILD_LOG_GET_STRING("zeModuleBuildLogGetString"),
  MODULE_BUILD_LOG_DESTROY("zeModuleBuildLogDestroy"),
  MODULE_GET_GLOBAL_POINTER("zeModuleGetGlobalPointer"),
  KERNEL_CREATE("zeKernelCreate"),
  KERNEL_DESTROY("zeKernelDestroy"),
  KERNEL_GET_PROPERTIES("zeKernelGetProperties"),
  KERNEL_SET_INDIRECT_ACCESS("zeKernelSetIndirectAccess"),
  KERNEL_SET_ARGUMENT_VALUE("zeKernelSetArgumentValue"),
  KERNEL_SET_GROUP_SIZE("zeKernelSetGroupSize"),
  KERNEL_SUGGEST_GROUP_SIZE("zeKernelSuggestGroupSize"),
  COMMAND_LIST_CREATE_IMMEDIATE("zeCommandListCreateImmediate"),
  COMMAND_LIST_DESTROY("zeCommandListDestroy"),
  APPEND_BARRIER("zeCommandListAppendBarrier"),
  APPEND_MEMORY_COPY("zeCommandListAppendMemoryCopy"),
  APPEND_MEMORY_FILL("zeCommandListAppendMemoryFill"),
  APPEND_LAUNCH_KERNEL("zeCommandListAppendLaunchKernel"),
  APPEND_WRITE_GLOBAL_TIMESTAMP("zeCommandListAppendWriteGlobalTimestamp"),
  EVENT_POOL_CREATE("zeEventPoolCreate"),
  EVENT_POOL_DESTROY("zeEventPoolDestroy"),
  EVENT_CREATE("zeEventCreate"),
  EVENT_DESTROY("zeEventDestroy"),
  EVENT_HOST_RESET("zeEventHostReset"),
  EVENT_HOST_SYNCHRONIZE("zeEventHostSynchronize");

  final String symbol;

  @SuppressWarnings("NullAway.Init")
  private NativeFunction function;

  @SuppressWarnings("NullAway.Init")
  private MemorySegment address;

  Ze(String symbol) {
    this.symbol = symbol;
  }

  static void bind(VendorLibrary library) {
    for (Ze each : values()) {
      each.function = library.function(each.symbol);
      each.address = MemorySegment.ofAddress(each.function.address());
    }
  }

  int status(long a, long b, long c, long d, long e, long f) {
    return (int) function.call(a, b, c, d, e, f);
  }

  /** Calls a function of seven or eight parameters. */
  int status(long a, long b, long c, long d, long e, long f, long g, long h) {
    try {
      return (int) (long) Wide.CALL.invokeExact(address, a, b, c, d, e, f, g, h);
    } catch (Throwable failure) {
      throw OffloadException.from(failure);
    }
  }

  /** Calls a function that needs no context, and checks its status. */
  void call(long a, long b, long c) {
    int status = status(a, b, c, 0, 0, 0);
    if (status != ZeAbi.ZE_RESULT_SUCCESS) {
      throw failure(status);
    }
  }

  OffloadException failure(int status) {
    return new OffloadException(
        Statuses.codeOf(status), symbol + " failed: " + Statuses.describe(status));
  }

  /** Linked on first use, which looking for devices is not. */
  private static final class Wide {
    static final MethodHandle CALL =
        Linker.nativeLinker()
            .downcallHandle(
                NativeFunction.signature()
                    .appendArgumentLayouts(ValueLayout.JAVA_LONG, ValueLayout.JAVA_LONG));
  }
}
