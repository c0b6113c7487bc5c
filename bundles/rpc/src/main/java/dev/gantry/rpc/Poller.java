package dev.gantry.rpc;

import dev.gantry.OffloadException;
import dev.gantry.core.concurrent.Backoff;
import dev.gantry.core.concurrent.WorkUnderWay;
import dev.gantry.spi.rpc.Handler;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The threads that watch the mailboxes. One polls, and serves each call itself. Another stands by,
 * and takes its place when a call lasts; the first then ends with that call. Both sleep while no
 * launch is under way.
 */
final class Poller {
  private static final long STACK_BYTES = 8 << 20;
  private static final long SPIN_NANOS = 4_000;
  private static final long YIELD_NANOS = 100_000;
  private static final long MAX_SLEEP_NANOS = 1_000_000;
  private static final int POLLS_PER_CLOCK = 256;

  /** A sleep is this many times shorter than the wait so far. */
  private static final int SLEEP_SHARE = 8;

  private static final long UNBIND_NANOS = TimeUnit.SECONDS.toNanos(2);

  private final RpcServer server;
  private final Set<Dispatcher> dispatchers = ConcurrentHashMap.newKeySet();

  /** Odd while the polling thread is in a call. Whoever moves it on from there polls next. */
  private final AtomicLong turn = new AtomicLong();

  /** Replaced under this. */
  private volatile MailboxSession[] sessions = {};

  private volatile @Nullable Thread polling;
  private volatile @Nullable Thread standby;
  private volatile boolean asleep;
  private volatile boolean stopped;

  Poller(RpcServer server) {
    this.server = server;
  }

  synchronized void add(MailboxSession session) {
    if (polling == null) {
      polling = start(this::poll);
    }
    MailboxSession[] more = Arrays.copyOf(sessions, sessions.length + 1);
    more[more.length - 1] = session;
    sessions = more;
  }

  synchronized void remove(MailboxSession session) {
    sessions =
        Stream.of(sessions).filter(other -> !other.equals(session)).toArray(MailboxSession[]::new);
  }

  /** Call it after a session has become active. */
  void wake() {
    if (asleep) {
      LockSupport.unpark(polling);
    }
  }

  /** Fails every session. The threads end once their launches have. */
  void stop(OffloadException cause) {
    for (MailboxSession session : sessions) {
      session.fail(cause);
    }
    stopped = true;
    LockSupport.unpark(polling);
  }

  /** Waits, within a limit, until no thread is in a handler. */
  void awaitCallsOf(Handler handler) {
    long start = System.nanoTime();
    for (int attempt = 0;
        dispatchers.stream().anyMatch(dispatcher -> dispatcher.isInside(handler))
            && System.nanoTime() - start < UNBIND_NANOS; ) {
      attempt = Backoff.pause(attempt);
    }
  }

  /** Pauses by how long nothing has happened. */
  @SuppressWarnings("ThreadPriorityCheck") // A kernel on the host device may need this core.
  static void pause(long waitedNanos) {
    if (waitedNanos < SPIN_NANOS) {
      Thread.onSpinWait();
    } else if (waitedNanos < YIELD_NANOS) {
      Thread.yield();
    } else {
      Thread.interrupted(); // A handler may have left it set.
      LockSupport.parkNanos(Math.min(waitedNanos / SLEEP_SHARE, MAX_SLEEP_NANOS));
    }
  }

  private void poll() {
    polling = Thread.currentThread();
    standby = start(this::standBy);
    Dispatcher dispatcher = new Dispatcher(server);
    dispatchers.add(dispatcher);
    try {
      while (serveUntilQuiet(dispatcher) && !stopped) {
        sleep();
      }
    } finally {
      dispatchers.remove(dispatcher);
    }
  }

  /** Returns false if another thread has taken over, and true once no launch is under way. */
  private boolean serveUntilQuiet(Dispatcher dispatcher) {
    long idleSince = 0;
    long waitedNanos = 0;
    for (int idlePolls = 0; ; idlePolls++) {
      boolean active = false;
      for (MailboxSession session : sessions) {
        if (session.isActive()) {
          active = true;
          int port = session.poll(waitedNanos >= SPIN_NANOS);
          if (port >= 0 && !serve(dispatcher, session, port)) {
            return false;
          }
          if (port != MailboxSession.NOTHING) {
            idlePolls = 0;
            waitedNanos = 0;
          }
        }
      }
      if (waitedNanos >= SPIN_NANOS || idlePolls % POLLS_PER_CLOCK == POLLS_PER_CLOCK - 1) {
        long now = System.nanoTime();
        idleSince = waitedNanos == 0 ? now - 1 : idleSince;
        waitedNanos = now - idleSince;
      }
      if (waitedNanos >= SPIN_NANOS) {
        if (!active && waitedNanos > MAX_SLEEP_NANOS) {
          return true;
        }
        pause(waitedNanos);
      }
    }
  }

  private boolean serve(Dispatcher dispatcher, MailboxSession session, int port) {
    long own = turn.getPlain() + 1;
    turn.setRelease(own);
    dispatcher.serve(session, port);
    return turn.compareAndSet(own, own + 1);
  }

  private void sleep() {
    asleep = true;
    while (!stopped && Stream.of(sessions).noneMatch(MailboxSession::isActive)) {
      Thread.interrupted();
      LockSupport.park(this);
    }
    asleep = false;
    LockSupport.unpark(standby);
  }

  /** It looks soon at first, as calls that block tend to come together. */
  private void standBy() {
    long seen = 0;
    for (long nanos = YIELD_NANOS;
        !stopped || Stream.of(sessions).anyMatch(MailboxSession::isActive);
        nanos = Math.min(2 * nanos, MAX_SLEEP_NANOS)) {
      long now = turn.get();
      if (now == seen && now % 2 == 1 && turn.compareAndSet(now, now + 1)) {
        poll();
        return;
      }
      seen = now;
      if (asleep) {
        LockSupport.park(this);
      } else {
        LockSupport.parkNanos(this, nanos);
      }
    }
  }

  private static Thread start(Runnable work) {
    return Thread.ofPlatform()
        .name("gantry-rpc")
        .daemon()
        .stackSize(STACK_BYTES)
        .start(() -> WorkUnderWay.during(work));
  }
}
