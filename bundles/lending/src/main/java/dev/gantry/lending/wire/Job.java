package dev.gantry.lending.wire;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import java.time.Duration;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;

/**
 * This process's part in a job: one that mpiexec has started, or that of a process and its worker.
 * Only rank 0 speaks first, so a rank that does not belong is noticed by its silence.
 */
public final class Job {
  public static final int NO_PROGRAM = -1;

  /** How long a rank gets for what it does at once: greeting after MPI's start, and leaving. */
  private static final int PROMPT_SECONDS = 10;

  private static final String FOREIGN =
      " has started MPI but does not join Gantry's job. A program that uses MPI itself cannot use serving ranks, since they are in its MPI_COMM_WORLD and its collective calls would wait for them";

  public final Wire wire;
  public final int timeoutSeconds;

  /** What servers have said before the program knew the roster. */
  private final Map<Integer, Message> offers = new TreeMap<>();

  private final String version;
  private final boolean serves;
  private final SortedSet<Integer> silent = new TreeSet<>();
  private final SortedSet<Integer> programs = new TreeSet<>();
  private boolean hasRoster;
  private int program = NO_PROGRAM;
  private int servers;

  public Job(Network network, String productVersion, boolean serves, int timeoutSeconds) {
    wire = new Wire(network);
    version = productVersion + " (protocol " + Protocol.REVISION + ")";
    this.serves = serves;
    this.timeoutSeconds = timeoutSeconds;
  }

  /**
   * Returns the job of a process and its worker, who need no greetings as both run the same code.
   */
  public static Job local(SharedNetwork network) {
    Job job = new Job(network, "", network.rank() == SharedNetwork.WORKER, PROMPT_SECONDS);
    job.program = SharedNetwork.BORROWER;
    return job;
  }

  /** Waits for a worker's devices, and returns whether they came in time. */
  public boolean awaitOffer(Duration limit) {
    wire.locked(() -> wire.deliverTo(new Greetings()));
    return wire.awaitWithin(limit.toNanos(), () -> offers.containsKey(SharedNetwork.WORKER));
  }

  public void meet() {
    wire.locked(
        () -> {
          wire.deliverTo(new Greetings());
          if (wire.rank() == 0) {
            callAll();
          }
        });
    if (!wire.awaitWithin(promptNanos(), () -> hasRoster && (serves || offers.size() == servers))) {
      throw new OffloadException(
          ErrorCode.UNSUPPORTED,
          hasRoster
              ? "only the ranks " + offers.keySet() + " have listed their devices"
              : "rank " + (silent.isEmpty() ? "0, or another," : silent.first()) + FOREIGN);
    }
  }

  /** Returns the rank of the program that is served, or {@link #NO_PROGRAM}. */
  public int program() {
    return program;
  }

  /** Returns each server's {@link Protocol#OFFER} by its rank. */
  public Map<Integer, Message> offers() {
    return offers;
  }

  public long promptNanos() {
    return TimeUnit.SECONDS.toNanos(Math.min(timeoutSeconds, PROMPT_SECONDS));
  }

  /** Ends MPI, unless the job has failed. The caller does not hold the wire's lock. */
  public void leave() {
    try {
      wire.awaitWithin(promptNanos(), wire::hasSentAll);
      wire.locked(
          () -> {
            OffloadException failure = wire.failure();
            if (failure != null) {
              throw failure;
            }
            wire.stop(
                new OffloadException(ErrorCode.UNINITIALIZED, "the program has left its MPI job"));
          });
      wire.network.close(Duration.ofNanos(promptNanos()));
      wire.locked(wire::close);
    } catch (OffloadException cannotLeave) {
      // mpiexec ends a job when one of its ranks exits without having left.
    }
  }

  private void callAll() {
    if (!serves) {
      programs.add(0);
    }
    for (int rank = 1; rank < wire.network.size(); rank++) {
      silent.add(rank);
      wire.tell(rank, Protocol.CALL, 0);
    }
    announceIfComplete();
  }

  private void noteAnswer(int rank, Message body) {
    String theirs = body.getText();
    if (!theirs.equals(version)) {
      wire.fail(
          new OffloadException(
              ErrorCode.UNSUPPORTED,
              "rank "
                  + rank
                  + " runs Gantry "
                  + theirs
                  + ", and this rank "
                  + version
                  + "; all need the same"));
    } else if (silent.remove(rank)) {
      if (!body.getFlag()) {
        programs.add(rank);
      }
      announceIfComplete();
    }
  }

  private void announceIfComplete() {
    if (!silent.isEmpty()) {
      return;
    }
    int size = wire.network.size();
    servers = size - programs.size();
    if (servers > 0 && programs.size() != 1) {
      wire.fail(
          new OffloadException(
              ErrorCode.UNSUPPORTED,
              "serving ranks need one program, and "
                  + (programs.isEmpty()
                      ? "this job has none"
                      : "the ranks " + programs + " each run one")));
      return;
    }
    program = servers == 0 ? NO_PROGRAM : programs.first();
    hasRoster = true;
    for (int rank = 1; rank < size; rank++) {
      wire.tell(rank, Protocol.ROSTER, program);
    }
  }

  private final class Greetings implements Wire.Receiver {
    @Override
    public void receive(int kind, int rank, int subject, Message body) {
      if (wire.isLocal() && (kind != Protocol.OFFER || rank != SharedNetwork.WORKER)) {
        throw body.corrupt("its kind is " + kind);
      }
      switch (kind) {
        case Protocol.CALL -> {
          wire.begin(Protocol.ANSWER, 0).putText(version).putFlag(serves);
          wire.send(rank);
        }
        case Protocol.ANSWER -> noteAnswer(rank, body);
        case Protocol.ROSTER -> {
          program = subject;
          servers = subject == NO_PROGRAM ? 0 : wire.network.size() - 1;
          hasRoster = true;
        }
        case Protocol.OFFER -> {
          int sizeBytes = body.remaining();
          offers.put(rank, new Message().putBytes(body.take(sizeBytes), sizeBytes));
        }
        default -> throw new OffloadException(ErrorCode.UNSUPPORTED, "another rank" + FOREIGN);
      }
    }

    @Override
    public void look() {
      // Every greeting answers a message.
    }
  }
}
