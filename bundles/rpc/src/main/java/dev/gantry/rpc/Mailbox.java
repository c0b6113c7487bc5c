package dev.gantry.rpc;

import dev.gantry.DeviceInfo;
import dev.gantry.DeviceProperty;
import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.memory.MemoryPool;
import dev.gantry.core.memory.SizeClasses;
import dev.gantry.core.rpc.RpcService;
import dev.gantry.spi.RemoteAccess;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The pinned memory that a kernel and the server share, in LLVM 22's layout: for each port a flag
 * that the server writes, a flag that the client writes, a header, and a packet for each lane. The
 * server owns a port's packets while its flags differ.
 *
 * <p>Once it is closed, a thread that still polls it gets an {@link IllegalStateException}. One
 * that holds a port uses plain addresses, so the memory then stays.
 */
final class Mailbox {
  static final int PACKET_BYTES = 64;

  // What a header's spare word tells Gantry's client. launcher/device/src/rpc has the same.
  static final int STOP_THREADS = 0x53544F50;
  static final int STOP_BY_TRAP = 0x54524150;

  private static final int MAX_PORTS = 4096;
  private static final int PROCESSOR_PORTS = 256;
  private static final int FLAGS_PER_LINE = 16;

  /** Before the flags: a doorbell of zeros, which tells later clients that the server polls. */
  private static final int DOORBELL = 0;

  /** Then the number of running launches, by which a client can tell that nobody is listening. */
  private static final int RUNNING = 64;

  private static final int REPLIES = 128;
  private static final int HEADER_BYTES = 16;
  private static final int STOP = 12;

  // The sizes of the image's record of the mailbox.
  private static final int CLIENT_BYTES = 552;
  private static final int CLIENT_WITH_DOORBELL_BYTES = 2096;

  private static final VarHandle INT = ValueLayout.JAVA_INT.varHandle();

  final int ports;
  final int lanes;

  /** The server's record of the mailbox, as LLVM's headers after 22 have it. */
  final MemorySegment serverRecord;

  private final MemoryPool pool;
  private final Arena lifetime = Arena.ofShared();
  private final MemorySegment memory;
  private final long blockBytes;
  private final long requests;
  private final long headers;
  private final long packets;

  /** What a remote device's kernels use in its place. */
  private final RemoteAccess.@Nullable Mirror mirror;

  Mailbox(DeviceInfo device, MemoryPool pinned, @Nullable RemoteAccess remote) {
    lanes = (int) Math.max(1, device.property(DeviceProperty.THREADS_PER_WARP));
    if (lanes > Long.SIZE) {
      throw new OffloadException(
          ErrorCode.UNSUPPORTED, "a warp of " + lanes + " threads cannot call the host");
    }
    // A GPU need not let a warp go on while another spins, so each should find a port at once.
    long warps =
        device.computeUnits()
            * device.property(DeviceProperty.MAX_THREADS_PER_COMPUTE_UNIT)
            / lanes;
    ports = Math.clamp(SizeClasses.roundUp(warps, FLAGS_PER_LINE), PROCESSOR_PORTS, MAX_PORTS);
    requests = REPLIES + (long) ports * Integer.BYTES;
    headers = requests + (long) ports * Integer.BYTES;
    packets = headers + (long) ports * HEADER_BYTES;
    pool = pinned;
    blockBytes = SizeClasses.blockBytes(packetsOffset(ports), PACKET_BYTES);
    memory =
        MemorySegment.ofAddress(pool.allocate(blockBytes)).reinterpret(blockBytes, lifetime, null);
    memory.asSlice(0, packets).fill((byte) 0);
    serverRecord =
        record(
            Arena.ofAuto(),
            memory.address(),
            CLIENT_WITH_DOORBELL_BYTES,
            DOORBELL,
            requests,
            REPLIES,
            headers,
            packets);
    mirror = remote == null ? null : mirrorOn(remote);
  }

  /**
   * Returns what an image's record has to hold, with no port locked. Its size tells its version.
   */
  MemorySegment clientRecord(Arena arena, long sizeBytes) {
    if (sizeBytes != CLIENT_BYTES && sizeBytes != CLIENT_WITH_DOORBELL_BYTES) {
      throw new OffloadException(
          ErrorCode.INVALID_BINARY,
          RpcService.CLIENT + " has " + sizeBytes + " bytes, where LLVM 22's has " + CLIENT_BYTES);
    }
    long base = mirror == null ? memory.address() : mirror.deviceAddress();
    return sizeBytes == CLIENT_BYTES
        ? record(arena, base, sizeBytes, REPLIES, requests, headers, packets)
        : record(arena, base, sizeBytes, DOORBELL, REPLIES, requests, headers, packets);
  }

  int addRunning(int change) {
    if (mirror == null) {
      return (int) INT.getAndAdd(memory, (long) RUNNING, change) + change;
    }
    synchronized (mirror) {
      int running = (int) INT.getAndAdd(memory, (long) RUNNING, change) + change;
      mirror.write(RUNNING, running);
      return running;
    }
  }

  boolean isAnyRunning() {
    return (int) INT.getVolatile(memory, (long) RUNNING) > 0;
  }

  /** Tells whether the server owns a port's packets. */
  boolean isOwned(int port) {
    return (int) INT.getAcquire(memory, requests + flagOffset(port))
        != (int) INT.getAcquire(memory, REPLIES + flagOffset(port));
  }

  /** Returns the first port from a given one that {@link #isOwned}, or -1. */
  int nextOwned(int first) {
    VarHandle.acquireFence();
    long from = flagOffset(first);
    long offset =
        MemorySegment.mismatch(memory, REPLIES + from, requests, memory, requests + from, headers);
    return offset < 0 ? -1 : first + (int) (offset / Integer.BYTES);
  }

  long requestAddress(int port) {
    return memory.address() + requests + flagOffset(port);
  }

  long replyAddress(int port) {
    return memory.address() + REPLIES + flagOffset(port);
  }

  long headerAddress(int port) {
    return memory.address() + headers + (long) port * HEADER_BYTES;
  }

  long packetsAddress(int port) {
    return memory.address() + packetsOffset(port);
  }

  /** Reads a port's first packet, so that it is on its way to the cache before it is needed. */
  void prefetch(int port) {
    int _ = (int) INT.getOpaque(memory, packetsOffset(port));
  }

  void stopClients(int how) {
    for (int port = 0; port < ports; port++) {
      long offset = headers + (long) port * HEADER_BYTES + STOP;
      INT.setVolatile(memory, offset, how);
      if (mirror != null) {
        mirror.write(offset, how);
      }
    }
  }

  /** Answers whatever is asked with zeros, which gets any client to the end of its call. */
  boolean answerBlank() {
    boolean any = false;
    for (int port = nextOwned(0); port >= 0; port = nextOwned(port + 1)) {
      int request = (int) INT.getAcquire(memory, requests + flagOffset(port));
      memory.asSlice(packetsOffset(port), (long) lanes * PACKET_BYTES).fill((byte) 0);
      INT.setRelease(memory, REPLIES + flagOffset(port), request);
      any = true;
    }
    return any;
  }

  /** Ends polling, and then asks whether a thread took a port before that and still holds it. */
  void close(BooleanSupplier isHeld) {
    if (mirror != null) {
      mirror.close();
    }
    lifetime.close();
    if (!isHeld.getAsBoolean()) {
      pool.release(memory.address(), blockBytes);
    }
  }

  private static long flagOffset(int port) {
    return (long) port * Integer.BYTES;
  }

  private long packetsOffset(int port) {
    return packets + (long) port * lanes * PACKET_BYTES;
  }

  private RemoteAccess.Mirror mirrorOn(RemoteAccess remote) {
    RemoteAccess.Part header = new RemoteAccess.Part(headers, HEADER_BYTES);
    RemoteAccess.Part data = new RemoteAccess.Part(packets, lanes * PACKET_BYTES);
    return remote.mirror(
        memory.address(),
        new RemoteAccess.Layout(
            blockBytes, ports, requests, REPLIES, List.of(header, data), List.of(data)));
  }

  private MemorySegment record(Arena arena, long base, long sizeBytes, long... offsets) {
    MemorySegment record = arena.allocate(sizeBytes, Long.BYTES);
    record.set(ValueLayout.JAVA_INT, 0, ports);
    for (int index = 0; index < offsets.length; index++) {
      record.setAtIndex(ValueLayout.JAVA_LONG, index + 1L, base + offsets[index]);
    }
    return record;
  }
}
