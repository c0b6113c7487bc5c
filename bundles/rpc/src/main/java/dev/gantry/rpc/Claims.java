package dev.gantry.rpc;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.observe.Log;
import dev.gantry.spi.rpc.Handler;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Constants;
import org.osgi.framework.ServiceReference;

/** Which handler serves which opcode. */
final class Claims {
  /** How long a call waits for the successor of a handler that has left, as in an update. */
  private static final long GRACE_NANOS = TimeUnit.SECONDS.toNanos(3);

  /** A handler with the name by which messages call it. */
  record Claim(Handler handler, String name, NavigableSet<Integer> opcodes) {}

  /** Sorted opcodes, each with its winner. */
  static final class Table {
    private final int[] opcodes;
    private final Claim[] claims;

    private Table(NavigableMap<Integer, Claim> winners) {
      opcodes = winners.keySet().stream().mapToInt(Integer::intValue).toArray();
      claims = winners.values().toArray(new Claim[0]);
    }

    @Nullable Claim of(int opcode) {
      int index = Arrays.binarySearch(opcodes, opcode);
      return index < 0 ? null : claims[index];
    }
  }

  private final Log log;

  // Guarded by this.
  private final Map<ServiceReference<Handler>, Claim> all = new HashMap<>();
  private final Map<Integer, Long> leftAtNanos = new HashMap<>();

  private volatile Table table = new Table(new TreeMap<>());

  Claims(Log log) {
    this.log = log;
  }

  /** Every change makes a new one. */
  Table table() {
    return table;
  }

  /** Waits for an opcode to have a handler if it has just lost its last, and otherwise throws. */
  synchronized void await(int opcode) {
    while (table.of(opcode) == null) {
      Long left = leftAtNanos.get(opcode);
      long waitNanos = left == null ? 0 : left + GRACE_NANOS - System.nanoTime();
      if (waitNanos <= 0) {
        throw new OffloadException(
            ErrorCode.UNSUPPORTED,
            "no handler serves " + Opcodes.describe(opcode) + (left == null ? "" : " any more"));
      }
      try {
        TimeUnit.NANOSECONDS.timedWait(this, waitNanos);
      } catch (InterruptedException leftByAHandler) {
        // It means nothing to this thread.
      }
    }
  }

  /** Adds a handler, or takes note of its new properties. */
  synchronized void add(Handler handler, ServiceReference<Handler> reference) {
    Object component = reference.getProperty("component.name");
    String name = component != null ? component.toString() : handler.getClass().getName();
    Claim claim = new Claim(handler, name, opcodesOf(reference.getProperty(Handler.OPCODES)));
    if (claim.opcodes().isEmpty()) {
      log.warning("the handler " + name + " serves nothing: it needs @RpcOpcodes");
    }
    all.put(reference, claim);
    rebuild();
    all.forEach((rival, itsClaim) -> reportConflict(reference, claim, rival, itsClaim));
  }

  synchronized void remove(ServiceReference<Handler> reference) {
    Claim claim = all.remove(reference);
    if (claim != null) {
      claim.opcodes().forEach(opcode -> leftAtNanos.put(opcode, System.nanoTime()));
      rebuild();
    }
  }

  /** References compare by ranking and then by age, with the winner last. */
  private void rebuild() {
    TreeMap<Integer, Claim> winners = new TreeMap<>();
    for (Claim claim : new TreeMap<>(all).values()) {
      for (int opcode : claim.opcodes()) {
        winners.put(opcode, claim);
      }
    }
    table = new Table(winners);
    notifyAll();
  }

  /** Two of one name are the versions of an update. */
  private void reportConflict(
      ServiceReference<Handler> added, Claim claim, ServiceReference<Handler> rival, Claim other) {
    for (int opcode : claim.opcodes()) {
      if (other.opcodes().contains(opcode) && !other.name().equals(claim.name())) {
        boolean wins = added.compareTo(rival) > 0;
        log.warning(
            "two handlers claim "
                + Opcodes.describe(opcode)
                + ": "
                + (wins ? claim : other).name()
                + " goes before "
                + (wins ? other : claim).name()
                + (rankingOf(added) == rankingOf(rival)
                    ? ", as it is older and their service.ranking is the same"
                    : " by its service.ranking"));
      }
    }
  }

  private static int rankingOf(ServiceReference<Handler> reference) {
    return reference.getProperty(Constants.SERVICE_RANKING) instanceof Integer ranking
        ? ranking
        : 0;
  }

  /** Declarative Services gives a single value without its array. */
  private static NavigableSet<Integer> opcodesOf(@Nullable Object property) {
    return new TreeSet<>(
        switch (property) {
          case int[] several -> IntStream.of(several).boxed().toList();
          case Integer one -> List.of(one);
          case null, default -> List.<Integer>of();
        });
  }
}
