package dev.gantry.tool.check;

import dev.gantry.DeviceInfo;
import dev.gantry.DeviceProperty;
import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.driver.kit.internal.MemoryFile;
import dev.gantry.image.Elf;
import dev.gantry.spi.Device;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.Driver;
import dev.gantry.spi.Settings;
import dev.gantry.spi.ffi.NativeFunction;
import dev.gantry.spi.ffi.NativeMemory;
import dev.gantry.spi.ffi.ProgramLibrary;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntConsumer;

/**
 * Offers host devices whose kernels run in worker processes, and so cannot reach the program's
 * memory. A process has at most one, which lasts to its end.
 */
final class WorkerDriver implements Driver {
  private static final String TARGET = "x86_64";
  private static final String HOOKS = "__gantry_check_1";
  private static final int DEFAULT_DEVICES = 4;
  private static final int PHYSICAL_PAGES = 85;
  private static final long PAGE_BYTES = 4096;

  /** The start of the common area has the questions and the workers' channels. */
  private static final long CONTROL_BYTES = 64 << 20;

  /** Runs a function on the program's stack. */
  final long programCall;

  final MemoryFile memory = new MemoryFile("gantry-check");
  final FreeRanges hostMemory =
      new FreeRanges(
          Library.COMMON_BEGIN + CONTROL_BYTES, Library.COMMON_BEGIN + Library.DEVICE_BYTES);

  /** Takes the index of a worker that has ended under a kernel. */
  volatile IntConsumer whenLost = _ -> {};

  private final Settings settings;
  private final Map<Integer, WorkerDevice> opened = new ConcurrentHashMap<>();

  /** Throws if the system does not give the shared memory. */
  WorkerDriver(Settings settings, long programCall, OptionalInt rank) {
    this.settings = settings;
    this.programCall = programCall;
    long hooks =
        ProgramLibrary.defining(HOOKS)
            .orElseThrow(() -> new OffloadException(ErrorCode.NOT_FOUND, "no library has " + HOOKS))
            .address(HOOKS);
    String crashLine =
        "gantry: "
            + (rank.isEmpty() ? "" : "rank " + rank.getAsInt() + ": ")
            + "check: bug: crash: the program's memory is too damaged to say where; look for a"
            + " section that is longer than its array\n";
    long failure;
    try (Arena arena = Arena.ofConfined()) {
      failure =
          Library.START.call(memory.descriptor(), hooks, arena.allocateFrom(crashLine).address());
    }
    if (failure != 0) {
      memory.close();
      throw new OffloadException(
          ErrorCode.OUT_OF_RESOURCES,
          "the system refuses its address space ("
              + NativeMemory.getString(failure)
              + "); check ulimit -v and -f");
    }
  }

  @Override
  public List<DeviceInfo> devices() {
    long memoryBytes = NativeFunction.libc("sysconf").call(PHYSICAL_PAGES) * PAGE_BYTES;
    List<DeviceInfo> devices = new ArrayList<>();
    for (int index = 0; index < count(); index++) {
      devices.add(
          new DeviceInfo(
              index,
              "host-" + index,
              "Host processor",
              "Gantry",
              DeviceInfo.Kind.CPU,
              TARGET,
              memoryBytes,
              Runtime.getRuntime().availableProcessors(),
              false,
              Map.of(DeviceProperty.STANDS_IN_FOR_HOST, 1L, DeviceProperty.ISOLATED, 1L)));
    }
    return devices;
  }

  @Override
  public boolean accepts(DeviceInfo device, DeviceImage image) {
    return image.triple().startsWith(TARGET) && Elf.matches(image.bytes());
  }

  @Override
  public Device open(DeviceInfo device) {
    return opened.computeIfAbsent(device.index(), _ -> new WorkerDevice(this, device));
  }

  int count() {
    return (int) settings.number("GANTRY_HOST_DEVICES", DEFAULT_DEVICES, 0, Library.MAX_DEVICES);
  }

  WorkerDevice device(int index) {
    return Objects.requireNonNull(opened.get(index));
  }
}
