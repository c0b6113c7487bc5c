package dev.gantry.lending.client;

import dev.gantry.OffloadException;
import dev.gantry.lending.wire.Chunks;
import dev.gantry.lending.wire.Failures;
import dev.gantry.lending.wire.Message;
import dev.gantry.lending.wire.Protocol;
import dev.gantry.lending.wire.Wire;
import java.util.ArrayDeque;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.LongPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The program's end of a queue on a server. Commands collect here, and each message of them gets a
 * rising ticket and one answer. One thread at a time writes; any may wait.
 */
final class Channel implements AutoCloseable {
  private static final int FULL_BYTES = 64 * 1024;

  final int rank;
  private final Cluster cluster;
  private final Wire wire;
  private final Addressee addressee;
  private final Message commands = new Message();
  private final Message answer = new Message();
  private final LongPredicate isOver = this::isOver;
  private Work current = new Work();
  private int number;

  // Guarded by the wire's lock.

  private final ArrayDeque<Work> unanswered = new ArrayDeque<>();
  private final ArrayDeque<Work> streaming = new ArrayDeque<>();
  private @Nullable Work spare;
  private boolean settling;
  private long sent;
  private volatile long finished;
  private long failedTicket = Long.MAX_VALUE;
  private @Nullable OffloadException failure;

  Channel(Cluster cluster, Addressee addressee) {
    this.cluster = cluster;
    wire = cluster.wire;
    rank = addressee.rank;
    this.addressee = addressee;
    wire.locked(() -> cluster.add(this));
  }

  void setIdentity(int givenNumber, long lastTicket) {
    number = givenNumber;
    sent = lastTicket;
    finished = lastTicket;
  }

  int number() {
    return number;
  }

  /** Returns the ticket of what has been sent. */
  long lastTicket() {
    return sent;
  }

  /** Returns the ticket of what has been written. */
  long ticket() {
    return commands.size() == 0 ? sent : sent + 1;
  }

  /** Starts a command, for the caller to add its arguments and then what it expects. */
  Message command(int command) {
    if (commands.size() + current.replyBytes > FULL_BYTES) {
      flush();
    }
    return commands.putInt(command);
  }

  void expect(long hostAddress, long sizeBytes) {
    current.expect(hostAddress, sizeBytes);
  }

  void noteKernel(String name) {
    current.kernel = name;
  }

  /** Tells whether the commands that have not been sent have a launch. */
  boolean hasKernel() {
    return current.kernel != null;
  }

  /**
   * Returns the work that the server is at, unless that waits for another's. Hold the wire's lock.
   */
  @Nullable Work running() {
    Work oldest = unanswered.peek();
    return oldest != null && oldest.meetsConditions() ? oldest : null;
  }

  void expectStamp(LongConsumer receiver) {
    current.expect(0, Work.STAMP);
    current.stamps.add(receiver);
  }

  /** Sends what has been written, and starts to move the range of its last command. */
  void stream(boolean sending, long hostAddress, long sizeBytes) {
    wire.locked(
        () -> {
          Work work = current;
          if (send()) {
            work.conditions.add(
                new Chunks(wire, sending, hostAddress, sizeBytes, rank, Protocol.chunkTag(number))
                    ::isComplete);
          }
        });
  }

  void flush() {
    if (commands.size() > 0) {
      wire.lock();
      try {
        send();
      } finally {
        wire.unlock();
      }
    }
  }

  <T> T ask(int request, Consumer<Message> arguments, Function<Message, T> read) {
    arguments.accept(command(request));
    expect(0, Work.ANSWER);
    finish();
    return read.apply(answer);
  }

  /** Sends what has been written, and waits for it. */
  void finish() {
    flush();
    await(sent);
  }

  void await(long ticket) {
    try {
      wire.await(isOver, ticket);
    } catch (OffloadException broken) {
      throw cluster.delayed(broken);
    }
    requireSound(ticket);
  }

  boolean isDone(long ticket) {
    // A failure that came before the look means that the ticket will never be over.
    OffloadException broken = wire.failure();
    if (!wire.awaitWithin(0, () -> isOver(ticket))) {
      if (broken != null) {
        throw cluster.delayed(broken);
      }
      return false;
    }
    requireSound(ticket);
    return true;
  }

  /** Tells, without polling, whether a ticket is known to be over. */
  boolean hasFinished(long ticket) {
    return finished >= ticket;
  }

  /** Holds back its later commands, and its later tickets, until another's ticket is over. */
  void waitFor(Channel other, long ticket) {
    command(Protocol.WAIT).putInt(other.number).putLong(ticket);
    current.conditions.add(() -> other.hasFinished(ticket) || other.settleOnce());
  }

  void receive(boolean succeeded, Message reply) {
    Work work = unanswered.poll();
    if (work == null) {
      throw reply.corrupt("it answers no work");
    }
    if (succeeded) {
      work.receive(reply, answer);
    } else if (failure == null) {
      failure = wire.isLocal() ? Failures.read(reply) : Failures.read(reply, rank);
      if (reply.getFlag()) {
        if (wire.isLocal()) {
          // Such a device stays spoilt for as long as its process lasts.
          failure =
              work.kernel == null
                  ? failure
                  : failure.within("the kernel " + work.kernel + " has failed");
          wire.fail(failure);
        }
        addressee.loss = failure;
      }
      failedTicket = sent - unanswered.size();
    }
    streaming.add(work);
  }

  /** Counts the work that is over, and tells whether that is all. Hold the wire's lock. */
  @SuppressWarnings("NonAtomicVolatileUpdate")
  boolean settle() {
    while (!streaming.isEmpty() && streaming.element().meetsConditions()) {
      spare = streaming.remove();
      spare.clear();
      finished++;
    }
    Work next = unanswered.peek();
    if (next != null) {
      next.meetsConditions();
    }
    return unanswered.isEmpty() && streaming.isEmpty();
  }

  /** Two channels may each have work that waits for the other's. */
  private boolean settleOnce() {
    if (settling) {
      return false;
    }
    settling = true;
    try {
      return settle();
    } finally {
      settling = false;
    }
  }

  boolean isStreaming() {
    return !settle()
        && Stream.concat(unanswered.stream(), streaming.stream())
            .anyMatch(work -> !work.conditions.isEmpty());
  }

  @Override
  public void close() {
    try {
      wire.await(_ -> settle(), 0);
    } catch (OffloadException lost) {
      // Nothing more will move.
    }
    wire.locked(
        () -> {
          if (!cluster.isLeaving()) {
            wire.tell(rank, Protocol.CLOSE_CHANNEL, number);
          }
          cluster.remove(this);
        });
    commands.close();
    answer.close();
  }

  /** Whoever hears of a failure will free memory, so all that was sent has to be over first. */
  private boolean isOver(long ticket) {
    boolean idle = settle();
    return finished >= ticket && (ticket < failedTicket || idle);
  }

  private void requireSound(long ticket) {
    OffloadException failed = failure;
    if (failed != null && ticket >= failedTicket) {
      throw failed;
    }
  }

  private boolean send() {
    sent++;
    boolean open = !cluster.isLeaving() && !(wire.isLocal() && wire.failure() != null);
    if (open) {
      addressee.beginWork(wire, number).putLong(sent).putBytes(commands.address(), commands.size());
      wire.send(rank);
      unanswered.add(current);
      current = spare != null ? spare : new Work();
      spare = null;
      cluster.attendant.noteWork();
    }

    commands.clear();
    return open;
  }
}
