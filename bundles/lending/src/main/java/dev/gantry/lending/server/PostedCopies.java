package dev.gantry.lending.server;

import dev.gantry.lending.wire.Message;
import dev.gantry.lending.wire.Wire;
import dev.gantry.spi.Commands;
import dev.gantry.spi.ffi.NativeMemory;

/**
 * The copies that come before all later work of a device. A processor's are done as they arrive.
 */
final class PostedCopies {
  private final LentDevice device;

  /** Guarded by the wire's lock. */
  private Message waiting = new Message();

  /** Guarded by this, under which the wire's lock ranks. */
  private Message running = new Message();

  private volatile boolean any;

  PostedCopies(LentDevice device) {
    this.device = device;
  }

  /** Hold the wire's lock. */
  void receive(Message from, int sizeBytes) {
    if (!device.hasHostMemory) {
      waiting.putBytes(from.take(sizeBytes), sizeBytes);
      any = true;
      return;
    }
    for (int rest = from.remaining() - sizeBytes; from.remaining() > rest; ) {
      long address = from.getLong();
      int part = from.getInt();
      NativeMemory.copy(address, from.take(part), part);
    }
  }

  void finish(Wire wire) {
    if (any) {
      runAll(wire);
    }
  }

  private synchronized void runAll(Wire wire) {
    wire.locked(
        () -> {
          Message spare = running.clear();
          running = waiting;
          waiting = spare;
        });
    Commands commands = device.begin();
    try {
      while (running.remaining() > 0) {
        long address = running.getLong();
        int part = running.getInt();
        commands.copyToDevice(address, running.take(part), part);
      }
    } finally {
      device.finish(commands);
    }
    wire.locked(() -> any = waiting.size() > 0);
  }
}
