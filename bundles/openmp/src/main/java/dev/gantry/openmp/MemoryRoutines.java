package dev.gantry.openmp;

import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.core.device.DeviceSlot;
import dev.gantry.core.device.OpenDevice;
import dev.gantry.core.events.DataSpan;
import dev.gantry.core.events.Origin;
import dev.gantry.core.memory.Allocations;
import dev.gantry.core.memory.SizeClasses;
import dev.gantry.core.observe.Log;
import dev.gantry.core.observe.Topic;
import dev.gantry.core.program.Command;
import dev.gantry.core.tenant.Tenant;
import dev.gantry.core.transfer.Copy;
import dev.gantry.spi.ffi.NativeMemory;
import dev.gantry.spi.tool.DataOperation;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The {@code omp_target_*} routines, where a device is involved. Misuse throws and changes nothing.
 */
public final class MemoryRoutines {
  private final OpenMpRuntime runtime;

  /** Null unless it is a bundle's program. */
  private final @Nullable TenantAllocations owned;

  MemoryRoutines(OpenMpRuntime runtime, @Nullable Tenant tenant) {
    owned = tenant == null ? null : new TenantAllocations(tenant);
    this.runtime = runtime;
  }

  public long allocate(long deviceNumber, MemoryKind kind, long sizeBytes) {
    TargetDevice target = runtime.device(deviceNumber);
    OpenDevice device = target.slot.enter();
    try {
      DataSpan watched =
          runtime.watching.operation(target, DataOperation.Kind.ALLOCATE, 0, 0, sizeBytes);
      long address;
      if (watched == null) {
        address = allocate(target, device, kind, sizeBytes);
      } else {
        watched.around(() -> watched.allocated(allocate(target, device, kind, sizeBytes), 0));
        address = watched.deviceAddress();
      }
      if (runtime.log().shows(Topic.ALLOC)) {
        runtime
            .log()
            .trace(
                Topic.ALLOC,
                "device "
                    + deviceNumber
                    + ": allocated "
                    + sizeBytes
                    + " bytes at "
                    + Log.hex(address));
      }
      return address;
    } finally {
      target.slot.leave();
    }
  }

  /**
   * Frees what {@link #allocate} returned.
   *
   * @param anyDevice whether the number is only a guess, as libomp passes the default device of the
   *     moment for memory of its allocators
   */
  public void free(long deviceNumber, long address, boolean anyDevice) {
    if (freeOn(runtime.device(deviceNumber), address)) {
      return;
    }
    String reason = "it is not allocated there, or was freed before";
    for (TargetDevice other : runtime.devicesSoFar()) {
      OpenDevice device = other.slot.peek();
      Allocations.Allocation allocation =
          device == null ? null : device.allocations().holding(address);
      if (allocation != null) {
        if (anyDevice && freeOn(other, address)) {
          return;
        }
        reason =
            allocation.address() == address
                ? "it was allocated on device " + other.number
                : "it points inside the allocation at " + Log.hex(allocation.address());
      }
    }
    throw new OffloadException(
        ErrorCode.INVALID_ARGUMENT,
        "ignoring the free of " + Log.hex(address) + " on device " + deviceNumber + ": " + reason);
  }

  /** Copies between two devices, one of which may be {@link OpenMpRuntime#HOST}. */
  public void copy(
      long toDevice,
      long toBase,
      long toOffset,
      long fromDevice,
      long fromBase,
      long fromOffset,
      long sizeBytes) {
    TargetDevice to = ownerOf(toDevice, toBase, toOffset, sizeBytes);
    TargetDevice from = ownerOf(fromDevice, fromBase, fromOffset, sizeBytes);
    checkRange(to, toBase, toOffset, sizeBytes);
    checkRange(from, fromBase, fromOffset, sizeBytes);
    Copy copy =
        new Copy(
            to == null ? null : to.slot,
            toBase + toOffset,
            from == null ? null : from.slot,
            fromBase + fromOffset,
            sizeBytes);
    DataSpan watched = watch(copy, to, from);
    if (watched == null) {
      copy.run();
    } else {
      copyForTools(copy, Objects.requireNonNull(from == null ? to : from).slot, watched);
    }
    if (runtime.log().shows(Topic.DATA_TRANSFER)) {
      runtime
          .log()
          .trace(
              Topic.DATA_TRANSFER,
              "copied "
                  + sizeBytes
                  + " bytes from "
                  + place(from, fromBase + fromOffset)
                  + " to "
                  + place(to, toBase + toOffset));
    }
  }

  /** Throws unless a range lies within its allocation. */
  public void checkRange(long deviceNumber, long base, long sizeBytes) {
    checkRange(runtime.device(deviceNumber), base, 0, sizeBytes);
  }

  public void fill(long deviceNumber, long address, byte value, long sizeBytes) {
    TargetDevice target = runtime.device(deviceNumber);
    OpenDevice device = enterRange(target, address, 0, sizeBytes);
    try {
      if (target.data.isInPlace(address)) {
        NativeMemory.fill(address, value, sizeBytes);
        return;
      }
      Command fill = commands -> commands.fill(address, value, sizeBytes);
      DataSpan watched =
          runtime.watching.operation(target, DataOperation.Kind.FILL, 0, address, sizeBytes);
      if (watched == null) {
        device.run(fill);
      } else {
        watched.around(device, fill);
      }
    } finally {
      target.slot.leave();
    }
  }

  /** Returns the device address that corresponds to a host address, or 0. */
  public long mappedAddress(long deviceNumber, long hostAddress) {
    TargetDevice target = runtime.device(deviceNumber);
    target.enter();
    try {
      return target.data.deviceAddress(hostAddress);
    } finally {
      target.leave();
    }
  }

  /** Tells whether the device's kernels can use a host range as it is. */
  public boolean isAccessible(long deviceNumber, long hostAddress, long sizeBytes) {
    DeviceSlot slot = runtime.device(deviceNumber).slot;
    OpenDevice device = slot.peek();
    Allocations.Allocation allocation =
        device == null ? null : device.allocations().holding(hostAddress);
    return slot.info().sharesHostMemory()
        || (allocation != null
            && sizeBytes >= 0
            && sizeBytes <= allocation.address() + allocation.sizeBytes() - hostAddress);
  }

  public void associate(
      long deviceNumber, long hostAddress, long deviceBase, long deviceOffset, long sizeBytes) {
    TargetDevice target = runtime.device(deviceNumber);
    OpenDevice device = target.enter();
    try {
      requirePossible(deviceOffset, sizeBytes);
      device.allocations().checkRange(deviceBase, deviceOffset, sizeBytes);
      long address = deviceBase + deviceOffset;
      run(
          runtime.watching.operation(
              target, DataOperation.Kind.ASSOCIATE, hostAddress, address, sizeBytes),
          () -> target.data.associate(hostAddress, sizeBytes, address));
    } finally {
      target.leave();
    }
  }

  public void disassociate(long deviceNumber, long hostAddress) {
    TargetDevice target = runtime.device(deviceNumber);
    long address = target.data.deviceAddress(hostAddress);
    run(
        runtime.watching.operation(
            target, DataOperation.Kind.DISASSOCIATE, hostAddress, address, 0),
        () -> target.data.disassociate(hostAddress));
  }

  public long pin(long deviceNumber, long hostAddress, long sizeBytes) {
    DeviceSlot slot = runtime.device(deviceNumber).slot;
    OpenDevice device = slot.enter();
    try {
      return device.memory().pins().pin(hostAddress, sizeBytes);
    } finally {
      slot.leave();
    }
  }

  public void unpin(long deviceNumber, long hostAddress) {
    DeviceSlot slot = runtime.device(deviceNumber).slot;
    OpenDevice device = slot.enter();
    try {
      device.memory().pins().unpin(hostAddress);
    } finally {
      slot.leave();
    }
  }

  void freeAll() {
    if (owned != null) {
      owned.freeAll();
    }
  }

  private long allocate(TargetDevice target, OpenDevice device, MemoryKind kind, long sizeBytes) {
    return owned == null
        ? device.allocations().allocate(kind, sizeBytes, runtime.watching.slackBytes(target))
        : owned.allocate(target.slot, device, kind, sizeBytes);
  }

  private boolean free(TargetDevice target, OpenDevice device, long address) {
    return owned == null ? device.allocations().free(address) : owned.free(target.slot, address);
  }

  /** Returns null for the host's memory, which a device's copy engines may not know. */
  private @Nullable TargetDevice ownerOf(
      long deviceNumber, long base, long offset, long sizeBytes) {
    if (deviceNumber == OpenMpRuntime.HOST) {
      return null;
    }
    TargetDevice target = runtime.device(deviceNumber);
    requirePossible(offset, sizeBytes);
    return target.data.isInPlace(base + offset) ? null : target;
  }

  private boolean freeOn(TargetDevice target, long address) {
    OpenDevice device = target.slot.enter();
    try {
      Origin watched = runtime.watching.routine(target);
      boolean freed =
          watched == null
              ? free(target, device, address)
              : freeForTools(target, device, address, watched);
      if (freed && runtime.log().shows(Topic.ALLOC)) {
        runtime.log().trace(Topic.ALLOC, "device " + target.number + ": freed " + Log.hex(address));
      }
      return freed;
    } finally {
      target.slot.leave();
    }
  }

  private boolean freeForTools(
      TargetDevice target, OpenDevice device, long address, Origin origin) {
    Allocations.Allocation allocation = device.allocations().holding(address);
    if (allocation == null
        || allocation.address() != address
        || (owned != null && !owned.has(target.slot, address))) {
      // One that was lost with its device is still counted.
      return owned != null && owned.free(target.slot, address);
    }
    new DataSpan(origin, DataOperation.Kind.DELETE, 0, address, allocation.sizeBytes())
        .around(() -> free(target, device, address));
    return true;
  }

  private @Nullable DataSpan watch(
      Copy copy, @Nullable TargetDevice to, @Nullable TargetDevice from) {
    Watching watching = runtime.watching;
    if (from == null) {
      return to == null
          ? null
          : watching.operation(
              to,
              DataOperation.Kind.TO_DEVICE,
              copy.fromAddress(),
              copy.toAddress(),
              copy.sizeBytes());
    }
    if (to == null) {
      return watching.operation(
          from,
          DataOperation.Kind.FROM_DEVICE,
          copy.toAddress(),
          copy.fromAddress(),
          copy.sizeBytes());
    }
    DataSpan span =
        watching.operation(
            from, DataOperation.Kind.TO_PEER, 0, copy.fromAddress(), copy.sizeBytes());
    return span == null ? null : span.to(to.seen, copy.toAddress());
  }

  private static void copyForTools(Copy copy, DeviceSlot slot, DataSpan span) {
    Command command = span.peer().isEmpty() ? copy.commandOn(slot) : null;
    if (command == null) {
      span.around(copy::run);
    } else {
      slot.inside(device -> span.around(device, command));
    }
  }

  private static void run(@Nullable DataSpan watched, Runnable work) {
    if (watched == null) {
      work.run();
    } else {
      watched.around(work);
    }
  }

  private static void checkRange(
      @Nullable TargetDevice target, long base, long offset, long sizeBytes) {
    if (target != null) {
      enterRange(target, base, offset, sizeBytes);
      target.slot.leave();
    }
  }

  /** Enters the gate, unless the range is refused. */
  private static OpenDevice enterRange(
      TargetDevice target, long base, long offset, long sizeBytes) {
    requirePossible(offset, sizeBytes);
    OpenDevice device = target.slot.enter();
    try {
      device.allocations().checkRange(base, offset, sizeBytes);
      return device;
    } catch (Throwable failure) {
      target.slot.leave();
      throw OffloadException.from(failure).within("device " + target.number);
    }
  }

  private static void requirePossible(long offset, long sizeBytes) {
    if (offset < 0
        || offset > SizeClasses.MAX_BYTES
        || sizeBytes < 0
        || sizeBytes > SizeClasses.MAX_BYTES) {
      throw new OffloadException(
          ErrorCode.INVALID_SIZE,
          "a size of "
              + Long.toUnsignedString(sizeBytes)
              + " bytes at offset "
              + Long.toUnsignedString(offset)
              + " is impossible");
    }
  }

  private static String place(@Nullable TargetDevice target, long address) {
    return Log.hex(address) + (target == null ? " on the host" : " on device " + target.number);
  }
}
