package dev.gantry.tck;

import dev.gantry.DeviceInfo;
import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.spi.rpc.Call;
import dev.gantry.spi.rpc.Packet;
import dev.gantry.tck.Warp.Action;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ConcurrentMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** A call of a {@link Warp}, which holds its handler to all that {@link Call} demands. */
final class SimulatedCall implements Call, AutoCloseable {
  private static final long LIMIT_BYTES = 64 << 20;

  private record LanePacket(int lane, MemorySegment bytes) implements Packet {
    @Override
    public long getLong(int word) {
      return bytes.getAtIndex(ValueLayout.JAVA_LONG, word);
    }

    @Override
    public void setLong(int word, long value) {
      bytes.setAtIndex(ValueLayout.JAVA_LONG, word, value);
    }
  }

  private final KernelRun run;
  private final int opcode;
  private final List<Packet> packets;
  private final Thread owner = Thread.currentThread();
  private final Arena arena = Arena.ofConfined();
  private boolean started;
  private boolean received;
  private long allocatedBytes;

  SimulatedCall(KernelRun run, int opcode, int lanes) {
    this.run = run;
    this.opcode = opcode;
    packets =
        IntStream.range(0, lanes)
            .<Packet>mapToObj(
                lane -> new LanePacket(lane, MemorySegment.ofArray(new long[Warp.PACKET_WORDS])))
            .toList();
  }

  @Override
  public int opcode() {
    requireOpen();
    return opcode;
  }

  @Override
  public DeviceInfo device() {
    requireOpen();
    return run.image.device;
  }

  @Override
  public int lanes() {
    requireOpen();
    return packets.size();
  }

  @Override
  public List<Packet> receive() {
    List<byte[]> sent = take(Action.SEND);
    packets.forEach(
        packet -> packet.bytes().copyFrom(MemorySegment.ofArray(sent.get(packet.lane()))));
    received = true;
    return packets;
  }

  @Override
  public void send(Consumer<Packet> change) {
    requireOpen();
    for (Packet packet : packets) {
      if (!received) {
        packet.bytes().fill((byte) 0);
      }
      change.accept(packet);
    }
    give(Action.RECEIVE, packets.stream().map(Packet::bytes).toList());
  }

  @Override
  public List<MemorySegment> receiveBytes() {
    return inNativeMemory(take(Action.SEND_BYTES));
  }

  @Override
  public void sendBytes(List<MemorySegment> streams) {
    give(Action.RECEIVE_BYTES, streams);
  }

  @Override
  public List<MemorySegment> receiveBuffers() {
    return inNativeMemory(take(Action.SEND_BUFFER));
  }

  @Override
  public void sendBuffers(List<MemorySegment> buffers) {
    give(Action.RECEIVE_BUFFER, buffers);
  }

  @Override
  public MemorySegment allocate(long sizeBytes) {
    requireOpen();
    if (sizeBytes < 0 || sizeBytes > LIMIT_BYTES - allocatedBytes) {
      throw new OffloadException(
          ErrorCode.OUT_OF_RESOURCES, "the call needs more than " + LIMIT_BYTES + " bytes");
    }
    allocatedBytes += sizeBytes;
    return arena.allocate(sizeBytes + 1, 16).asSlice(0, sizeBytes);
  }

  @Override
  public long allocateOnDevice(long sizeBytes) {
    requireOpen();
    return run.image.allocate(sizeBytes);
  }

  @Override
  public void freeOnDevice(long address) {
    requireOpen();
    run.image.free(address);
  }

  @Override
  public ConcurrentMap<String, Object> state() {
    requireOpen();
    return run.image.state;
  }

  @Override
  public void prepareToEndProgram(String reason) {
    requireOpen();
    throw new OffloadException(ErrorCode.UNKNOWN, reason);
  }

  @Override
  public void close() {
    arena.close();
  }

  private List<byte[]> take(Action action) {
    requireOpen();
    started = true;
    return run.step(action);
  }

  private void give(Action action, List<MemorySegment> data) {
    requireOpen();
    if (!started) {
      throw run.image.misuse("a call starts with a receive, and the handler sent first");
    }
    if (data.size() != packets.size()) {
      throw run.image.misuse(
          "the handler sent " + data.size() + " streams to " + packets.size() + " lanes");
    }
    run.answer(action, data.stream().map(each -> each.toArray(ValueLayout.JAVA_BYTE)).toList());
  }

  private List<MemorySegment> inNativeMemory(List<byte[]> streams) {
    List<MemorySegment> segments = new ArrayList<>();
    for (byte[] stream : streams) {
      segments.add(allocate(stream.length).copyFrom(MemorySegment.ofArray(stream)));
    }
    return segments;
  }

  private void requireOpen() {
    if (!arena.scope().isAlive() || !owner.equals(Thread.currentThread())) {
      throw run.image.misuse("a call is good only on its own thread, while it is served");
    }
  }
}
