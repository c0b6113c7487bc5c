package dev.gantry.lending.client;

import dev.gantry.DeviceInfo;
import dev.gantry.DeviceProperty;
import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.driver.kit.StreamQueue;
import dev.gantry.lending.wire.AddressRange;
import dev.gantry.lending.wire.Message;
import dev.gantry.lending.wire.Protocol;
import dev.gantry.lending.wire.Wire;
import dev.gantry.spi.Device;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.PeerCopy;
import dev.gantry.spi.Program;
import dev.gantry.spi.Queue;
import dev.gantry.spi.RemoteAccess;
import dev.gantry.spi.Timing;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;

/** A device that another rank has opened for this one. */
sealed class RemoteDevice implements Device, PeerCopy, Timing, RemoteAccess permits LocalDevice {
  private static final int MAX_POSTED_BYTES = 64 * 1024;

  final Cluster cluster;
  final Loan loan;
  final Addressee addressee;

  RemoteDevice(Cluster cluster, Loan loan) {
    this.cluster = cluster;
    this.loan = loan;
    addressee = new Addressee(loan.rank(), loan.number());
    run(Protocol.OPEN, _ -> {});
  }

  @Override
  public long allocate(MemoryKind kind, long sizeBytes, long alignment) {
    return switch (kind) {
      case PINNED -> AddressRange.PINNED.map(sizeBytes, alignment);
      case SHARED ->
          throw new OffloadException(
              ErrorCode.UNSUPPORTED,
              loan.info().uid() + " is another rank's, and shares no memory with this one");
      case DEVICE ->
          requireNotPinned(
              ask(
                  Protocol.ALLOCATE,
                  request -> request.putLong(sizeBytes).putLong(alignment),
                  Message::getLong));
    };
  }

  @Override
  public void free(MemoryKind kind, long address, long sizeBytes) {
    if (kind == MemoryKind.PINNED) {
      AddressRange.unmap(address, sizeBytes);
    } else {
      release(Protocol.FREE, request -> request.putLong(address).putLong(sizeBytes));
    }
  }

  @Override
  public Program load(DeviceImage image, int deviceNumber) {
    return new RemoteProgram(
        this,
        loan.images()
            .lend(
                loan.rank(),
                image,
                described ->
                    ask(
                        Protocol.LOAD,
                        described.andThen(request -> request.putInt(deviceNumber)),
                        Message::getInt)));
  }

  @Override
  public Queue createQueue() {
    return new StreamQueue(
        new RemoteStream(this, new Channel(cluster, addressee)), "gantry-" + loan.info().uid());
  }

  @Override
  public Optional<OffloadException> fault() {
    return Optional.ofNullable(addressee.loss)
        .or(() -> Optional.ofNullable(cluster.wire.failure()));
  }

  @Override
  public void close() {
    release(Protocol.CLOSE, _ -> {});
    cluster.wire.locked(addressee.posted::close);
  }

  /** Any two servers can exchange data. */
  @Override
  public boolean connect(DeviceInfo peer) {
    return peer.property(DeviceProperty.REMOTE) != 0;
  }

  @Override
  public void stamp(Queue queue, LongConsumer receiver) {
    ((StreamQueue) queue).stamp(receiver);
  }

  @Override
  public void post(long deviceAddress, long hostAddress, long sizeBytes) {
    Wire wire = cluster.wire;
    wire.lock();
    try {
      for (long done = 0; done < sizeBytes; done += Protocol.MAX_INLINE_BYTES) {
        if (addressee.posted.size() > MAX_POSTED_BYTES && !cluster.isLeaving()) {
          addressee.beginWork(wire, Protocol.NO_CHANNEL);
          wire.send(addressee.rank);
        }
        int part = (int) Math.min(sizeBytes - done, Protocol.MAX_INLINE_BYTES);
        addressee
            .posted
            .putLong(deviceAddress + done)
            .putInt(part)
            .putBytes(hostAddress + done, part);
      }
    } finally {
      wire.unlock();
    }
  }

  @Override
  public Mirror mirror(long hostAddress, Layout layout) {
    return new RemoteMirror(this, hostAddress, layout);
  }

  <T> T ask(int request, Consumer<Message> arguments, Function<Message, T> answer) {
    return cluster.ask(addressee, request, arguments, answer);
  }

  void run(int request, Consumer<Message> arguments) {
    ask(request, arguments, Message::remaining);
  }

  /** Gives something back, which a lost device has done already. */
  void release(int request, Consumer<Message> arguments) {
    try {
      run(request, arguments);
    } catch (OffloadException failure) {
      if (fault().isEmpty()) {
        throw failure;
      }
    }
  }

  private static long requireNotPinned(long serversAddress) {
    if (AddressRange.PINNED.holds(serversAddress)) {
      throw new OffloadException(
          ErrorCode.UNSUPPORTED,
          "the server's memory lies in the range that is kept for pinned memory");
    }
    return serversAddress;
  }
}
