package dev.gantry.driver.cuda;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.driver.kit.OutWords;
import dev.gantry.driver.kit.SymbolKernel;
import dev.gantry.image.KernelSymbol;
import dev.gantry.spi.ffi.NativeMemory;
import java.util.OptionalInt;

/** A function of a module. */
final class CudaKernel extends SymbolKernel {
  final long handle;

  private final CudaContext context;
  private volatile int allowedSharedBytes;

  CudaKernel(CudaContext context, KernelSymbol symbol, long handle) {
    super(symbol);
    this.context = context;
    this.handle = handle;
  }

  @Override
  public OptionalInt maxThreadsPerGroup() {
    return OptionalInt.of(attribute(CudaAbi.CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK));
  }

  @Override
  public OptionalInt preferredThreadsPerGroup(int dynamicSharedBytes) {
    try {
      allowSharedBytes(dynamicSharedBytes);
    } catch (OffloadException failure) {
      if (failure.code() != ErrorCode.INVALID_ARGUMENT) {
        throw failure;
      }
      return OptionalInt.of(0);
    }
    long threads = OutWords.cleared(1);
    context.check(
        Cuda.OCCUPANCY,
        context.status(
            Cuda.OCCUPANCY, OutWords.cleared(0), threads, handle, 0, dynamicSharedBytes, 0));
    return OptionalInt.of(NativeMemory.getInt(threads));
  }

  @Override
  public OptionalInt groupsPerComputeUnit(int threads, int dynamicSharedBytes) {
    long groups = OutWords.cleared(1);
    context.call(Cuda.ACTIVE_GROUPS, groups, handle, threads, dynamicSharedBytes);
    return OptionalInt.of(NativeMemory.getInt(groups));
  }

  /** A kernel gets more than 48 KiB of shared memory only if it has asked. */
  void allowSharedBytes(int sizeBytes) {
    if (sizeBytes > allowedSharedBytes) {
      raiseSharedBytes(sizeBytes);
    }
  }

  private synchronized void raiseSharedBytes(int sizeBytes) {
    int allowed = attribute(CudaAbi.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
    if (sizeBytes > allowed) {
      context.call(
          Cuda.FUNC_SET_ATTRIBUTE,
          handle,
          CudaAbi.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
          sizeBytes,
          0);
    }
    allowedSharedBytes = Math.max(allowed, sizeBytes);
  }

  private int attribute(int number) {
    return (int) context.result(Cuda.FUNC_GET_ATTRIBUTE, number, handle);
  }
}
