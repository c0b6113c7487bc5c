package dev.gantry.isolation;

import dev.gantry.DeviceInfo;
import dev.gantry.OffloadException;
import dev.gantry.core.device.Worker;
import dev.gantry.core.observe.LongWork;
import dev.gantry.lending.client.LocalLink;
import dev.gantry.spi.Device;
import dev.gantry.spi.ffi.NativeFunction;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One worker as its container sees it. A thread of its own starts the process and waits for its
 * end.
 */
final class WorkerProcess implements Worker {
  private static final Duration START_LIMIT = Duration.ofSeconds(60);
  private static final int BY_SIGNAL = 128;

  private static final Map<Integer, String> SIGNALS =
      Map.of(
          4, "an illegal instruction or a trap (SIGILL)",
          5, "a trap (SIGTRAP)",
          6, "an abort (SIGABRT)",
          7, "a bus error (SIGBUS)",
          8, "an arithmetic fault (SIGFPE)",
          9, "SIGKILL, as when memory runs out",
          11, "a segmentation fault (SIGSEGV)");

  /** The container's agents and debugger's port are not for its workers. */
  private static final List<String> WITHOUT_JVM_OPTIONS =
      List.of(
          "/usr/bin/env",
          "-u",
          "JAVA_TOOL_OPTIONS",
          "-u",
          "JDK_JAVA_OPTIONS",
          "-u",
          "_JAVA_OPTIONS");

  private static final List<String> JVM_OPTIONS =
      List.of(
          "--enable-native-access=ALL-UNNAMED",
          "--sun-misc-unsafe-memory-access=allow",
          "-Xlog:disable",
          "-Xrs",
          "-XX:+DisableAttachMechanism",
          "-XX:-UsePerfData",
          "-XX:+SuppressFatalErrorMessage",
          "-XX:-CreateCoredumpOnCrash",
          "-XX:+ExitOnOutOfMemoryError",
          "-XX:+UseSerialGC",
          "-Xms12m",
          "-Xmn4m",
          "-Xmx512m",
          "-XX:CompileThresholdScaling=4",
          "-XX:FreqInlineSize=100",
          "-XX:InlineSmallCode=1000");

  private final WorkerFolder folder;
  private final String tenantName;
  private final LocalLink link;

  /** What is to run after its end. That is nothing if it has failed to start. */
  private final CompletableFuture<Runnable> afterEnd = new CompletableFuture<>();

  private volatile @Nullable Process process;

  /**
   * @param running has it for as long as its process lasts
   */
  WorkerProcess(WorkerFolder folder, String tenantName, Set<WorkerProcess> running) {
    this.folder = folder;
    this.tenantName = tenantName;
    try {
      link = new LocalLink(this::kill);
    } catch (OffloadException refused) {
      folder.remove();
      throw refused;
    }
    running.add(this);
    Thread.ofPlatform().name("gantry-worker").daemon().start(() -> keep(running));
  }

  /** Returns once it serves, or ends it and throws. */
  void awaitStart(Runnable whenEnded) {
    try {
      link.awaitWorker(START_LIMIT);
      folder.removeIfUnneeded();
      afterEnd.complete(whenEnded);
    } finally {
      if (!afterEnd.isDone()) {
        end("it has failed to start");
        folder.remove();
        afterEnd.complete(() -> {});
      }
    }
  }

  @Override
  public long pid() {
    return Objects.requireNonNull(process).pid();
  }

  @Override
  public Device open(DeviceInfo device) {
    return link.open(device);
  }

  @Override
  public boolean shares(long address, long sizeBytes) {
    return link.shares(address, sizeBytes);
  }

  @Override
  public long kernelAddressOf(long address) {
    return link.kernelAddressOf(address);
  }

  @Override
  public Runnable holdMemory() {
    return link.holdMemory();
  }

  @Override
  public @Nullable OffloadException loss() {
    return link.failure();
  }

  @Override
  public void end(String reason) {
    link.fail(work -> work.orElse("the worker") + " was ended: " + reason);
  }

  @Override
  public void discardMemory() {
    link.discardMemory();
  }

  @Override
  public @Nullable LongWork longestWork() {
    LocalLink.Lasting work = link.longestWork();
    return work == null ? null : new LongWork(tenantName, work.what(), work.nanos());
  }

  /** The system kills the worker when this thread ends, so it has to outlast the process. */
  private void keep(Set<WorkerProcess> running) {
    try {
      Process started = spawn();
      process = started;
      if (loss() != null) {
        kill();
      }
      int status = awaitExit(started);
      removeLibompsMark(started.pid());
      Optional<String> refusal = afterEnd.isDone() ? Optional.empty() : folder.failure();
      link.fail(work -> refusal.orElseGet(() -> describeEnd(work, status)));
    } catch (IOException failure) {
      link.fail(_ -> String.valueOf(failure.getMessage()));
    } finally {
      running.remove(this);
      folder.remove();
      try {
        afterEnd.join().run();
      } finally {
        link.letGo();
      }
    }
  }

  private Process spawn() throws IOException {
    List<String> command = new ArrayList<>(WITHOUT_JVM_OPTIONS);
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(JVM_OPTIONS);
    command.add("-Dgantry.tenant=" + tenantName);
    command.addAll(folder.command());
    return new ProcessBuilder(command).inheritIO().redirectInput(link.input()).start();
  }

  private void kill() {
    Process started = process;
    if (started != null) {
      started.toHandle().destroyForcibly();
    }
  }

  /** libomp leaves this to its exit handler, which a worker never gets to run. */
  private static void removeLibompsMark(long pid) {
    int user = (int) NativeFunction.libc("getuid").call(0);
    new File("/dev/shm/__KMP_REGISTERED_LIB_" + pid + "_" + user).delete();
  }

  private static int awaitExit(Process process) {
    for (; ; ) {
      try {
        return process.waitFor();
      } catch (InterruptedException notForThisThread) {
        // Its end would be the worker's.
      }
    }
  }

  private static String describeEnd(Optional<String> work, int status) {
    String cause =
        status <= BY_SIGNAL
            ? "the exit status " + status
            : SIGNALS.getOrDefault(status - BY_SIGNAL, "the signal " + (status - BY_SIGNAL));
    return work.map(what -> what + " has ended its worker").orElse("the worker has ended")
        + " with "
        + cause;
  }
}
