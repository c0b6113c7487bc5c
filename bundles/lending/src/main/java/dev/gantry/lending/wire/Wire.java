package dev.gantry.lending.wire;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.spi.ffi.NativeMemory;
import java.util.ArrayDeque;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * One rank's end of the job. Whichever thread waits also polls, so an answer costs no hand-over.
 * Its lock guards MPI and all that the receiver touches; hold it for every method but {@link
 * #await}. It is not reentrant, and nothing ranks under it but a device's own locks.
 */
public final class Wire {
  /** What a rank does when it is polled. */
  public interface Receiver {
    /** Takes a message that is read up to its body, and is good until this returns. */
    void receive(int kind, int rank, int subject, Message body);

    /** Sends what has come up without a message. */
    void look();

    /** Tells whether nothing can come up but by a message. */
    default boolean isAtRest() {
      return false;
    }
  }

  /** How a waiting thread sleeps: for a share of the silence so far, up to a limit. */
  public enum Pace {
    /** Work is under way, and every delay is the program's. */
    EAGER(64, 1_000_000),
    /** A kernel is running beside it, and may need the core. */
    MODEST(4, 1_000_000),
    IDLE(16, 10_000_000);

    private final int share;
    private final long limitNanos;

    Pace(int share, long limitNanos) {
      this.share = share;
      this.limitNanos = limitNanos;
    }
  }

  static final int MESSAGE_TAG = 0;

  private static final int SIZE_OFFSET = 12;
  private static final int POLLS_BEFORE_CLOCK = 100;
  private static final long YIELD_NANOS = 200_000;
  private static final long STREAMING_NANOS = 20_000_000;

  private record Unsent(Message message, long request) {}

  final Network network;
  private final AtomicBoolean locked = new AtomicBoolean();
  private final Message inbox = new Message().reserve(Protocol.MAX_MESSAGE_BYTES);
  private final ArrayDeque<Unsent> unsent = new ArrayDeque<>();
  private Message outbox = new Message();
  private @Nullable Receiver receiver;
  private Runnable onFailure = () -> {};
  private boolean listening;
  private long inboxRequest;
  private volatile @Nullable OffloadException failure;

  // Read without the lock, where an old value only changes how long a thread pauses.
  private int traffic;
  private int polls;
  private long streamingUntilNanos = System.nanoTime();

  public Wire(Network network) {
    this.network = network;
  }

  public int rank() {
    return network.rank();
  }

  @SuppressWarnings("ThreadPriorityCheck") // The holder may need this core.
  public void lock() {
    for (int attempt = 0; !tryLock(); attempt++) {
      if (attempt < POLLS_BEFORE_CLOCK) {
        Thread.onSpinWait();
      } else if (attempt < 2 * POLLS_BEFORE_CLOCK) {
        Thread.yield();
      } else {
        sleep(YIELD_NANOS);
      }
    }
  }

  public void unlock() {
    locked.setRelease(false);
  }

  /** Runs an action under the lock, which the caller does not hold. */
  public void locked(Runnable action) {
    lock();
    try {
      action.run();
    } finally {
      unlock();
    }
  }

  public void deliverTo(Receiver next) {
    receiver = next;
  }

  /** The action runs under the lock. */
  public void onFailure(Runnable action) {
    onFailure = action;
  }

  /** Tells whether the other side is a worker of this process's, or this is one. */
  public boolean isLocal() {
    return network instanceof SharedNetwork;
  }

  /** Ends all traffic: sending does nothing from now on, and waiting throws. */
  public void fail(OffloadException cause) {
    if (failure == null) {
      failure = cause;
      onFailure.run();
    }
  }

  public @Nullable OffloadException failure() {
    return failure;
  }

  /** Returns a number that changes whenever a thread polls. */
  public int polls() {
    return polls;
  }

  /** Starts a message, for the caller to fill and {@link #send}. */
  public Message begin(int kind, int subject) {
    return outbox.clear().putInt(kind).putInt(network.rank()).putInt(subject).putInt(0);
  }

  public void send(int rank) {
    if (outbox.size() > Protocol.MAX_MESSAGE_BYTES) {
      fail(
          new OffloadException(
              ErrorCode.INVALID_SIZE,
              "a message of " + outbox.size() + " bytes for rank " + rank + " is too large"));
    }
    if (failure != null) {
      return;
    }
    NativeMemory.putInt(outbox.address() + SIZE_OFFSET, outbox.size());
    traffic++;
    try {
      long request = network.send(outbox.address(), outbox.size(), rank, MESSAGE_TAG);
      if (!network.isComplete(request)) {
        unsent.add(new Unsent(outbox, request));
        outbox = new Message();
      }
    } catch (OffloadException broken) {
      fail(broken);
    }
  }

  /** Sends a message with no body. */
  public void tell(int rank, int kind, int subject) {
    begin(kind, subject);
    send(rank);
  }

  public boolean hasSentAll() {
    return unsent.isEmpty();
  }

  /** Keeps waiting threads from sleeping for a while. */
  public void expectChunks() {
    streamingUntilNanos = System.nanoTime() + STREAMING_NANOS;
  }

  /** Delivers a message, if one has come. */
  public void poll() {
    polls++;
    if (failure != null || receiver == null) {
      return;
    }
    try {
      while (!unsent.isEmpty() && network.isComplete(unsent.element().request())) {
        unsent.remove().message().close();
      }
      if (!listening) {
        inboxRequest =
            network.receive(
                inbox.address(), Protocol.MAX_MESSAGE_BYTES, Network.ANY_RANK, MESSAGE_TAG);
        listening = true;
      }
      if (network.isComplete(inboxRequest)) {
        listening = false;
        deliver(receiver);
      } else {
        receiver.look();
      }
    } catch (RuntimeException broken) {
      fail(OffloadException.from(broken));
    }
  }

  /** Polls until a condition holds, which is asked under the lock. An interrupt does not end it. */
  public void await(LongPredicate condition, long argument) {
    await(condition, argument, Pace.EAGER);
  }

  public void await(LongPredicate condition, long argument, Pace pace) {
    int seen = traffic;
    long quietSince = 0;
    for (int quiet = 0; !pollFor(condition, argument); quiet++) {
      if (seen != traffic) {
        seen = traffic;
        quiet = 0;
      } else if (quiet == POLLS_BEFORE_CLOCK) {
        quietSince = System.nanoTime();
      } else if (quiet > POLLS_BEFORE_CLOCK) {
        quiet = POLLS_BEFORE_CLOCK;
        pause(quietSince, pace);
      }
    }
  }

  /** Likewise within a time, and returns whether it held. */
  public boolean awaitWithin(long limitNanos, BooleanSupplier condition) {
    long start = System.nanoTime();
    AtomicBoolean held = new AtomicBoolean();
    await(
        _ -> {
          held.set(condition.getAsBoolean());
          return held.get() || System.nanoTime() - start > limitNanos;
        },
        0);
    return held.get();
  }

  /** Ends all traffic, and leaves the network for the caller to close. */
  void stop(OffloadException reason) {
    if (listening) {
      network.cancel(inboxRequest);
    }
    fail(reason);
  }

  /** Frees its buffers, once the network has been closed. */
  public void close() {
    unsent.forEach(each -> each.message().close());
    unsent.clear();
    inbox.close();
    outbox.close();
  }

  private boolean pollFor(LongPredicate condition, long argument) {
    if (!tryLock()) {
      Thread.onSpinWait();
      return false;
    }
    try {
      poll();
      if (condition.test(argument)) {
        return true;
      }
      OffloadException failed = failure;
      if (failed != null) {
        throw failed;
      }
      return false;
    } finally {
      unlock();
    }
  }

  private void deliver(Receiver to) {
    inbox
        .clear()
        .extend(
            Math.clamp(
                NativeMemory.getInt(inbox.address() + SIZE_OFFSET),
                Protocol.HEADER_BYTES,
                Protocol.MAX_MESSAGE_BYTES));
    int kind = inbox.getInt();
    traffic += kind == Protocol.ALIVE ? 0 : 1;
    int rank = inbox.getInt(network.size() - 1);
    int subject = inbox.getInt();
    inbox.getInt();
    try {
      to.receive(kind, rank, subject, inbox);
    } catch (OffloadException refused) {
      throw isLocal() ? refused : refused.within("from rank " + rank);
    }
  }

  private boolean tryLock() {
    return locked.compareAndSet(false, true);
  }

  @SuppressWarnings("ThreadPriorityCheck") // The rank that we wait for may need this core.
  private void pause(long quietSinceNanos, Pace pace) {
    long now = System.nanoTime();
    if (now - quietSinceNanos < YIELD_NANOS || now - streamingUntilNanos < 0) {
      Thread.yield();
    } else if (pace == Pace.IDLE && mayAwaitMessage()) {
      network.sleep();
    } else {
      sleep(Math.min((now - quietSinceNanos) / pace.share, pace.limitNanos));
    }
  }

  private boolean mayAwaitMessage() {
    lock();
    try {
      return failure == null
          && unsent.isEmpty()
          && receiver != null
          && receiver.isAtRest()
          && network.prepareToSleep();
    } finally {
      unlock();
    }
  }

  private static void sleep(long nanos) {
    boolean interrupted = Thread.interrupted();
    LockSupport.parkNanos(nanos);
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
