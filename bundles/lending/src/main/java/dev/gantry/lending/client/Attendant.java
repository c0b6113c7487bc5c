package dev.gantry.lending.client;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.lending.wire.Protocol;
import dev.gantry.lending.wire.Wire;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * The thread that polls for work which nobody waits for, and that finds a silent server. It wakes
 * once a second while nothing is under way. It counts pings and not time, so a job survives being
 * suspended. A worker is not pinged, as its end is noticed without.
 */
final class Attendant {
  private static final long TICK_NANOS = 1_000_000;
  private static final int IDLE_TICKS = 100;
  private static final long PING_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final Cluster cluster;
  private final Wire wire;
  private final int timeoutSeconds;
  private final Thread thread;

  // Guarded by the wire's lock.
  private final int[] ranks;
  private final int[] unansweredPings;
  private long lastPingNanos = System.nanoTime();
  private int pollsSeen;
  private int idleTicks;
  private boolean asleep = true;

  Attendant(Cluster cluster, Set<Integer> servers, int timeoutSeconds) {
    this.cluster = cluster;
    wire = cluster.wire;
    this.timeoutSeconds = timeoutSeconds;
    ranks = servers.stream().mapToInt(Integer::intValue).sorted().toArray();
    unansweredPings = new int[ranks.length + 1];
    thread = Thread.ofPlatform().name("gantry-remote").daemon().unstarted(this::attend);
  }

  void start() {
    thread.start();
  }

  /** Call it under the wire's lock, when work has been sent. */
  void noteWork() {
    idleTicks = 0;
    if (asleep) {
      asleep = false;
      wake();
    }
  }

  void wake() {
    LockSupport.unpark(thread);
  }

  void heardFrom(int rank) {
    unansweredPings[rank] = 0;
  }

  private void attend() {
    try {
      for (; ; ) {
        wire.await(_ -> isNotNeeded(), 0);
        LockSupport.parkNanos(
            this, !asleep ? TICK_NANOS : wire.isLocal() ? Long.MAX_VALUE : PING_NANOS);
      }
    } catch (OffloadException jobIsOver) {
      // Whoever waits next is told.
    }
  }

  private boolean isNotNeeded() {
    if (wire.failure() != null) {
      return false;
    }
    boolean othersPoll = wire.polls() - pollsSeen > 1;
    pollsSeen = wire.polls();
    boolean busy = cluster.isBusy() || !wire.hasSentAll();
    if (System.nanoTime() - lastPingNanos >= PING_NANOS
        && !cluster.isLeaving()
        && !wire.isLocal()) {
      lastPingNanos = System.nanoTime();
      if (busy) {
        pingAll();
      } else {
        Arrays.stream(ranks).forEach(rank -> wire.tell(rank, Protocol.ALIVE, 0));
      }
    }
    if (!busy) {
      asleep = asleep || ++idleTicks > IDLE_TICKS;
    }
    return !busy || othersPoll;
  }

  private void pingAll() {
    for (int rank : ranks) {
      if (unansweredPings[rank]++ >= timeoutSeconds) {
        wire.fail(
            new OffloadException(
                ErrorCode.BACKEND_FAILURE,
                "rank "
                    + rank
                    + " is lost: it has not answered for "
                    + timeoutSeconds
                    + " s (GANTRY_REMOTE_TIMEOUT)"));
      }
      wire.tell(rank, Protocol.PING, 0);
    }
  }
}
