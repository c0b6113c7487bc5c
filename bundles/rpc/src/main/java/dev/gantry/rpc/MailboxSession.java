package dev.gantry.rpc;

import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.core.concurrent.Backoff;
import dev.gantry.core.rpc.RpcLink;
import dev.gantry.core.rpc.RpcService;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * One mailbox of an image, and the launches that use it. A port does not say which launch it is of,
 * so a failed call fails all that are under way. The next launch then gets a new mailbox.
 */
final class MailboxSession implements RpcService.Session {
  static final int NOTHING = -1;

  /** The session has failed, and a client was sent on its way. */
  static final int ANSWERED = -2;

  private static final int SPENT = -1;
  private static final long LET_GO_NANOS = 20_000_000;

  /** How often the last port is looked at alone, since a caller tends to call again. */
  private static final int GLANCES_PER_SCAN = 512;

  /** What serving it counts as, so that other ports wait for a few calls at most. */
  private static final int GLANCES_PER_CALL = 16;

  final RpcLink link;
  final Mailbox mailbox;
  final long maxCallBytes;

  private final RpcServer server;

  /** For each port, 1 while a thread serves it. Only the polling thread sets one. */
  private final AtomicIntegerArray held;

  private final AtomicInteger taken = new AtomicInteger();
  private final AtomicInteger released = new AtomicInteger();

  /** The launches whose {@link #end} has not returned. */
  private final AtomicInteger launches = new AtomicInteger();

  private final AtomicReference<@Nullable OffloadException> failure = new AtomicReference<>();
  private String latestLabel = "";

  // For the polling thread.
  private int lastPort;
  private int glances;

  MailboxSession(RpcServer server, RpcLink link, long maxCallBytes) {
    this.server = server;
    this.link = link;
    this.maxCallBytes = maxCallBytes;
    mailbox =
        new Mailbox(
            link.device().info(), link.device().pool(MemoryKind.PINNED), link.device().remote());
    held = new AtomicIntegerArray(mailbox.ports);
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment record = mailbox.clientRecord(arena, link.client().sizeBytes());
      link.device()
          .copyToDevice(link.client().deviceAddress(), record.address(), record.byteSize());
    } catch (OffloadException refused) {
      mailbox.close(() -> false);
      throw refused;
    }
  }

  @Override
  public boolean tryBegin(String label) {
    int count;
    do {
      spendIfFailed();
      count = launches.get();
      OffloadException failed = failure.get();
      if (count == SPENT) {
        return false;
      }
      if (failed != null && count > 0) {
        throw failed;
      }
    } while (!launches.compareAndSet(count, count + 1));
    latestLabel = label;
    mailbox.addRunning(1);
    server.poller.wake();
    return true;
  }

  @Override
  public @Nullable OffloadException end(@Nullable OffloadException launchFailure) {
    OffloadException earlier = failure.get();
    try {
      if (mailbox.addRunning(-1) == 0 && isBusy()) {
        if (launchFailure != null) {
          failure.compareAndSet(null, launchFailure);
        }
        // A client need not wait for the last step of its call.
        for (int attempt = 0; !hasFailed() && !mailbox.isAnyRunning() && isBusy(); ) {
          attempt = Backoff.pause(attempt);
        }
      }
    } catch (IllegalStateException closedMeanwhile) {
      // The device was lost and released before this thread has come to count the launch as over.
    }
    OffloadException result =
        launchFailure == null ? failure.get() : Objects.requireNonNullElse(earlier, launchFailure);
    launches.decrementAndGet();
    return result;
  }

  @Override
  public void close() {
    server.poller.remove(this);
    failure.compareAndSet(null, new OffloadException(ErrorCode.UNKNOWN, "the image was unloaded"));
    mailbox.close(this::staysHeld);
  }

  boolean isActive() {
    return launches.get() > 0;
  }

  boolean hasFailed() {
    return failure.get() != null;
  }

  /**
   * Takes a port that has a new call, or returns {@link #NOTHING} or {@link #ANSWERED}. Ports take
   * turns, but a poll that is not thorough mostly looks only at the last one.
   */
  int poll(boolean thorough) {
    try {
      if (hasFailed()) {
        return mailbox.answerBlank() ? ANSWERED : NOTHING;
      }
      if (!thorough && glances > 0) {
        boolean again = tryTake(lastPort);
        glances -= again ? GLANCES_PER_CALL : 1;
        return again ? lastPort : NOTHING;
      }
      int port = takeBetween(lastPort + 1, mailbox.ports);
      if (port == NOTHING) {
        port = takeBetween(0, lastPort + 1);
      }
      glances = port == NOTHING || port == lastPort ? GLANCES_PER_SCAN : 0;
      lastPort = port == NOTHING ? lastPort : port;
      return port;
    } catch (IllegalStateException closedMeanwhile) {
      return NOTHING;
    }
  }

  void release(int port) {
    held.setRelease(port, 0);
    released.incrementAndGet();
  }

  /** Ends the launches that are under way, or the program where they cannot fail by themselves. */
  void fail(OffloadException cause) {
    OffloadException named =
        cause.within(latestLabel + (launches.get() > 1 ? ", or another of its image" : ""));
    String fatalContext = link.fatalContext();
    if (fatalContext != null && !hasFailed() && mailbox.isAnyRunning()) {
      server.programEnd.failIfNative(named.within(fatalContext));
    }
    if (failure.compareAndSet(null, named)) {
      mailbox.stopClients(link.hasTeams() ? Mailbox.STOP_BY_TRAP : Mailbox.STOP_THREADS);
    }
  }

  private void spendIfFailed() {
    if (hasFailed()) {
      launches.compareAndSet(0, SPENT);
    }
  }

  private int takeBetween(int first, int end) {
    for (int port = mailbox.nextOwned(first);
        port >= 0 && port < end;
        port = mailbox.nextOwned(port + 1)) {
      if (tryTake(port)) {
        return port;
      }
    }
    return NOTHING;
  }

  private boolean tryTake(int port) {
    if (held.getAcquire(port) != 0 || !mailbox.isOwned(port)) {
      return false;
    }
    held.setRelease(port, 1);
    taken.setRelease(taken.getPlain() + 1);
    mailbox.prefetch(port); // It throws if closing has not seen the count.
    return true;
  }

  private boolean isBusy() {
    return mailbox.nextOwned(0) >= 0 || isAnyHeld();
  }

  private boolean isAnyHeld() {
    return released.get() != taken.get();
  }

  /** A thread lets go at its next step, unless its handler is blocked. */
  private boolean staysHeld() {
    long start = System.nanoTime();
    for (int attempt = 0; isAnyHeld() && System.nanoTime() - start < LET_GO_NANOS; ) {
      attempt = Backoff.pause(attempt);
    }
    return isAnyHeld();
  }
}
