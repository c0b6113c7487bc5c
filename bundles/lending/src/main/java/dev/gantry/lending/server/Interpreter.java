package dev.gantry.lending.server;

import dev.gantry.DeviceInfo;
import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.driver.kit.MutableLaunch;
import dev.gantry.lending.wire.Message;
import dev.gantry.lending.wire.Protocol;
import dev.gantry.lending.wire.Wire;
import dev.gantry.spi.Commands;
import dev.gantry.spi.Queue;
import dev.gantry.spi.Timing;
import dev.gantry.spi.ffi.NativeMemory;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Runs one message of a queue's commands. After a failure it still reads the rest, since the sender
 * has started to move the chunks of the last.
 */
final class Interpreter {
  /** It does not grow during a run, so the device can write to it until the work is over. */
  final Message reply = new Message();

  private final Server server;
  private final ServedQueue queue;
  private final MutableLaunch launch = new MutableLaunch();

  private int sender;

  /** Null stands for the server's own memory. */
  private @Nullable LentDevice device;

  private @Nullable Commands begun;
  private @Nullable OffloadException failure;

  Interpreter(Server server, ServedQueue queue) {
    this.server = server;
    this.queue = queue;
  }

  /** Returns the first failure, which may be an earlier message's, once all is over. */
  @Nullable OffloadException run(
      Message work, int from, @Nullable LentDevice on, @Nullable OffloadException earlier) {
    sender = from;
    device = on;
    failure = earlier;
    try {
      reply.clear().reserve(Protocol.MAX_MESSAGE_BYTES / 2);
      if (on != null) {
        on.posted.finish(server.wire);
      }
    } catch (RuntimeException thrown) {
      note(thrown);
    }
    while (work.remaining() > 0) {
      try {
        step(work.getInt(), work);
      } catch (RuntimeException | LinkageError | OutOfMemoryError thrown) {
        note(thrown);
      }
    }
    finishCommands();
    return failure;
  }

  private void step(int command, Message in) {
    switch (command) {
      case Protocol.LAUNCH -> launch(in);
      case Protocol.WRITE -> {
        long address = in.getLong();
        int sizeBytes = in.getInt();
        long data = in.take(sizeBytes);
        commands().copyToDevice(address, data, sizeBytes);
      }
      case Protocol.READ -> {
        long address = in.getLong();
        int sizeBytes = in.getInt(Protocol.MAX_INLINE_BYTES);
        commands().copyToHost(room(sizeBytes), address, sizeBytes);
      }
      default -> rareStep(command, in);
    }
  }

  /** Each reads its arguments before it asks for the device, which throws after a failure. */
  private void rareStep(int command, Message in) {
    switch (command) {
      case Protocol.COPY -> {
        long to = in.getLong();
        long from = in.getLong();
        long sizeBytes = in.getSize();
        commands().copyOnDevice(to, from, sizeBytes);
      }
      case Protocol.WRITE_SHARED, Protocol.READ_SHARED -> {
        long deviceAddress = in.getLong();
        long hostAddress = in.getLong();
        long sizeBytes = in.getSize();
        if (command == Protocol.WRITE_SHARED) {
          commands().copyToDevice(deviceAddress, hostAddress, sizeBytes);
        } else {
          commands().copyToHost(hostAddress, deviceAddress, sizeBytes);
        }
      }
      case Protocol.FILL -> {
        long address = in.getLong();
        byte value = (byte) in.getInt();
        long sizeBytes = in.getSize();
        commands().fill(address, value, sizeBytes);
      }
      case Protocol.WRITE_CHUNKS, Protocol.READ_CHUNKS ->
          stream(command == Protocol.READ_CHUNKS, in.getLong(), in.getSize(), sender);
      case Protocol.PULL, Protocol.PUSH -> exchange(command == Protocol.PUSH, in);
      case Protocol.STAMP -> stamp(room(Long.BYTES));
      case Protocol.WAIT -> queue.await(in.getInt(), in.getLong());
      default -> {
        int sizeBytes = in.remaining();
        try (Message arguments = new Message().putBytes(in.take(sizeBytes), sizeBytes)) {
          finishCommands();
          requireSound();
          new Requests(server, device, arguments, reply).serve(command);
        }
      }
    }
  }

  private void launch(Message in) {
    int handle = in.getInt();
    for (int axis = 0; axis < 3; axis++) {
      launch.setAxis(axis, in.getInt(), in.getInt());
    }
    launch.setDynamicSharedBytes(in.getInt());
    int argumentsBytes = in.getInt();
    launch.setArguments(in.take(argumentsBytes), argumentsBytes);
    Commands commands = commands();
    LentProgram.LentKernel kernel = server.kernels.get(handle);
    server.process.noteKernel(kernel.name().address());
    if (server.mirrors.anyHasCalls()) {
      server.workers.ensurePolling();
    }
    commands.launch(kernel.kernel(), launch);
  }

  private void stamp(long address) {
    Commands commands = commands();
    Optional<Timing> timing = lent().opened().extension(Timing.class);
    if (timing.isPresent() && commands instanceof Queue queue) {
      timing.get().stamp(queue, nanos -> NativeMemory.putLong(address, nanos));
    } else {
      finishCommands();
      NativeMemory.putLong(address, System.nanoTime());
    }
  }

  private void stream(boolean sending, long address, long sizeBytes, int rank) {
    finishCommands();
    failure =
        new Bulk(server.wire, sending, rank, queue.channel, failure)
            .move(device, address, sizeBytes);
  }

  /** Copies to or from another device, whose server is given the other half as work. */
  private void exchange(boolean sending, Message in) {
    long address = in.getLong();
    long sizeBytes = in.getSize();
    int rank = in.getInt();
    int peer = in.getInt();
    long peerAddress = in.getLong();
    requireSound();
    Wire wire = server.wire;
    if (rank == wire.rank()
        && exchangeHere(sending, address, sizeBytes, server.device(peer), peerAddress)) {
      return;
    }
    finishCommands();
    requireSound();
    wire.locked(
        () -> {
          wire.begin(Protocol.WORK, queue.channel)
              .putInt(peer)
              .putInt(0)
              .putLong(0)
              .putInt(sending ? Protocol.WRITE_CHUNKS : Protocol.READ_CHUNKS)
              .putLong(peerAddress)
              .putLong(sizeBytes);
          wire.send(rank);
        });
    stream(sending, address, sizeBytes, rank);
    OffloadException theirs = queue.awaitPeer();
    failure = failure != null ? failure : theirs;
  }

  private boolean exchangeHere(
      boolean sending, long address, long sizeBytes, @Nullable LentDevice peer, long peerAddress) {
    long to = sending ? peerAddress : address;
    long from = sending ? address : peerAddress;
    if (peer != null && !peer.hasHostMemory) {
      boolean reaches = lent().reaches(peer);
      if (reaches) {
        DeviceInfo own = lent().offer.info();
        commands()
            .copyBetween(
                sending ? peer.offer.info() : own,
                to,
                sending ? own : peer.offer.info(),
                from,
                sizeBytes);
      }
      return reaches;
    }
    if (device == null) {
      NativeMemory.copy(to, from, sizeBytes);
    } else if (sending) {
      commands().copyToHost(to, from, sizeBytes);
    } else {
      commands().copyToDevice(to, from, sizeBytes);
    }
    return true;
  }

  private long room(int sizeBytes) {
    if (reply.size() + sizeBytes > Protocol.MAX_MESSAGE_BYTES / 2) {
      throw new OffloadException(
          ErrorCode.INVALID_SIZE, "a message reads more than its answer can hold");
    }
    return reply.extend(sizeBytes);
  }

  private Commands commands() {
    requireSound();
    Commands commands = begun;
    if (commands == null) {
      begun = commands = lent().begin();
    }
    return commands;
  }

  private void finishCommands() {
    Commands commands = begun;
    begun = null;
    try {
      if (commands != null) {
        lent().finish(commands);
      }
    } catch (RuntimeException thrown) {
      note(thrown);
    }
  }

  private LentDevice lent() {
    return Requests.require(device);
  }

  private void requireSound() {
    if (failure != null) {
      throw failure;
    }
  }

  private void note(Throwable thrown) {
    failure = failure != null ? failure : OffloadException.from(thrown);
  }
}
