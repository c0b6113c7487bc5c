package dev.gantry.lending.server;

import dev.gantry.OffloadException;
import dev.gantry.lending.wire.Failures;
import dev.gantry.lending.wire.Message;
import dev.gantry.lending.wire.Protocol;
import dev.gantry.lending.wire.Wire;
import org.jspecify.annotations.Nullable;

/**
 * The server's end of a channel: runs its messages in order, and answers each. After a failure it
 * runs nothing more until the channel is closed.
 */
final class ServedQueue implements Runnable {
  final int channel;
  private final Server server;
  private final Wire wire;
  private final boolean ofProgram;
  private final Interpreter interpreter;
  private final Message work = new Message();

  // Guarded by the wire's lock.
  private final Message waiting = new Message();
  private boolean scheduled;
  private long finishedTicket;
  private @Nullable OffloadException failure;
  private boolean peerHasAnswered;
  private @Nullable OffloadException peerFailure;

  // What it is running.
  private int sender;
  private int deviceNumber;
  private long ticket;

  /**
   * @param ofProgram false if its work is another server's, the other half of a copy
   */
  ServedQueue(Server server, int channel, boolean ofProgram) {
    this.server = server;
    wire = server.wire;
    this.channel = channel;
    this.ofProgram = ofProgram;
    interpreter = new Interpreter(server, this);
  }

  /** Takes a ticket and commands. Hold the wire's lock. */
  void add(int rank, int device, Message body) {
    long given = body.getLong();
    int sizeBytes = body.remaining();
    (scheduled
            ? waiting.putInt(rank).putInt(device).putLong(given).putInt(sizeBytes)
            : begin(rank, device, given))
        .putBytes(body.take(sizeBytes), sizeBytes);
    if (!scheduled) {
      scheduled = true;
      server.workers.add(this);
    }
  }

  /** Hold the wire's lock. */
  void reset() {
    failure = null;
  }

  /** Hold the wire's lock. */
  void peerHasAnswered(@Nullable OffloadException theirFailure) {
    peerHasAnswered = true;
    peerFailure = theirFailure;
  }

  /** Waits for the server that does the other half of a copy, and returns its failure. */
  @Nullable OffloadException awaitPeer() {
    wire.await(_ -> peerHasAnswered, 0);
    peerHasAnswered = false;
    return peerFailure;
  }

  /** Waits until another queue has answered a ticket. */
  void await(int otherChannel, long otherTicket) {
    wire.await(wanted -> server.queue(otherChannel, true).finishedTicket >= wanted, otherTicket);
  }

  @Override
  public void run() {
    for (boolean more = true; more; ) {
      LentDevice device = server.device(deviceNumber);
      OffloadException outcome = interpreter.run(work, sender, device, failure);
      boolean lost = outcome != null && device != null && device.isLost();
      wire.lock();
      try {
        answer(outcome, lost);
        more = scheduled = takeNext();
      } finally {
        wire.unlock();
      }
    }
  }

  private Message begin(int rank, int device, long given) {
    sender = rank;
    deviceNumber = device;
    ticket = given;
    return work.clear();
  }

  private boolean takeNext() {
    if (waiting.remaining() == 0) {
      return false;
    }
    begin(waiting.getInt(), waiting.getInt(), waiting.getLong());
    int sizeBytes = waiting.getInt();
    work.putBytes(waiting.take(sizeBytes), sizeBytes);
    waiting.compact();
    return true;
  }

  private void answer(@Nullable OffloadException outcome, boolean lost) {
    finishedTicket = ticket;
    failure = ofProgram ? outcome : null;
    if (server.isLeaving()) {
      return;
    }
    server.sendNews(true);
    if (outcome == null) {
      wire.begin(Protocol.DONE, channel)
          .putBytes(interpreter.reply.address(), interpreter.reply.size());
    } else {
      Failures.write(outcome, wire.begin(Protocol.FAILED, channel)).putFlag(lost);
    }
    wire.send(sender);
  }
}
