package dev.gantry.driver.cuda;

import dev.gantry.DeviceInfo;
import dev.gantry.DeviceProperty;
import dev.gantry.OffloadException;
import dev.gantry.image.Elf;
import dev.gantry.spi.Settings;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The sizes of a context's stacks, and of the heap of its kernels' {@code malloc}. */
final class Limits {
  static final String STACK_SIZE = "LIBOMPTARGET_STACK_SIZE";
  private static final String HEAP_SIZE = "LIBOMPTARGET_HEAP_SIZE";

  private static final long ROOMY_STACK_BYTES = 16 << 10;

  /** The stacks of all resident threads may take this share of the memory. */
  private static final int STACKS_SHARE = 16;

  // A record of a cubin's .nv.info: a format, an attribute, and for this format a size and data.
  private static final int SIZED_FORMAT = 4;
  private static final int KERNEL_STACK = 0x12;
  private static final int HEADER_BYTES = 4;
  private static final int UNKNOWN = -1;

  private final CudaContext context;
  private final boolean stackIsChosen;

  Limits(CudaContext context, Settings settings) {
    this.context = context;
    stackIsChosen = apply(settings, STACK_SIZE, CudaAbi.CU_LIMIT_STACK_SIZE);
    apply(settings, HEAP_SIZE, CudaAbi.CU_LIMIT_MALLOC_HEAP_SIZE);
  }

  /**
   * CUDA sizes a kernel's stack by its call graph. If that has a cycle, as that of OpenMP code
   * built with -O0 often has, the kernel gets the context's limit, which starts at 1 KiB.
   */
  synchronized void provideFor(Elf cubin) {
    if (stackIsChosen || !cubin.section(".nv.info").map(Limits::hasUnknownStack).orElse(false)) {
      return;
    }
    DeviceInfo info = context.info;
    long threads = info.computeUnits() * info.property(DeviceProperty.MAX_THREADS_PER_COMPUTE_UNIT);
    long wanted =
        Math.min(
            ROOMY_STACK_BYTES, Long.highestOneBit(info.memoryBytes() / STACKS_SHARE / threads));
    long current = context.result(Cuda.CTX_GET_LIMIT, CudaAbi.CU_LIMIT_STACK_SIZE, 0);
    while (wanted > current
        && !context.callUnless(
            CudaAbi.CUDA_ERROR_OUT_OF_MEMORY,
            Cuda.CTX_SET_LIMIT,
            CudaAbi.CU_LIMIT_STACK_SIZE,
            wanted,
            0,
            0)) {
      wanted /= 2;
    }
  }

  /** The heap's size cannot be set again once a kernel has used it, as after a handover. */
  private boolean apply(Settings settings, String name, int limit) {
    long sizeBytes = settings.size(name, 0);
    try {
      if (sizeBytes > 0 && !isAbout(context.result(Cuda.CTX_GET_LIMIT, limit, 0), sizeBytes)) {
        context.call(Cuda.CTX_SET_LIMIT, limit, sizeBytes, 0, 0);
      }
    } catch (OffloadException refused) {
      throw refused.within("cannot apply " + name);
    }
    return sizeBytes > 0;
  }

  /** CUDA rounds a limit up. */
  private static boolean isAbout(long current, long wanted) {
    return current >= wanted && current / 2 < wanted;
  }

  private static boolean hasUnknownStack(MemorySegment records) {
    ByteBuffer bytes = records.asByteBuffer().order(ByteOrder.LITTLE_ENDIAN);
    int at = 0;
    while (at + HEADER_BYTES + Long.BYTES <= bytes.limit()) {
      boolean sized = bytes.get(at) == SIZED_FORMAT;
      if (sized
          && bytes.get(at + 1) == KERNEL_STACK
          && bytes.getInt(at + HEADER_BYTES + Integer.BYTES) == UNKNOWN) {
        return true;
      }
      at += HEADER_BYTES + (sized ? bytes.getChar(at + 2) : 0);
    }
    return false;
  }
}
