package dev.gantry.lending.client;

import dev.gantry.lending.wire.Message;
import dev.gantry.lending.wire.Protocol;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** How far each server's clock is from this one's. The error is at most half a round trip. */
final class RankClocks {
  private static final int READINGS = 16;

  /** Clocks drift apart by some microseconds in a second. */
  private static final long RENEW_NANOS = TimeUnit.SECONDS.toNanos(2);

  private record Offset(long nanos, long measuredAtNanos) {}

  private final Cluster cluster;
  private final Map<Integer, Offset> offsets = new ConcurrentHashMap<>();

  RankClocks(Cluster cluster) {
    this.cluster = cluster;
  }

  /** Returns what to add to a rank's readings. */
  long offsetNanos(int rank) {
    if (cluster.wire.isLocal()) {
      return 0;
    }
    Offset known = offsets.get(rank);
    if (known == null || System.nanoTime() - known.measuredAtNanos() > RENEW_NANOS) {
      known = new Offset(measure(rank), System.nanoTime());
      offsets.put(rank, known);
    }
    return known.nanos();
  }

  private long measure(int rank) {
    long shortestTrip = Long.MAX_VALUE;
    long offset = 0;
    try (Channel channel = new Channel(cluster, new Addressee(rank, Protocol.OWN_MEMORY))) {
      for (int reading = 0; reading < READINGS; reading++) {
        long start = System.nanoTime();
        long theirs = channel.ask(Protocol.CLOCK, _ -> {}, Message::getLong);
        long trip = System.nanoTime() - start;
        if (trip < shortestTrip) {
          shortestTrip = trip;
          offset = start + trip / 2 - theirs;
        }
      }
    }
    return offset;
  }
}
