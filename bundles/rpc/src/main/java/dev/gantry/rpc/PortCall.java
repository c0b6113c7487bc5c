package dev.gantry.rpc;

import dev.gantry.DeviceInfo;
import dev.gantry.spi.rpc.Call;
import dev.gantry.spi.rpc.Packet;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ConcurrentMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A port as a handler sees it. It is reused, and an exchange of packets allocates nothing. */
final class PortCall implements Call {
  private static final int ALIGNMENT = 16;

  private final Port port;
  private final ProgramEnd programEnd;
  private final Streams streams;
  private final List<LanePacket> packets = new ArrayList<>();
  private final List<Packet> view = Collections.unmodifiableList(packets);
  private final LanePacket[] spare = new LanePacket[Long.SIZE];
  private final Thread owner = Thread.currentThread();

  private boolean open;
  private boolean received;
  private long allocatedBytes;
  private @Nullable Arena scratch;

  PortCall(Port port, ProgramEnd programEnd) {
    this.port = port;
    this.programEnd = programEnd;
    streams = new Streams(port, this::allocate);
    Arrays.setAll(spare, LanePacket::new);
  }

  void begin() {
    int count = Long.bitCount(port.laneMask);
    while (packets.size() > count) {
      packets.removeLast();
    }
    while (packets.size() < count) {
      packets.add(spare[packets.size()]);
    }
    open = true;
    received = false;
    allocatedBytes = 0;
  }

  void end() {
    open = false;
    if (scratch != null) {
      scratch.close();
      scratch = null;
    }
  }

  @Override
  public int opcode() {
    return port.opcode();
  }

  @Override
  public DeviceInfo device() {
    return port.session.link.device().info();
  }

  @Override
  public int lanes() {
    return packets.size();
  }

  @Override
  public List<Packet> receive() {
    requireOpen();
    long address = port.beginReceive();
    int lane = 0;
    for (long mask = port.laneMask; mask != 0; mask &= mask - 1) {
      spare[lane++].read(address + Streams.packetOffset(mask));
    }
    received = true;
    return view;
  }

  @Override
  public void send(Consumer<Packet> change) {
    requireOpen();
    for (int lane = 0; lane < packets.size(); lane++) {
      if (!received) {
        spare[lane].clear();
      }
      change.accept(spare[lane]);
    }
    long address = port.beginSend();
    int lane = 0;
    for (long mask = port.laneMask; mask != 0; mask &= mask - 1) {
      spare[lane++].write(address + Streams.packetOffset(mask));
    }
    port.handOver();
  }

  @Override
  public List<MemorySegment> receiveBytes() {
    requireOpen();
    return streams.receive(Streams.Form.LLVM);
  }

  @Override
  public void sendBytes(List<MemorySegment> data) {
    requireOneForEachLane(data);
    streams.send(data, Streams.Form.LLVM);
  }

  @Override
  public List<MemorySegment> receiveBuffers() {
    requireOpen();
    return streams.receive(bufferForm());
  }

  @Override
  public void sendBuffers(List<MemorySegment> data) {
    requireOneForEachLane(data);
    streams.send(data, bufferForm());
  }

  @Override
  @SuppressWarnings("MustBeClosedChecker") // The end of the call closes it.
  public MemorySegment allocate(long sizeBytes) {
    requireOpen();
    long limitBytes = port.session.maxCallBytes;
    if (sizeBytes < 0 || sizeBytes > limitBytes - allocatedBytes) {
      throw RpcServer.beyondLimit(sizeBytes, limitBytes);
    }
    allocatedBytes += sizeBytes;
    if (scratch == null) {
      scratch = Arena.ofConfined();
    }
    return scratch.allocate(sizeBytes + 1, ALIGNMENT).asSlice(0, sizeBytes);
  }

  @Override
  public long allocateOnDevice(long sizeBytes) {
    return port.session.link.heap().allocate(sizeBytes);
  }

  @Override
  public void freeOnDevice(long address) {
    port.session.link.heap().free(address);
  }

  @Override
  public ConcurrentMap<String, Object> state() {
    return port.session.link.state();
  }

  @Override
  public void prepareToEndProgram(String reason) {
    programEnd.prepare(reason);
  }

  private Streams.Form bufferForm() {
    return device().kind() == DeviceInfo.Kind.CPU ? Streams.Form.BY_ADDRESS : Streams.Form.WIDE;
  }

  private void requireOneForEachLane(List<MemorySegment> data) {
    requireOpen();
    if (data.size() != lanes()) {
      throw new IllegalArgumentException(data.size() + " streams for " + lanes() + " lanes");
    }
  }

  private void requireOpen() {
    if (!open || !owner.equals(Thread.currentThread())) {
      throw new IllegalStateException("a call is good only on its own thread, while it is served");
    }
  }
}
