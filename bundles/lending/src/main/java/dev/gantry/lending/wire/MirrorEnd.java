package dev.gantry.lending.wire;

import dev.gantry.spi.RemoteAccess;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;

/** One side of a {@link RemoteAccess.Mirror}. Hold the wire's lock. */
public final class MirrorEnd {
  private static final int MAX_PORTS = 1 << 16;
  private static final int MAX_PARTS = 8;
  private static final int MAX_PART_BYTES = 16 * 1024;
  private static final int MAX_BLOCK_BYTES = 1 << 28;
  private static final VarHandle INT = ValueLayout.JAVA_INT.varHandle();

  public final int number;
  private final MemorySegment block;
  private final MemorySegment ownFlags;
  private final MemorySegment otherFlags;
  private final MemorySegment sentFlags;
  private final List<RemoteAccess.Part> outgoing;
  private final List<RemoteAccess.Part> incoming;
  private final int ports;
  private final boolean hasCalls;

  public MirrorEnd(int number, long address, RemoteAccess.Layout layout, boolean besideDevice) {
    this.number = number;
    ports = layout.ports();
    hasCalls = !layout.toDevice().isEmpty();
    block = NativeMemory.segment(address, layout.sizeBytes());
    long flagBytes = (long) ports * Integer.BYTES;
    ownFlags = block.asSlice(besideDevice ? layout.deviceFlags() : layout.hostFlags(), flagBytes);
    otherFlags = block.asSlice(besideDevice ? layout.hostFlags() : layout.deviceFlags(), flagBytes);
    sentFlags = Arena.ofAuto().allocate(flagBytes, Long.BYTES);
    outgoing = besideDevice ? layout.toHost() : layout.toDevice();
    incoming = besideDevice ? layout.toDevice() : layout.toHost();
  }

  public static void write(RemoteAccess.Layout layout, Message to) {
    to.putInt(Math.toIntExact(layout.sizeBytes()))
        .putInt(layout.ports())
        .putInt((int) layout.deviceFlags())
        .putInt((int) layout.hostFlags());
    for (List<RemoteAccess.Part> parts : List.of(layout.toHost(), layout.toDevice())) {
      to.putInt(parts.size());
      parts.forEach(part -> to.putInt(part.elementBytes()).putInt((int) part.offset()));
    }
  }

  /** Reads a layout, and checks that all of it lies within its block. */
  public static RemoteAccess.Layout read(Message from) {
    int sizeBytes = from.getInt(MAX_BLOCK_BYTES);
    int ports = from.getInt(MAX_PORTS);
    int lastFlags = sizeBytes - ports * Integer.BYTES;
    return new RemoteAccess.Layout(
        sizeBytes,
        ports,
        aligned(from, lastFlags),
        aligned(from, lastFlags),
        readParts(from, sizeBytes, ports),
        readParts(from, sizeBytes, ports));
  }

  public long address() {
    return block.address();
  }

  public long sizeBytes() {
    return block.byteSize();
  }

  /** Tells whether kernels wait for the host here. */
  public boolean hasCalls() {
    return hasCalls;
  }

  /** Sends the ports whose flags this side has changed. */
  public void sendChanges(Wire wire, int rank) {
    long end = ownFlags.byteSize();
    for (long at = 0; at < end; at += Integer.BYTES) {
      long distance = MemorySegment.mismatch(ownFlags, at, end, sentFlags, at, end);
      if (distance < 0) {
        return;
      }
      at = (at + distance) & -Integer.BYTES;
      int flag = (int) INT.getAcquire(ownFlags, at);
      INT.set(sentFlags, at, flag);
      int port = (int) (at / Integer.BYTES);
      Message message = wire.begin(Protocol.PORT, number).putInt(port).putInt(flag);
      for (RemoteAccess.Part part : outgoing) {
        message.putBytes(addressOf(part, port), part.elementBytes());
      }
      wire.send(rank);
    }
  }

  public void receivePort(Message message) {
    int port = message.getInt(ports - 1);
    int flag = message.getInt();
    for (RemoteAccess.Part part : incoming) {
      NativeMemory.copy(
          addressOf(part, port), message.take(part.elementBytes()), part.elementBytes());
    }
    INT.setRelease(otherFlags, (long) port * Integer.BYTES, flag);
  }

  public void receiveWord(Message message) {
    INT.setRelease(
        block, (long) aligned(message, (int) block.byteSize() - Integer.BYTES), message.getInt());
  }

  private long addressOf(RemoteAccess.Part part, int port) {
    return block.address() + part.offset() + (long) port * part.elementBytes();
  }

  private static int aligned(Message from, int limit) {
    return from.getInt(limit) & -Integer.BYTES;
  }

  private static List<RemoteAccess.Part> readParts(Message from, int sizeBytes, int ports) {
    List<RemoteAccess.Part> parts = new ArrayList<>();
    for (int left = from.getInt(MAX_PARTS); left > 0; left--) {
      int elementBytes = from.getInt(MAX_PART_BYTES);
      parts.add(new RemoteAccess.Part(from.getInt(sizeBytes - ports * elementBytes), elementBytes));
    }
    return parts;
  }
}
