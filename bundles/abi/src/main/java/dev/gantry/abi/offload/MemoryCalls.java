package dev.gantry.abi.offload;

import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.core.device.DeviceSlot;
import dev.gantry.core.device.OpenDevice;
import dev.gantry.core.events.ApiWork;
import dev.gantry.core.events.Span;
import dev.gantry.core.queue.PatternFill;
import dev.gantry.core.queue.WorkQueue;
import dev.gantry.core.transfer.Copy;
import dev.gantry.spi.ffi.NativeMemory;
import dev.gantry.spi.tool.DataOperation;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/** The {@code olMem} functions. */
final class MemoryCalls {
  /** By {@code ol_alloc_type_t}. */
  static final List<MemoryKind> KINDS =
      List.of(MemoryKind.PINNED, MemoryKind.DEVICE, MemoryKind.SHARED);

  record Block(DeviceSlot slot, OpenDevice device, long address, long sizeBytes, MemoryKind kind) {}

  private final Handles handles;
  private final ApiWork watched;
  private final ConcurrentSkipListMap<Long, Block> blocks = new ConcurrentSkipListMap<>();

  MemoryCalls(Handles handles, ApiWork watched) {
    this.watched = watched;
    this.handles = handles;
  }

  void allocate(Arguments call) {
    DeviceSlot slot = handles.device(call.word(0));
    long result = call.pointer(3);
    int type = (int) call.word(1);
    if (type < 0 || type >= KINDS.size()) {
      throw new OffloadException(
          ErrorCode.INVALID_ENUMERATION, "there is no allocation type " + type);
    }
    slot.reclaim();
    slot.inside(
        device -> {
          long address =
              watched.allocate(
                  slot, call.word(2), () -> allocateApart(device, KINDS.get(type), call.word(2)));
          blocks.put(address, new Block(slot, device, address, call.word(2), KINDS.get(type)));
          NativeMemory.putLong(result, address);
        });
  }

  void free(long address) {
    Block block = blocks.remove(address);
    if (block == null) {
      throw new OffloadException(
          ErrorCode.NOT_FOUND, "the address is not from olMemAlloc, or was freed before");
    }
    OpenDevice device = block.device();
    device
        .queues()
        .releaseAfter(
            handles.allQueuedWork(),
            () -> watched.free(block.slot(), device, address, block.sizeBytes()));
  }

  void freeAll() {
    blocks.keySet().forEach(this::free);
  }

  @Nullable Block holding(long address) {
    Map.Entry<Long, Block> entry = blocks.floorEntry(address);
    return entry != null && address - entry.getKey() < entry.getValue().sizeBytes()
        ? entry.getValue()
        : null;
  }

  /** With no queue, the copy is done on return. */
  void copy(Arguments call) {
    Copy copy =
        new Copy(
            handles.device(call.word(2)),
            call.pointer(1),
            handles.device(call.word(4)),
            call.pointer(3),
            call.size(5));
    requireInside(copy.toAddress(), copy.sizeBytes());
    requireInside(copy.fromAddress(), copy.sizeBytes());
    if (call.word(0) == 0) {
      Span span = spanOf(copy, watched, handles.device(call.word(2)));
      if (span == null) {
        copy.run();
      } else {
        span.around(copy::run);
      }
      return;
    }
    Handles.QueueHandle target = handles.queueHandle(call.word(0));
    Span span = spanOf(copy, target.watched(), target.slot());
    if (span == null) {
      copy.submitTo(target.queue(), target.slot());
    } else {
      target
          .watched()
          .submit(span, target.queue(), () -> copy.submitTo(target.queue(), target.slot()));
    }
  }

  void fill(Arguments call) {
    Handles.QueueHandle target = handles.queueHandle(call.word(0));
    WorkQueue queue = target.queue();
    byte[] pattern =
        NativeMemory.segment(call.pointer(3), call.size(2)).toArray(ValueLayout.JAVA_BYTE);
    requireInside(call.pointer(1), call.size(4));
    long address = call.pointer(1);
    long sizeBytes = call.size(4);
    Span span =
        target.watched().operation(target.slot(), DataOperation.Kind.FILL, address, sizeBytes);
    if (span == null) {
      PatternFill.submit(queue, address, pattern, sizeBytes);
    } else {
      target
          .watched()
          .submit(span, queue, () -> PatternFill.submit(queue, address, pattern, sizeBytes));
    }
  }

  void register(Arguments call) {
    handles
        .device(call.word(0))
        .inside(
            device ->
                NativeMemory.putLong(
                    call.pointer(4), device.memory().pins().pin(call.pointer(1), call.word(2))));
  }

  void unregister(Arguments call) {
    handles.device(call.word(0)).inside(device -> device.memory().pins().unpin(call.pointer(1)));
  }

  private @Nullable Span spanOf(Copy copy, ApiWork work, DeviceSlot doer) {
    if (!work.isWatched()) {
      return null;
    }
    return work.copy(
        doer,
        new Copy(
            deviceSide(copy.toSlot(), copy.toAddress()),
            copy.toAddress(),
            deviceSide(copy.fromSlot(), copy.fromAddress()),
            copy.fromAddress(),
            copy.sizeBytes()));
  }

  /** Returns null for the host's memory, which C names by a host device. */
  private @Nullable DeviceSlot deviceSide(@Nullable DeviceSlot named, long address) {
    Block block = holding(address);
    boolean onHost =
        block != null ? block.kind() == MemoryKind.PINNED : named == null || named.hasHostMemory();
    return onHost ? null : named;
  }

  /** These functions know a block by its address alone, which two ranks may both give out. */
  private long allocateApart(OpenDevice device, MemoryKind kind, long sizeBytes) {
    long address = device.allocations().allocate(kind, sizeBytes);
    Map.Entry<Long, Block> last = blocks.lowerEntry(address + sizeBytes);
    if (last == null
        || last.getKey() + last.getValue().sizeBytes() <= address
        || !last.getValue().device().equals(last.getValue().slot().peek())) {
      return address;
    }
    try {
      return allocateApart(device, kind, sizeBytes);
    } finally {
      device.allocations().free(address);
    }
  }

  private void requireInside(long address, long sizeBytes) {
    Block block = holding(address);
    if (block != null && !block.device().equals(block.slot().peek())) {
      throw block.slot().gone();
    }
    if (block != null && sizeBytes > block.address() + block.sizeBytes() - address) {
      throw new OffloadException(
          ErrorCode.INVALID_SIZE,
          sizeBytes
              + " bytes from offset "
              + (address - block.address())
              + " reach past the end of an allocation of "
              + block.sizeBytes());
    }
  }
}
