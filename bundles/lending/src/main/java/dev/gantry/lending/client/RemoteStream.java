package dev.gantry.lending.client;

import dev.gantry.DeviceInfo;
import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.driver.kit.CommandStream;
import dev.gantry.driver.kit.Fence;
import dev.gantry.lending.wire.AddressRange;
import dev.gantry.lending.wire.Message;
import dev.gantry.lending.wire.Protocol;
import dev.gantry.spi.Kernel;
import dev.gantry.spi.Launch;
import dev.gantry.spi.ffi.NativeMemory;

/** Writes a queue's commands to its {@link Channel}. */
sealed class RemoteStream implements CommandStream permits LocalStream {
  private static final int MAX_ARGUMENT_BYTES = 64 * 1024;

  private final RemoteDevice device;
  final Channel channel;

  // The host memory that copies may still write, and the ticket of the last of them.
  private long writtenBegin = Long.MAX_VALUE;
  private long writtenEnd;
  private long writtenTicket;
  private boolean writtenInChunks;

  private long lastStampNanos = Long.MIN_VALUE;

  RemoteStream(RemoteDevice device, Channel channel) {
    this.device = device;
    this.channel = channel;
  }

  @Override
  public void copyToDevice(long deviceAddress, long hostAddress, long sizeBytes) {
    if (isOwnMemory(deviceAddress)) {
      channel.finish();
      NativeMemory.copy(deviceAddress, hostAddress, sizeBytes);
      return;
    }
    awaitWritesTo(hostAddress, sizeBytes);
    if (sizeBytes <= Protocol.MAX_INLINE_BYTES) {
      channel
          .command(Protocol.WRITE)
          .putLong(deviceAddress)
          .putInt((int) sizeBytes)
          .putBytes(hostAddress, sizeBytes);
    } else {
      channel.command(Protocol.WRITE_CHUNKS).putLong(deviceAddress).putLong(sizeBytes);
      channel.stream(true, hostAddress, sizeBytes);
    }
  }

  @Override
  public void copyToHost(long hostAddress, long deviceAddress, long sizeBytes) {
    if (isOwnMemory(deviceAddress)) {
      channel.finish();
      NativeMemory.copy(hostAddress, deviceAddress, sizeBytes);
      return;
    }
    boolean inChunks = sizeBytes > Protocol.MAX_INLINE_BYTES;
    if (inChunks || writtenInChunks) {
      awaitWritesTo(hostAddress, sizeBytes);
    }
    if (inChunks) {
      channel.command(Protocol.READ_CHUNKS).putLong(deviceAddress).putLong(sizeBytes);
      channel.stream(false, hostAddress, sizeBytes);
    } else {
      channel.command(Protocol.READ).putLong(deviceAddress).putInt((int) sizeBytes);
      channel.expect(hostAddress, sizeBytes);
    }
    noteWrite(hostAddress, hostAddress + sizeBytes, inChunks);
  }

  @Override
  public void copyOnDevice(long toAddress, long fromAddress, long sizeBytes) {
    if (isOwnMemory(fromAddress)) {
      copyToDevice(toAddress, fromAddress, sizeBytes);
    } else if (isOwnMemory(toAddress)) {
      copyToHost(toAddress, fromAddress, sizeBytes);
    } else {
      channel.command(Protocol.COPY).putLong(toAddress).putLong(fromAddress).putLong(sizeBytes);
    }
  }

  @Override
  public void copyBetween(
      DeviceInfo to, long toAddress, DeviceInfo from, long fromAddress, long sizeBytes) {
    boolean pulls = to.index() == device.loan.info().index();
    Loan peer = device.cluster.loanOf(pulls ? from : to);
    if (sizeBytes == 0) {
      return;
    }
    if (!isOwnMemory(toAddress) && !isOwnMemory(fromAddress)) {
      channel
          .command(pulls ? Protocol.PULL : Protocol.PUSH)
          .putLong(pulls ? toAddress : fromAddress)
          .putLong(sizeBytes)
          .putInt(peer.rank())
          .putInt(peer.number())
          .putLong(pulls ? fromAddress : toAddress);
    } else if (isOwnMemory(pulls ? fromAddress : toAddress)) {
      copyOnDevice(toAddress, fromAddress, sizeBytes);
    } else {
      channel.finish();
      try (RemoteStream other =
          new RemoteStream(
              device, new Channel(device.cluster, new Addressee(peer.rank(), peer.number())))) {
        other.copyOnDevice(toAddress, fromAddress, sizeBytes);
        other.channel.finish();
      }
    }
  }

  @Override
  public void fill(long deviceAddress, byte value, long sizeBytes) {
    if (isOwnMemory(deviceAddress)) {
      channel.finish();
      NativeMemory.fill(deviceAddress, value, sizeBytes);
    } else {
      channel.command(Protocol.FILL).putLong(deviceAddress).putInt(value).putLong(sizeBytes);
    }
  }

  @Override
  public void launch(Kernel kernel, Launch launch) {
    if (launch.argumentsBytes() > MAX_ARGUMENT_BYTES) {
      throw new OffloadException(
          ErrorCode.INVALID_SIZE,
          "a remote kernel takes at most "
              + MAX_ARGUMENT_BYTES
              + " bytes of arguments, not "
              + launch.argumentsBytes());
    }
    Message command = channel.command(Protocol.LAUNCH).putInt(((RemoteKernel) kernel).handle);
    for (int axis = 0; axis < 3; axis++) {
      command.putInt(launch.groups(axis)).putInt(launch.threads(axis));
    }
    command
        .putInt(launch.dynamicSharedBytes())
        .putInt(launch.argumentsBytes())
        .putBytes(launch.argumentsAddress(), launch.argumentsBytes());
    channel.noteKernel(kernel.name());
  }

  /** No copy holds up its caller, unless it needs what an earlier one is still bringing. */
  @Override
  public boolean isPageable(long hostAddress) {
    return false;
  }

  @Override
  public void flush() {
    channel.flush();
  }

  @Override
  public Fence record(boolean timed) {
    if (!timed) {
      return new Ticket(channel.lastTicket());
    }
    long offsetNanos = device.cluster.clocks.offsetNanos(channel.rank);
    channel.command(Protocol.STAMP);
    Ticket ticket = new Ticket(channel.ticket());
    channel.expectStamp(
        theirs -> ticket.nanos = lastStampNanos = Math.max(lastStampNanos, theirs + offsetNanos));
    return ticket;
  }

  @Override
  public void waitFor(Fence fence) {
    Ticket awaited = (Ticket) fence;
    RemoteStream other = awaited.stream();
    if (!other.channel.hasFinished(awaited.number)) {
      channel.waitFor(other.channel, awaited.number);
      noteWrite(other.writtenBegin, other.writtenEnd, true);
    }
  }

  @Override
  public boolean isDone() {
    return channel.isDone(channel.lastTicket());
  }

  @Override
  public void finish() {
    channel.await(channel.lastTicket());
  }

  @Override
  public void close() {
    channel.close();
  }

  /** Tells whether an address that is given as the device's is of this process's memory. */
  boolean isOwnMemory(long address) {
    return AddressRange.PINNED.holds(address);
  }

  private void noteWrite(long begin, long end, boolean inChunks) {
    boolean earlierAreOver = channel.hasFinished(writtenTicket);
    writtenBegin = earlierAreOver ? begin : Math.min(writtenBegin, begin);
    writtenEnd = earlierAreOver ? end : Math.max(writtenEnd, end);
    writtenInChunks = inChunks || (writtenInChunks && !earlierAreOver);
    writtenTicket = channel.ticket();
  }

  private void awaitWritesTo(long hostAddress, long sizeBytes) {
    if (hostAddress < writtenEnd
        && hostAddress + sizeBytes > writtenBegin
        && !channel.hasFinished(writtenTicket)) {
      channel.finish();
    }
  }

  private final class Ticket implements Fence {
    final long number;
    long nanos;

    Ticket(long number) {
      this.number = number;
    }

    RemoteStream stream() {
      return RemoteStream.this;
    }

    @Override
    public long nanos() {
      return nanos;
    }

    @Override
    public boolean isDone() {
      return channel.isDone(number);
    }

    @Override
    public void finish() {
      channel.await(number);
    }

    @Override
    public void close() {
      // It is only a number.
    }
  }
}
