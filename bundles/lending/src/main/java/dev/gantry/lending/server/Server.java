package dev.gantry.lending.server;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.lending.wire.Failures;
import dev.gantry.lending.wire.Job;
import dev.gantry.lending.wire.Message;
import dev.gantry.lending.wire.ProcessEnd;
import dev.gantry.lending.wire.Protocol;
import dev.gantry.lending.wire.SharedFile;
import dev.gantry.lending.wire.SharedNetwork;
import dev.gantry.lending.wire.Wire;
import dev.gantry.spi.ffi.NativeFunction;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A serving rank or a worker: takes each message to its queue, device or mirror. */
public final class Server implements Wire.Receiver {
  private static final int HOST_NAME_BYTES = 256;

  final Wire wire;
  final Workers workers;
  final ServingProcess process;
  final Handles<LentProgram> programs = new Handles<>("program");
  final Handles<LentProgram.LentKernel> kernels = new Handles<>("kernel");

  /** Guarded by the wire's lock. */
  final Mirrors mirrors = new Mirrors();

  private final Job job;
  private final int program;
  private final List<LentDevice> devices;

  private final ProcessEnd end;

  /** By channel: the program's, and other servers' on its behalf. Guarded by the wire's lock. */
  private final @Nullable ServedQueue[] queues = new ServedQueue[2 * Protocol.MAX_CHANNELS];

  private @Nullable SharedFile sharedFile;
  private int silentSeconds;
  private volatile boolean dismissed;
  private volatile boolean leaving;

  public Server(Job job, List<LentDevice> devices, ServingProcess process, ProcessEnd end) {
    this.job = job;
    wire = job.wire;
    program = job.program();
    this.devices = devices;
    this.process = process;
    this.end = end;
    workers = new Workers(wire, this::endWith);
  }

  /** Serves the process that has started this one as its worker. It never returns. */
  public static void serveAsWorker(List<LentDevice> devices, ProcessEnd end) {
    SharedFile file = SharedFile.ofWorker();
    Server server =
        new Server(
            Job.local(new SharedNetwork(file, SharedNetwork.WORKER)),
            devices,
            ServingProcess.unrecorded(),
            end);
    server.sharedFile = file;
    server.serve();
  }

  /** It never returns. */
  public void serve() {
    wire.locked(
        () -> {
          wire.deliverTo(this);
          Message offers = wire.begin(Protocol.OFFER, 0).putText(hostName());
          devices.forEach(device -> device.offer.write(offers));
          wire.send(program);
        });
    if (!wire.isLocal()) {
      Thread.ofPlatform().name("gantry-watch").daemon().start(this::watchProgram);
    }
    workers.work();
  }

  /** Returns null for {@link Protocol#OWN_MEMORY}. */
  @Nullable LentDevice device(int number) {
    if (number == Protocol.OWN_MEMORY) {
      return null;
    }
    if (number < 0 || number >= devices.size()) {
      throw new OffloadException(ErrorCode.INVALID_DEVICE, "there is no device " + number);
    }
    return devices.get(number);
  }

  /** Hold the wire's lock. */
  ServedQueue queue(int channel, boolean ofProgram) {
    if (channel < 0 || channel >= Protocol.MAX_CHANNELS) {
      throw new OffloadException(ErrorCode.INVALID_QUEUE, "there is no channel " + channel);
    }
    int index = 2 * channel + (ofProgram ? 0 : 1);
    ServedQueue queue = queues[index];
    if (queue == null) {
      queues[index] = queue = new ServedQueue(this, channel, ofProgram);
    }
    return queue;
  }

  /** Sends what kernels have said, as it has to arrive before their end. Hold the wire's lock. */
  void sendNews(boolean all) {
    if (!leaving) {
      process.sendOutput(wire, program, all);
      mirrors.sendChanges(wire, program);
    }
  }

  @Override
  public void receive(int kind, int rank, int subject, Message body) {
    silentSeconds = 0;
    switch (kind) {
      case Protocol.ALIVE -> {}
      case Protocol.WORK -> {
        int number = body.getInt();
        LentDevice device = device(number);
        int postedBytes = body.getInt(body.remaining());
        if (postedBytes > 0) {
          Requests.require(device).posted.receive(body, postedBytes);
        }
        if (subject != Protocol.NO_CHANNEL) {
          queue(subject, rank == program).add(rank, number, body);
        }
      }
      case Protocol.DONE, Protocol.FAILED ->
          queue(subject, true)
              .peerHasAnswered(kind == Protocol.DONE ? null : Failures.read(body, rank));
      case Protocol.CLOSE_CHANNEL -> queue(subject, true).reset();
      case Protocol.PORT -> mirrors.find(subject).ifPresent(mirror -> mirror.receivePort(body));
      case Protocol.WORD -> mirrors.find(subject).ifPresent(mirror -> mirror.receiveWord(body));
      case Protocol.STREAMING -> wire.expectChunks();
      case Protocol.PING -> wire.tell(rank, Protocol.PING, 0);
      case Protocol.GOODBYE -> workers.add(this::leave);
      case Protocol.DISMISS -> dismissed = true;
      default -> throw body.corrupt("its kind is " + kind);
    }
  }

  @Override
  public void look() {
    sendNews(false);
  }

  @Override
  public boolean isAtRest() {
    return workers.areIdle();
  }

  SharedFile sharedFile() {
    if (sharedFile == null) {
      throw new OffloadException(ErrorCode.UNSUPPORTED, "this server shares no memory");
    }
    return sharedFile;
  }

  boolean isLeaving() {
    return leaving;
  }

  /** The end of a process would run the destructors of a processor's code, so this does. */
  private void leave() {
    if (workers.isAlone()) {
      programs.all().stream()
          .filter(each -> each.device.hasHostMemory)
          .forEach(LentProgram::unload);
    }
    wire.locked(
        () -> {
          sendNews(true);
          leaving = true;
          wire.tell(program, Protocol.GOODBYE, 0);
        });
    wire.awaitWithin(job.promptNanos(), () -> dismissed);
    job.leave();
    end.exit(0);
  }

  /** It counts its own turns and not time, so a job survives being suspended. */
  private void watchProgram() {
    while (!leaving) {
      LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
      wire.locked(
          () -> {
            if (++silentSeconds - 1 > job.timeoutSeconds) {
              throw end.fail(
                  new OffloadException(
                      ErrorCode.BACKEND_FAILURE,
                      "the program, rank "
                          + program
                          + ", is lost: it has been silent for "
                          + job.timeoutSeconds
                          + " s (GANTRY_REMOTE_TIMEOUT)"));
            }
          });
    }
  }

  private void endWith(OffloadException failure) {
    while (dismissed) {
      LockSupport.park(); // The thread that is leaving ends the process.
    }
    throw end.fail(failure);
  }

  private static String hostName() {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment name = arena.allocate(HOST_NAME_BYTES + 1);
      NativeFunction.libc("gethostname").call(name.address(), HOST_NAME_BYTES);
      return name.getString(0);
    }
  }
}
