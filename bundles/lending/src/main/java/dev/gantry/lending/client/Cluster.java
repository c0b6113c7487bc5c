package dev.gantry.lending.client;

import dev.gantry.DeviceInfo;
import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.lending.wire.Job;
import dev.gantry.lending.wire.Message;
import dev.gantry.lending.wire.Offer;
import dev.gantry.lending.wire.Protocol;
import dev.gantry.lending.wire.Wire;
import dev.gantry.spi.Device;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.ffi.NativeFunction;
import dev.gantry.spi.ffi.NativeMemory;
import dev.gantry.spi.ffi.ProgramLibrary;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The program's side of its job: the lent devices, and where their messages go. */
public final class Cluster implements Wire.Receiver {
  private static final long SETTLE_NANOS = TimeUnit.SECONDS.toNanos(1);

  final Wire wire;
  private final List<Loan> loans = new ArrayList<>();
  final Attendant attendant;
  final RankClocks clocks = new RankClocks(this);

  private final Job job;
  private final Map<String, Boolean> accepted = new ConcurrentHashMap<>();
  private final NativeFunction fwrite = NativeFunction.libc("fwrite");
  private final @Nullable NativeFunction writeAsProgram;
  private final long stdout = ProgramLibrary.defining("stdout").orElseThrow().address("stdout");
  private final AtomicBoolean left = new AtomicBoolean();
  private final AtomicInteger lastMirror = new AtomicInteger();
  private volatile @Nullable Thread leaver;

  // Guarded by the wire's lock.
  private final List<@Nullable Channel> channels = new ArrayList<>();

  private final ArrayDeque<Channel> closed = new ArrayDeque<>();
  private final List<RemoteMirror> mirrors = new ArrayList<>();
  private final Set<Integer> serving;

  public Cluster(Job job, @Nullable NativeFunction writeAsProgram) {
    this.writeAsProgram = writeAsProgram;
    this.job = job;
    wire = job.wire;
    serving = new HashSet<>(job.offers().keySet());
    Map<String, NodeImages> nodes = new HashMap<>();
    job.offers()
        .forEach(
            (rank, offers) -> {
              try (offers) {
                String host = offers.getText();
                NodeImages images = nodes.computeIfAbsent(host, _ -> new NodeImages(this));
                for (int number = 0; offers.remaining() > 0; number++) {
                  loans.add(Loan.of(loans.size(), rank, number, host, Offer.read(offers), images));
                }
              }
            });
    attendant = new Attendant(this, serving, job.timeoutSeconds);
    wire.locked(() -> wire.deliverTo(this));
    if (serving.isEmpty()) {
      leave();
    } else {
      attendant.start();
    }
  }

  public List<Loan> loans() {
    return Collections.unmodifiableList(loans);
  }

  /** Opens one of the {@link #loans}. */
  public Device open(DeviceInfo device) {
    return new RemoteDevice(this, loanOf(device));
  }

  Loan loanOf(DeviceInfo device) {
    return loans.get(device.index());
  }

  /** One device answers for all of its kind. */
  public boolean accepts(DeviceInfo device, DeviceImage image) {
    Loan loan = loanOf(device);
    if (!loan.offer().mayRun(image)) {
      return false;
    }
    String question =
        String.join(
            " ",
            loan.offer().driverName(),
            loan.info().target(),
            image.target(),
            NodeImages.fingerprint(image));
    return accepted.computeIfAbsent(
        question,
        _ ->
            loan.images()
                .lend(
                    loan.rank(),
                    image,
                    described ->
                        ask(
                            new Addressee(loan.rank(), loan.number()),
                            Protocol.ACCEPTS,
                            described,
                            Message::getFlag)));
  }

  /** Makes a request of a rank, and waits for the answer. */
  <T> T ask(
      Addressee addressee, int request, Consumer<Message> arguments, Function<Message, T> answer) {
    try (Channel channel = new Channel(this, addressee)) {
      return channel.ask(request, arguments, answer);
    }
  }

  /** Gives a channel a number, and the last ticket that this number has had. */
  void add(Channel channel) {
    Channel earlier = closed.poll();
    if (earlier != null) {
      channel.setIdentity(earlier.number(), earlier.lastTicket());
      channels.set(earlier.number(), channel);
    } else if (channels.size() < Protocol.MAX_CHANNELS) {
      channel.setIdentity(channels.size(), 0);
      channels.add(channel);
    } else {
      throw new OffloadException(
          ErrorCode.OUT_OF_RESOURCES,
          "remote devices have at most " + Protocol.MAX_CHANNELS + " queues together");
    }
  }

  void remove(Channel channel) {
    channels.set(channel.number(), null);
    closed.push(channel);
  }

  int nextMirrorNumber() {
    return lastMirror.incrementAndGet();
  }

  List<RemoteMirror> mirrors() {
    return mirrors;
  }

  /** Returns what the server is at on each channel. Hold the wire's lock. */
  List<Work> running() {
    return channels.stream()
        .filter(Objects::nonNull)
        .map(Channel::running)
        .filter(Objects::nonNull)
        .toList();
  }

  /** Tells whether any work is unfinished. */
  boolean isBusy() {
    boolean any = false;
    for (Channel channel : channels) {
      any |= channel != null && !channel.settle();
    }
    return any;
  }

  /**
   * Keeps a thread that outlives the job from reporting that as an error before the process exits.
   */
  OffloadException delayed(OffloadException failure) {
    if (leaver != null
        && !Thread.currentThread().equals(leaver)
        && failure.code() == ErrorCode.UNINITIALIZED) {
      LockSupport.parkNanos(2 * job.promptNanos());
    }
    return failure;
  }

  boolean isLeaving() {
    return leaver != null;
  }

  /** Lets the servers go. Work that is still running is abandoned. */
  public void leave() {
    if (left.getAndSet(true)) {
      return;
    }
    leaver = Thread.currentThread();
    try {
      wire.awaitWithin(
          SETTLE_NANOS,
          () -> channels.stream().noneMatch(channel -> channel != null && channel.isStreaming()));
      wire.locked(() -> serving.forEach(rank -> wire.tell(rank, Protocol.GOODBYE, 0)));
      if (wire.awaitWithin(job.promptNanos(), serving::isEmpty)) {
        wire.locked(
            () -> job.offers().keySet().forEach(rank -> wire.tell(rank, Protocol.DISMISS, 0)));
        job.leave();
      }
    } catch (OffloadException lost) {
      // mpiexec ends a job when one of its ranks exits without having left.
    } finally {
      wire.locked(
          () ->
              wire.fail(
                  new OffloadException(
                      ErrorCode.UNINITIALIZED, "the program has left its MPI job")));
      attendant.wake();
    }
  }

  @Override
  public void receive(int kind, int rank, int subject, Message body) {
    if (wire.isLocal()
        && kind != Protocol.DONE
        && kind != Protocol.FAILED
        && kind != Protocol.PORT) {
      throw body.corrupt("its kind is " + kind);
    }
    attendant.heardFrom(rank);
    switch (kind) {
      case Protocol.DONE, Protocol.FAILED -> {
        Channel channel = subject >= 0 && subject < channels.size() ? channels.get(subject) : null;
        if (channel == null) {
          throw body.corrupt("there is no channel " + subject);
        }
        channel.receive(kind == Protocol.DONE, body);
      }
      case Protocol.PORT ->
          mirrors.stream()
              .filter(mirror -> mirror.number == subject)
              .forEach(mirror -> mirror.end.receivePort(body));
      case Protocol.OUTPUT -> print(body);
      case Protocol.STREAMING -> wire.expectChunks();
      case Protocol.GOODBYE -> serving.remove(rank);
      case Protocol.PING -> {}
      default -> throw body.corrupt("its kind is " + kind);
    }
  }

  private void print(Message output) {
    if (writeAsProgram != null) {
      writeAsProgram.call(0); // So that a closed pipe raises SIGPIPE.
    }
    int sizeBytes = output.remaining();
    fwrite.call(output.take(sizeBytes), 1, sizeBytes, NativeMemory.getLong(stdout), 0, 0);
  }

  @Override
  public void look() {
    for (int index = 0; index < mirrors.size() && leaver == null; index++) {
      RemoteMirror mirror = mirrors.get(index);
      mirror.end.sendChanges(wire, mirror.rank);
    }
  }
}
