package dev.gantry.driver.cuda;

import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.driver.kit.OutWords;
import dev.gantry.driver.kit.internal.Messages;
import dev.gantry.spi.ffi.NativeMemory;

/** Allocations at any alignment. It keeps no record of them, so any version can free them. */
final class CudaMemory {
  private static final long GUARANTEED_ALIGNMENT = 256;

  /** From this size on, device memory comes aligned to it in practice. */
  private static final long LARGE_BYTES = 2 << 20;

  private final CudaContext context;

  CudaMemory(CudaContext context) {
    this.context = context;
  }

  long allocate(MemoryKind kind, long sizeBytes, long alignment) {
    if (kind == MemoryKind.PINNED) {
      // The word before the result says where the allocation starts.
      long start = obtain(kind, sizeBytes, Math.max(alignment, Long.BYTES));
      long address = (start + Long.BYTES + alignment - 1) & -alignment;
      NativeMemory.putLong(address - Long.BYTES, start);
      return address;
    }
    if (alignment <= GUARANTEED_ALIGNMENT
        || (sizeBytes >= LARGE_BYTES && kind == MemoryKind.DEVICE)) {
      long address = obtain(kind, sizeBytes, 0);
      if (address % alignment == 0) {
        return address;
      }
      context.release(Cuda.MEM_FREE, address);
    }
    return (obtain(kind, sizeBytes, alignment - GUARANTEED_ALIGNMENT) + alignment - 1) & -alignment;
  }

  void free(MemoryKind kind, long address) {
    if (context.fault() != null) {
      return;
    }
    if (kind == MemoryKind.PINNED) {
      context.release(Cuda.MEM_FREE_HOST, NativeMemory.getLong(address - Long.BYTES));
    } else {
      context.release(
          Cuda.MEM_FREE, context.result(Cuda.MEM_GET_ADDRESS_RANGE, OutWords.cleared(1), address));
    }
  }

  long pin(long hostAddress, long sizeBytes) {
    context.call(
        Cuda.MEM_HOST_REGISTER,
        hostAddress,
        sizeBytes,
        CudaAbi.CU_MEMHOSTREGISTER_PORTABLE | CudaAbi.CU_MEMHOSTREGISTER_DEVICEMAP,
        0);
    try {
      return context.result(Cuda.MEM_HOST_GET_DEVICE_POINTER, hostAddress, 0);
    } catch (OffloadException failure) {
      unpin(hostAddress);
      throw failure;
    }
  }

  void unpin(long hostAddress) {
    context.release(Cuda.MEM_HOST_UNREGISTER, hostAddress);
  }

  boolean isPageable(long hostAddress) {
    long attribute = OutWords.cleared(0);
    long places = OutWords.cleared(1);
    long type = OutWords.cleared(2);
    NativeMemory.putInt(attribute, CudaAbi.CU_POINTER_ATTRIBUTE_MEMORY_TYPE);
    NativeMemory.putLong(places, type);
    context.call(Cuda.POINTER_GET_ATTRIBUTES, 1, attribute, places, hostAddress);
    return NativeMemory.getInt(type) == 0;
  }

  private long obtain(MemoryKind kind, long sizeBytes, long paddingBytes) {
    long totalBytes = sizeBytes + paddingBytes;
    try {
      return switch (kind) {
        case DEVICE -> context.result(Cuda.MEM_ALLOC, totalBytes, 0);
        case SHARED ->
            context.result(Cuda.MEM_ALLOC_MANAGED, totalBytes, CudaAbi.CU_MEM_ATTACH_GLOBAL);
        case PINNED ->
            context.result(
                Cuda.MEM_HOST_ALLOC,
                totalBytes,
                CudaAbi.CU_MEMHOSTALLOC_PORTABLE | CudaAbi.CU_MEMHOSTALLOC_DEVICEMAP);
      };
    } catch (OffloadException failure) {
      // CUDA calls a size beyond any address space invalid.
      boolean tooLarge =
          failure.code() == ErrorCode.INVALID_ARGUMENT && sizeBytes > context.info.memoryBytes();
      throw new OffloadException(
          tooLarge ? ErrorCode.OUT_OF_RESOURCES : failure.code(),
          Messages.cannotAllocate(context.info, kind, sizeBytes) + ": " + failure.getMessage(),
          failure);
    }
  }
}
