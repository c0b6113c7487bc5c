package dev.gantry.api.service;

import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.api.Buffer;
import dev.gantry.core.concurrent.Releases;
import dev.gantry.core.device.DeviceSlot;
import dev.gantry.core.device.Ledger;
import dev.gantry.core.device.OpenDevice;
import dev.gantry.core.device.Worker;
import dev.gantry.core.events.Span;
import dev.gantry.core.observe.Meter;
import dev.gantry.core.queue.LastUses;
import dev.gantry.core.transfer.Copy;
import dev.gantry.spi.Global;
import dev.gantry.spi.ffi.NativeMemory;
import dev.gantry.spi.tool.DataOperation;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** An allocation, or a view of memory that something else owns. */
final class BufferView implements Buffer {
  /** Memory with its owner, and its segment once somebody has asked for that. */
  private static final class Storage {
    final DeviceView view;
    final OpenDevice device;
    final MemoryKind kind;
    @Nullable Arena segments;

    Storage(DeviceView view, OpenDevice device, MemoryKind kind) {
      this.view = view;
      this.device = device;
      this.kind = kind;
    }

    @SuppressWarnings("MustBeClosedChecker") // free() closes it.
    synchronized Arena segments() {
      if (segments == null) {
        segments = Arena.ofShared();
      }
      return segments;
    }

    void free(long address, long sizeBytes, LastUses uses, Ledger.Charge charge, Runnable letGo) {
      closeSegments();
      charge.close();
      device
          .queues()
          .releaseAfter(
              uses,
              () -> view.watched.free(view.slot, device, address, sizeBytes),
              () -> Releases.all(charge::refund, letGo));
    }

    private synchronized void closeSegments() {
      if (segments != null) {
        segments.close();
      }
    }
  }

  final long address;

  /** That of the memory, which a use has to acquire. */
  final Lifetime lifetime;

  private final Storage storage;
  private final long sizeBytes;
  private final boolean owns;
  private volatile boolean viewClosed;

  private BufferView(
      Storage storage, Lifetime lifetime, long address, long sizeBytes, boolean owns) {
    this.storage = storage;
    this.lifetime = lifetime;
    this.address = address;
    this.sizeBytes = sizeBytes;
    this.owns = owns;
  }

  /** The last argument runs once the memory is free, or its device gone and all uses over. */
  static BufferView ofAllocation(
      DeviceView view,
      OpenDevice device,
      MemoryKind kind,
      long address,
      long sizeBytes,
      Ledger.Charge charge,
      Runnable letGo) {
    Storage storage = new Storage(view, device, kind);
    return new BufferView(
        storage,
        view.lifetimeOn(device)
            .ownQueued("the buffer", uses -> storage.free(address, sizeBytes, uses, charge, letGo)),
        address,
        sizeBytes,
        true);
  }

  static BufferView ofGlobal(DeviceView view, OpenDevice device, Lifetime program, Global global) {
    return new BufferView(
        new Storage(view, device, MemoryKind.DEVICE),
        program,
        global.deviceAddress(),
        global.sizeBytes(),
        false);
  }

  /** Returns the implementation of a buffer that is open, and whose device has not gone. */
  static BufferView of(@Nullable Object buffer) {
    BufferView view = Lifetime.cast(BufferView.class, buffer, "the buffer");
    view.lifetime.requireOpen();
    if (view.viewClosed) {
      throw Lifetime.closed("the buffer");
    }
    if (!view.storage.device.equals(view.device().slot.peek())) {
      throw view.device().slot.gone();
    }
    return view;
  }

  /** Describes a copy of all of {@code source} into this buffer. */
  Copy copyOf(BufferView source) {
    requireRange(0, source.sizeBytes);
    return new Copy(copySlot(), address, source.copySlot(), source.address, source.sizeBytes);
  }

  @Override
  public DeviceView device() {
    return storage.view;
  }

  @Override
  public MemoryKind kind() {
    return storage.kind;
  }

  @Override
  public long address() {
    Worker worker = of(this).storage.device.worker();
    long known =
        worker == null || kind() == MemoryKind.DEVICE ? address : worker.kernelAddressOf(address);
    if (known == 0) {
      throw new OffloadException(
          ErrorCode.INVALID_ARGUMENT,
          "kernels cannot reach the pinned buffer: it is isolated, and its driver cannot lock host memory");
    }
    return known;
  }

  @Override
  public long sizeBytes() {
    return sizeBytes;
  }

  @Override
  public BufferView slice(long offset, long sliceBytes) {
    of(this).requireRange(offset, sliceBytes);
    return new BufferView(storage, lifetime, address + offset, sliceBytes, false);
  }

  @Override
  public MemorySegment segment() {
    if (of(this).kind() == MemoryKind.DEVICE) {
      throw new OffloadException(
          ErrorCode.UNSUPPORTED,
          "device memory has no segment; use read and write, or pinned or shared memory");
    }
    lifetime.acquire();
    try {
      return NativeMemory.segment(address, sizeBytes).reinterpret(storage.segments(), null);
    } finally {
      lifetime.leave();
    }
  }

  @Override
  public Buffer write(MemorySegment source) {
    transfer(source, true);
    return this;
  }

  @Override
  public void read(MemorySegment destination) {
    transfer(destination, false);
  }

  @Override
  public void close() {
    viewClosed = true;
    if (owns) {
      lifetime.close();
    }
  }

  /** Copies between segments, whose own checks keep a closed one from being touched. */
  static void copy(MemorySegment to, MemorySegment from) {
    try {
      to.copyFrom(from);
    } catch (IllegalStateException | IllegalArgumentException | WrongThreadException unusable) {
      throw new OffloadException(
          ErrorCode.INVALID_ARGUMENT,
          "the segment cannot be used: " + unusable.getMessage(),
          unusable);
    }
  }

  private void transfer(MemorySegment host, boolean toDevice) {
    of(this).requireRange(0, host.byteSize());
    DeviceSlot slot = device().slot;
    Lifetime.using(
        new Lifetime[] {lifetime},
        () -> {
          slot.enter(storage.device);
          try {
            Span span =
                device()
                    .watched
                    .operation(
                        slot,
                        toDevice ? DataOperation.Kind.TO_DEVICE : DataOperation.Kind.FROM_DEVICE,
                        address,
                        host.byteSize());
            if (span == null) {
              move(host, toDevice);
            } else {
              span.around(() -> move(host, toDevice));
            }
          } finally {
            slot.leave();
          }
        });
  }

  private void move(MemorySegment host, boolean toDevice) {
    DeviceSlot slot = device().slot;
    if (kind() == MemoryKind.DEVICE && !storage.device.isInHostMemory(address, host.byteSize())) {
      storage
          .device
          .memory()
          .inChunks(
              host.byteSize(),
              (staging, offset, part) ->
                  stage(host.asSlice(offset, part), staging, address + offset, toDevice));
      return;
    }
    MemorySegment memory = NativeMemory.segment(address, host.byteSize());
    copy(toDevice ? memory : host, toDevice ? host : memory);
    Meter meter = slot.meter();
    if (meter != null) {
      meter.copied(toDevice ? Meter.Way.TO_DEVICE : Meter.Way.TO_HOST, host.byteSize());
    }
  }

  private void stage(MemorySegment host, long staging, long deviceAddress, boolean toDevice) {
    MemorySegment staged = NativeMemory.segment(staging, host.byteSize());
    if (toDevice) {
      copy(staged, host);
      storage.device.copyToDevice(deviceAddress, staging, host.byteSize());
    } else {
      storage.device.copyToHost(staging, deviceAddress, host.byteSize());
      copy(host, staged);
    }
  }

  private @Nullable DeviceSlot copySlot() {
    return kind() == MemoryKind.PINNED ? null : device().slot;
  }

  private void requireRange(long offset, long rangeBytes) {
    if (offset < 0 || rangeBytes < 0 || offset > sizeBytes - rangeBytes) {
      throw new OffloadException(
          ErrorCode.INVALID_SIZE,
          rangeBytes + " bytes at offset " + offset + " do not fit a buffer of " + sizeBytes);
    }
  }
}
