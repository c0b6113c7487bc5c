package dev.gantry.driver.levelzero;

import dev.gantry.DeviceProperty;
import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.driver.kit.OutWords;
import dev.gantry.driver.kit.SymbolKernel;
import dev.gantry.image.KernelSymbol;
import dev.gantry.image.Spirv;
import dev.gantry.spi.Launch;
import dev.gantry.spi.ParameterType;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.OptionalInt;

/** A kernel of a module. It holds the arguments of its next launch, which its lock guards. */
final class ZeKernel extends SymbolKernel {
  /** A suggested size of group divides the grid's, so this has every likely factor. */
  private static final int LARGE_GRID = (3 * 5 * 7) << 20;

  final long handle;
  private final ZeContext context;
  private final Spirv.Parameter[] parameters;
  private final int argumentsBytes;
  private final int maxThreads;
  private final long ownSharedBytes;

  ZeKernel(ZeContext context, long module, KernelSymbol symbol, List<Spirv.Parameter> parameters) {
    super(symbol);
    this.context = context;
    this.parameters = parameters.toArray(new Spirv.Parameter[0]);
    argumentsBytes = parameters.isEmpty() ? 0 : parameters.getLast().end();
    try (Arena arena = Arena.ofConfined()) {
      Struct description =
          Struct.of(arena, ZeAbi.ze_kernel_desc_t__, ZeAbi.ZE_STRUCTURE_TYPE_KERNEL_DESC)
              .withLong(
                  ZeAbi.ze_kernel_desc_t__pKernelName,
                  arena.allocateFrom(symbol.symbol()).address());
      Struct properties =
          Struct.of(
              arena, ZeAbi.ze_kernel_properties_t__, ZeAbi.ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES);
      handle = context.create(Ze.KERNEL_CREATE, module, description);
      try {
        context.call(Ze.KERNEL_GET_PROPERTIES, handle, properties.address(), 0, 0);
        // Otherwise only the memory that its arguments point to is sure to be resident.
        context.call(
            Ze.KERNEL_SET_INDIRECT_ACCESS,
            handle,
            ZeAbi.ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST
                | ZeAbi.ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE
                | ZeAbi.ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED,
            0,
            0);
      } catch (OffloadException failure) {
        close();
        throw failure;
      }
      ownSharedBytes = properties.u32(ZeAbi.ze_kernel_properties_t__localMemSize);
      maxThreads =
          (int)
              Math.min(
                  context.info.property(DeviceProperty.MAX_THREADS_PER_GROUP),
                  properties.u32(ZeAbi.ze_kernel_properties_t__maxSubgroupSize)
                      * properties.u32(ZeAbi.ze_kernel_properties_t__maxNumSubgroups));
    }
  }

  @Override
  public OptionalInt maxThreadsPerGroup() {
    return OptionalInt.of(maxThreads);
  }

  @Override
  public synchronized OptionalInt preferredThreadsPerGroup(int dynamicSharedBytes) {
    if (ownSharedBytes + dynamicSharedBytes
        > context.info.property(DeviceProperty.SHARED_BYTES_PER_GROUP)) {
      return OptionalInt.of(0);
    }
    long threads = OutWords.cleared(0);
    context.check(
        Ze.KERNEL_SUGGEST_GROUP_SIZE,
        Ze.KERNEL_SUGGEST_GROUP_SIZE.status(
            handle, LARGE_GRID, 1, 1, threads, OutWords.cleared(1), OutWords.cleared(2), 0));
    return OptionalInt.of(NativeMemory.getInt(threads));
  }

  /**
   * Sets the size of a group and each argument. The caller holds the lock until it has launched.
   */
  void prepare(Launch launch) {
    if (launch.argumentsBytes() < argumentsBytes
        || launch.argumentsBytes() > ParameterType.POINTER.offsetAfter(argumentsBytes)) {
      throw new OffloadException(
          ErrorCode.INVALID_ARGUMENT, "its parameters take " + argumentsBytes + " bytes");
    }
    context.call(
        Ze.KERNEL_SET_GROUP_SIZE, handle, launch.threads(0), launch.threads(1), launch.threads(2));
    for (int index = 0; index < parameters.length; index++) {
      Spirv.Parameter parameter = parameters[index];
      long address = launch.argumentsAddress() + parameter.offset();
      switch (parameter.kind()) {
        case NUMBER -> setArgument(index, parameter.sizeBytes(), address);
        case POINTER ->
            setArgument(index, Long.BYTES, isNull(NativeMemory.getLong(address)) ? 0 : address);
        case GROUP_POINTER -> setArgument(index, Math.max(1, launch.dynamicSharedBytes()), 0);
      }
    }
  }

  void close() {
    context.release(Ze.KERNEL_DESTROY, handle);
  }

  /**
   * Level Zero takes a null pointer as no value at all, and refuses an address that it does not
   * know, such as the -1 by which OpenMP says that a kernel has no launch environment.
   */
  private static boolean isNull(long pointer) {
    return pointer == 0 || pointer == -1;
  }

  private void setArgument(int index, int sizeBytes, long valueAddress) {
    try {
      context.call(Ze.KERNEL_SET_ARGUMENT_VALUE, handle, index, sizeBytes, valueAddress);
    } catch (OffloadException failure) {
      throw context.fault() != null ? failure : failure.within("argument " + (index + 1));
    }
  }
}
