package dev.gantry.tool.check;

import dev.gantry.DeviceInfo;
import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.driver.kit.internal.MemoryFile;
import dev.gantry.spi.Device;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.Immediate;
import dev.gantry.spi.Interop;
import dev.gantry.spi.Kernel;
import dev.gantry.spi.Launch;
import dev.gantry.spi.Pinning;
import dev.gantry.spi.Program;
import dev.gantry.spi.Queue;
import dev.gantry.spi.ffi.NativeMemory;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;

/** One worker's device. This process has its memory too, so only loads and launches go there. */
final class WorkerDevice implements Device, Immediate, Pinning, Interop {
  private static final String WORKER = "gantry-check-worker";

  /** The host driver's number. */
  private static final int FOREIGN_RUNTIME_ID = 1000;

  final FreeRanges memory;
  final List<WorkerProgram> programs = new CopyOnWriteArrayList<>();

  private final WorkerDriver driver;
  private final DeviceInfo info;
  private boolean started;

  WorkerDevice(WorkerDriver driver, DeviceInfo info) {
    this.driver = driver;
    this.info = info;
    long begin = Library.DEVICES_BEGIN + info.index() * Library.DEVICE_BYTES;
    memory = new FreeRanges(begin, begin + Library.DEVICE_BYTES - Library.IMAGES_BYTES);
  }

  @Override
  public long allocate(MemoryKind kind, long sizeBytes, long alignment) {
    if (sizeBytes > info.memoryBytes()) {
      throw new OffloadException(ErrorCode.OUT_OF_RESOURCES, "the host device is out of memory");
    }
    return rangesOf(kind).take(sizeBytes, alignment);
  }

  @Override
  public void free(MemoryKind kind, long address, long sizeBytes) {
    rangesOf(kind).giveBack(address, sizeBytes);
  }

  @Override
  public Program load(DeviceImage image, int deviceNumber) {
    start();
    WorkerProgram program = new WorkerProgram(info.index(), image, deviceNumber, programs::remove);
    programs.add(program);
    return program;
  }

  @Override
  public Queue createQueue() {
    return new DirectQueue(this);
  }

  @Override
  public synchronized void close() {
    if (started) {
      Library.STOP.call(info.index());
    }
  }

  @Override
  public void copyToDevice(long deviceAddress, long hostAddress, long sizeBytes) {
    NativeMemory.copy(deviceAddress, hostAddress, sizeBytes);
  }

  @Override
  public void copyToHost(long hostAddress, long deviceAddress, long sizeBytes) {
    if (Library.isShared(deviceAddress)) {
      NativeMemory.copy(hostAddress, deviceAddress, sizeBytes);
    } else {
      start();
      requireAlive(Library.FETCH.call(info.index(), hostAddress, deviceAddress, sizeBytes, 0, 0));
    }
  }

  @Override
  public void copyOnDevice(long toAddress, long fromAddress, long sizeBytes) {
    NativeMemory.copy(toAddress, fromAddress, sizeBytes);
  }

  @Override
  public void fill(long deviceAddress, byte value, long sizeBytes) {
    NativeMemory.fill(deviceAddress, value, sizeBytes);
  }

  @Override
  public void launch(Kernel kernel, Launch launch) {
    if (launch.argumentsBytes() > Library.MAX_ARGUMENT_BYTES) {
      throw new OffloadException(
          ErrorCode.UNSUPPORTED, "it has too many arguments for the checker");
    }
    long words = ((WorkerProgram.Function) kernel).words().address();
    requireAlive(
        Library.LAUNCH.call(
            info.index(),
            words,
            launch.argumentsAddress(),
            launch.argumentsBytes(),
            driver.programCall,
            0));
  }

  /** Copies need no locked memory here. */
  @Override
  public long pin(long hostAddress, long sizeBytes) {
    return hostAddress;
  }

  @Override
  public void unpin(long hostAddress, long sizeBytes) {
    // Nothing was locked.
  }

  @Override
  public List<ForeignRuntime> foreignRuntimes() {
    return List.of(new ForeignRuntime(FOREIGN_RUNTIME_ID, "host", 0, "unknown", 0, 0, 0));
  }

  @Override
  public long queueHandle(ForeignRuntime runtime, Queue queue) {
    return ((DirectQueue) queue).id;
  }

  private void requireAlive(long done) {
    if (!Library.isTrue(done)) {
      driver.whenLost.accept(info.index());
      throw new OffloadException(ErrorCode.BACKEND_FAILURE, "the device has crashed");
    }
  }

  private FreeRanges rangesOf(MemoryKind kind) {
    return kind == MemoryKind.DEVICE ? memory : driver.hostMemory;
  }

  /** A new thread starts it, since a process inherits how its maker is bound to processors. */
  private synchronized void start() {
    if (!started) {
      try {
        CompletableFuture.runAsync(this::spawn, work -> Thread.ofPlatform().daemon().start(work))
            .join();
      } catch (CompletionException failure) {
        throw OffloadException.from(Objects.requireNonNull(failure.getCause()));
      }
      started = true;
    }
  }

  private void spawn() {
    try (InputStream code = Objects.requireNonNull(getClass().getResourceAsStream(WORKER));
        MemoryFile file = new MemoryFile(WORKER);
        Arena arena = Arena.ofConfined()) {
      file.write(arena.allocateFrom(ValueLayout.JAVA_BYTE, code.readAllBytes()), 0);
      long failure =
          Library.SPAWN.call(
              info.index(),
              driver.count(),
              driver.memory.descriptor(),
              arena
                  .allocateFrom("/proc/thread-self/fd/".concat(Integer.toString(file.descriptor())))
                  .address(),
              arena.allocateFrom(libraryPath()).address(),
              0);
      if (failure != 0) {
        throw new IOException(NativeMemory.getString(failure));
      }
    } catch (IOException failure) {
      throw new OffloadException(
          ErrorCode.HOST_IO, "cannot start the checker's worker: " + failure.getMessage(), failure);
    }
  }

  /** An image needs the program's libraries, wherever the program has found them. */
  private static String libraryPath() throws IOException {
    Set<String> folders = new LinkedHashSet<>();
    folders.add(Objects.requireNonNullElse(System.getenv("LD_LIBRARY_PATH"), ""));
    String maps =
        new String(Files.readAllBytes(Path.of("/proc/thread-self/maps")), StandardCharsets.UTF_8);
    for (String line : maps.split("\n", -1)) {
      if (line.contains(" r-xp ") && line.contains(".so") && !line.endsWith("(deleted)")) {
        folders.add(line.substring(line.indexOf('/'), line.lastIndexOf('/')));
      }
    }
    folders.remove("");
    return "LD_LIBRARY_PATH=".concat(String.join(":", folders));
  }
}
