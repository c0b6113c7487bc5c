package dev.gantry.driver.levelzero;

import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.driver.kit.OutWords;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.Arena;
import java.util.Locale;

/** Allocations of any size and alignment. */
final class ZeMemory {
  /** Drivers refuse, or ignore, an alignment beyond that of their pages. */
  private static final long PAGE_BYTES = 4096;

  /** Each thread's structure for asking about an address takes this many of its words. */
  private static final int PROPERTY_WORDS = ZeAbi.ze_memory_allocation_properties_t__ / Long.BYTES;

  private final ZeContext context;

  ZeMemory(ZeContext context) {
    this.context = context;
  }

  long allocate(MemoryKind kind, long sizeBytes, long alignment) {
    long paddingBytes = Math.max(0, alignment - PAGE_BYTES);
    try {
      long start = obtain(kind, sizeBytes + paddingBytes, Math.min(alignment, PAGE_BYTES));
      return (start + alignment - 1) & -alignment;
    } catch (OffloadException failure) {
      throw failure.within(
          "cannot allocate "
              + sizeBytes
              + " bytes of "
              + kind.name().toLowerCase(Locale.ROOT)
              + " memory on "
              + context.info.uid());
    }
  }

  void free(long address) {
    long start = OutWords.cleared(0);
    if (context.fault() == null) {
      context.checkRelease(
          Ze.MEM_GET_ADDRESS_RANGE,
          Ze.MEM_GET_ADDRESS_RANGE.status(context.handle, address, start, 0, 0, 0));
    }
    if (context.fault() == null) {
      context.checkRelease(
          Ze.MEM_FREE, Ze.MEM_FREE.status(context.handle, NativeMemory.getLong(start), 0, 0, 0, 0));
    }
  }

  boolean isPageable(long hostAddress) {
    long properties = OutWords.cleared(0);
    for (int word = 1; word < PROPERTY_WORDS; word++) {
      OutWords.cleared(word);
    }
    NativeMemory.putInt(properties, ZeAbi.ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES);
    context.call(Ze.MEM_GET_ALLOC_PROPERTIES, context.handle, hostAddress, properties, 0);
    return NativeMemory.getInt(properties + ZeAbi.ze_memory_allocation_properties_t__type)
        == ZeAbi.ZE_MEMORY_TYPE_UNKNOWN;
  }

  private long obtain(MemoryKind kind, long sizeBytes, long alignment) {
    try (Arena arena = Arena.ofConfined()) {
      long extension = sizeBytes > context.adapter.maxAllocationBytes() ? beyondLimit(arena) : 0;
      long onDevice =
          Struct.of(
                  arena,
                  ZeAbi.ze_device_mem_alloc_desc_t__,
                  ZeAbi.ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC)
              .withLong(ZeAbi.ze_base_desc_t__pNext, extension)
              .address();
      long onHost =
          Struct.of(
                  arena,
                  ZeAbi.ze_host_mem_alloc_desc_t__,
                  ZeAbi.ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC)
              .withLong(ZeAbi.ze_base_desc_t__pNext, kind == MemoryKind.PINNED ? extension : 0)
              .address();
      long owner = context.handle;
      long device = context.adapter.device;
      long out = OutWords.cleared(0);
      switch (kind) {
        case DEVICE ->
            context.check(
                Ze.MEM_ALLOC_DEVICE,
                Ze.MEM_ALLOC_DEVICE.status(owner, onDevice, sizeBytes, alignment, device, out));
        case PINNED ->
            context.check(
                Ze.MEM_ALLOC_HOST,
                Ze.MEM_ALLOC_HOST.status(owner, onHost, sizeBytes, alignment, out, 0));
        case SHARED ->
            context.check(
                Ze.MEM_ALLOC_SHARED,
                Ze.MEM_ALLOC_SHARED.status(
                    owner, onDevice, onHost, sizeBytes, alignment, device, out, 0));
      }
      return NativeMemory.getLong(out);
    }
  }

  /** Returns the request to lift the limit on one allocation, which is often 4 GiB. */
  private static long beyondLimit(Arena arena) {
    return Struct.of(
            arena,
            ZeAbi.ze_relaxed_allocation_limits_exp_desc_t__,
            ZeAbi.ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC)
        .withInt(
            ZeAbi.ze_relaxed_allocation_limits_exp_desc_t__flags,
            ZeAbi.ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE)
        .address();
  }
}
