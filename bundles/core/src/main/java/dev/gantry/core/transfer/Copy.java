package dev.gantry.core.transfer;

import dev.gantry.DeviceInfo;
import dev.gantry.core.device.DeviceSlot;
import dev.gantry.core.device.OpenDevice;
import dev.gantry.core.program.Command;
import dev.gantry.core.queue.WorkQueue;
import dev.gantry.spi.ffi.NativeMemory;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A copy between any two memories; a null slot stands for the host's. */
public record Copy(
    @Nullable DeviceSlot toSlot,
    long toAddress,
    @Nullable DeviceSlot fromSlot,
    long fromAddress,
    long sizeBytes) {
  /** Returns the one command with which a device does it, or null if that device cannot. */
  public @Nullable Command commandOn(DeviceSlot slot) {
    boolean toOwn = isOwn(toSlot, toAddress, slot);
    boolean fromOwn = isOwn(fromSlot, fromAddress, slot);
    if (toOwn && fromOwn) {
      return commands -> commands.copyOnDevice(toAddress, fromAddress, sizeBytes);
    }
    if (toOwn && isHostMemory(fromSlot, fromAddress)) {
      return commands -> commands.copyToDevice(toAddress, fromAddress, sizeBytes);
    }
    if (fromOwn && isHostMemory(toSlot, toAddress)) {
      return commands -> commands.copyToHost(toAddress, fromAddress, sizeBytes);
    }
    if (toSlot != null
        && fromSlot != null
        && (toOwn || fromOwn)
        && reaches(slot, toOwn ? fromSlot : toSlot)) {
      DeviceInfo to = toSlot.info();
      DeviceInfo from = fromSlot.info();
      return commands -> commands.copyBetween(to, toAddress, from, fromAddress, sizeBytes);
    }
    return null;
  }

  /** Submits it to a queue of a device, as a host function if that device cannot do it. */
  public void submitTo(WorkQueue queue, DeviceSlot slot) {
    Command command = commandOn(slot);
    if (command != null) {
      queue.submit(command);
    } else {
      queue.callHost(this::run);
    }
  }

  /** Copies and waits. The caller need not be inside any gate. */
  public void run() {
    DeviceSlot first =
        toSlot == null || (fromSlot != null && toSlot.hasHostMemory()) ? fromSlot : toSlot;
    if (first == null) {
      NativeMemory.copy(toAddress, fromAddress, sizeBytes);
      return;
    }
    OpenDevice device = first.enter();
    try {
      // Only its gate keeps the memory of another worker in place.
      boolean apart =
          fromSlot != null && fromSlot.isIsolated() && !fromSlot.sharesProcessWith(first);
      Command command = apart ? null : commandOn(first);
      if (command != null) {
        device.run(command);
      } else {
        runThroughHost(device, Objects.requireNonNull(fromSlot));
      }
    } finally {
      first.leave();
    }
  }

  private void runThroughHost(OpenDevice destination, DeviceSlot sourceSlot) {
    OpenDevice source = sourceSlot.enter();
    try {
      source
          .memory()
          .inChunks(
              sizeBytes,
              (staging, done, part) -> {
                source.copyToHost(staging, fromAddress + done, part);
                destination.copyToDevice(toAddress + done, staging, part);
              });
    } finally {
      sourceSlot.leave();
    }
  }

  /** Tells whether a device's own copies can reach another's memory. */
  private static boolean reaches(DeviceSlot slot, DeviceSlot peer) {
    if (!slot.driverName().equals(peer.driverName()) || !slot.sharesProcessWith(peer)) {
      return false;
    }
    OpenDevice device = slot.enter();
    try {
      return device.connect(peer.info());
    } finally {
      slot.leave();
    }
  }

  private boolean isOwn(@Nullable DeviceSlot side, long address, DeviceSlot slot) {
    return slot.equals(side) || (isHostMemory(slot, address) && isHostMemory(side, address));
  }

  /** Of a worker's processor, this process can use only the memory that the two share. */
  private boolean isHostMemory(@Nullable DeviceSlot side, long address) {
    if (side == null || !side.shared().hasHostMemory()) {
      return side == null;
    }
    OpenDevice device = side.peek();
    return !side.isIsolated() || (device != null && device.isInHostMemory(address, sizeBytes));
  }
}
