package dev.gantry.openmp.binary;

import dev.gantry.DeviceInfo;
import dev.gantry.DeviceProperty;
import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.core.device.OpenDevice;
import dev.gantry.core.memory.SizeClasses;
import dev.gantry.core.program.LoadedKernel;
import dev.gantry.core.program.LoadedProgram;
import dev.gantry.spi.Global;
import dev.gantry.spi.RemoteAccess;
import dev.gantry.spi.Settings;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The host's side of the runtime inside an image. launcher/device/src has the other. */
public final class DeviceRuntime {
  private static final String HEAP_SIZE = "LIBOMPTARGET_HEAP_SIZE";
  private static final String SHARED_SIZE = "LIBOMPTARGET_SHARED_MEMORY_SIZE";
  private static final String DEBUG_KIND = "LIBOMPTARGET_DEVICE_RTL_DEBUG";

  private static final String ENVIRONMENT = "__omp_rtl_device_environment";
  private static final String HOST_LINK = "__gantry_host_link";
  private static final String MAX_TEAMS = "__gantry_max_teams";

  /** The optimiser leaves this in an image only if its code may use the heap. */
  private static final String BUILTIN_HEAP = "__gantry_builtin_heap";

  /** The runtime of an image that has this leaves a launch environment as it found it. */
  private static final String RESETS_COUNTERS = "__gantry_resets_counters";

  private static final long MAX_DEFAULT_HEAP_BYTES = 256 << 20;
  private static final int DEFAULT_HEAP_SHARE = 64;
  private static final long HEAP_PAGE_BYTES = 4096;
  private static final long MIN_HEAP_BYTES = 16 * HEAP_PAGE_BYTES;
  private static final int REPORT_BYTES = 128;
  private static final int REPORT_TEXT_OFFSET = 16;

  private record Block(MemoryKind kind, long address, long blockBytes) {}

  private final LoadedProgram program;
  private final OpenDevice device;
  private final DeviceInfo info;
  private final List<Block> blocks = new ArrayList<>();
  private LaunchEnvironments launchEnvironments;
  private long report;
  private RemoteAccess.@Nullable Mirror reportMirror;

  DeviceRuntime(LoadedProgram program, OpenDevice device, DeviceInfo info) {
    this.program = program;
    this.device = device;
    this.info = info;
    launchEnvironments = new LaunchEnvironments(device, false);
  }

  /** Returns the shared memory that every team gets beyond its kernel's own. */
  public static int dynamicSharedBytes(Settings settings, DeviceInfo device) {
    long sizeBytes = settings.size(SHARED_SIZE, 0);
    long limit = device.property(DeviceProperty.SHARED_BYTES_PER_GROUP);
    if (sizeBytes > limit) {
      throw settings.invalid(SHARED_SIZE, "at most " + limit + " on " + device.uid());
    }
    return (int) sizeBytes;
  }

  /** Tells the runtime, if the image has one, where it is and where its indirect functions are. */
  void writeEnvironment(
      int deviceNumber, int deviceCount, NavigableMap<Long, Long> indirect, Settings settings) {
    Optional<Global> environment = program.global(ENVIRONMENT);
    if (environment.isEmpty()) {
      return;
    }
    boolean gpu = info.kind() == DeviceInfo.Kind.GPU;
    long threadsPerWarp = info.property(DeviceProperty.THREADS_PER_WARP);
    write(
        ENVIRONMENT,
        environment.get(),
        pair(gpu ? (int) settings.number(DEBUG_KIND, 0, 0, Integer.MAX_VALUE) : 0, deviceCount),
        pair(deviceNumber, gpu ? dynamicSharedBytes(settings, info) : 0),
        info.property(DeviceProperty.TIMER_HERTZ),
        writeIndirectTable(indirect),
        indirect.size(),
        info.computeUnits()
            * (threadsPerWarp == 0
                ? 1
                : info.property(DeviceProperty.MAX_THREADS_PER_COMPUTE_UNIT) / threadsPerWarp));
  }

  /** Gives Gantry's own GPU runtime a place for its last words, and a heap if it needs one. */
  void link(Set<String> symbols, int deviceNumber, Settings settings) {
    Optional<Global> link = program.global(HOST_LINK);
    if (link.isEmpty()) {
      return;
    }
    launchEnvironments =
        new LaunchEnvironments(device, program.global(RESETS_COUNTERS).isPresent());
    program
        .global(MAX_TEAMS)
        .ifPresent(
            word -> write(MAX_TEAMS, word, new TeamLimits(info, deviceNumber, settings).loopTeams));
    report = allocate(MemoryKind.PINNED, REPORT_BYTES);
    NativeMemory.putLong(report, 0);
    long heapBytes = symbols.contains(BUILTIN_HEAP) ? heapBytes(settings) : 0;
    write(
        HOST_LINK,
        link.get(),
        reportForKernels(),
        heapBytes == 0 ? 0 : makeHeap(heapBytes),
        heapBytes);
  }

  LaunchEnvironments launchEnvironments() {
    return launchEnvironments;
  }

  Optional<Global> environmentRecord(LoadedKernel kernel) {
    return program.global(kernel.name() + KernelEnvironment.SUFFIX);
  }

  KernelEnvironment environmentOf(LoadedKernel kernel) {
    int maxThreads = kernel.maxThreads(info);
    return environmentRecord(kernel)
        .filter(record -> record.sizeBytes() >= KernelEnvironment.BYTES)
        .map(record -> KernelEnvironment.read(read(device, record), maxThreads))
        .orElseGet(() -> KernelEnvironment.bare(maxThreads));
  }

  OffloadException explain(OffloadException failure) {
    long kind = report == 0 ? 0 : NativeMemory.getLong(report);
    if (kind == 0) {
      return failure;
    }
    long detail = NativeMemory.getLong(report + Long.BYTES);
    String cause =
        switch ((int) kind) {
          case 1 ->
              "the device heap has no room for "
                  + detail
                  + " bytes; "
                  + HEAP_SIZE
                  + " sets its size";
          case 2 -> "a parallel region shares " + detail + " variables, and the most is 64";
          case 3 ->
              "a parallel region strictly needs " + detail + " threads, more than its team has";
          case 4 -> "parallel regions are nested " + detail + " deep";
          case 5 ->
              detail == 0
                  ? "a thread sets a lock that it holds already"
                  : "a thread waits for a lock whose holder is in the same wave, and so cannot go on";
          case 6 -> "it reached a fatal error directive";
          case 7 -> reportedText(detail);
          default -> "its runtime reports failure " + kind;
        };
    return new OffloadException(
        kind == 1 ? ErrorCode.OUT_OF_RESOURCES : failure.code(), cause, failure);
  }

  private String reportedText(long sizeBytes) {
    MemorySegment text =
        NativeMemory.segment(
            report + REPORT_TEXT_OFFSET,
            Math.clamp(sizeBytes, 0, REPORT_BYTES - REPORT_TEXT_OFFSET));
    return new String(text.toArray(ValueLayout.JAVA_BYTE), StandardCharsets.UTF_8);
  }

  void release() {
    if (reportMirror != null) {
      reportMirror.close();
      reportMirror = null;
    }
    report = 0;
    launchEnvironments.release();
    for (Block block : blocks) {
      device.pool(block.kind()).release(block.address(), block.blockBytes());
    }
    blocks.clear();
  }

  static MemorySegment read(OpenDevice device, Global global) {
    MemorySegment content = Arena.ofAuto().allocate(global.sizeBytes(), Long.BYTES);
    device.copyToHost(content.address(), global.deviceAddress(), global.sizeBytes());
    return content;
  }

  /** A kernel writes the detail and then the kind, which so serves as a mirror's flag. */
  private long reportForKernels() {
    RemoteAccess remote = device.remote();
    if (remote == null) {
      return report;
    }
    reportMirror =
        remote.mirror(
            report,
            new RemoteAccess.Layout(
                REPORT_BYTES,
                1,
                0,
                Integer.BYTES,
                List.of(new RemoteAccess.Part(Long.BYTES, REPORT_BYTES - Long.BYTES)),
                List.of()));
    return reportMirror.deviceAddress();
  }

  private long heapBytes(Settings settings) {
    long sizeBytes =
        settings.size(
            HEAP_SIZE, Math.min(MAX_DEFAULT_HEAP_BYTES, info.memoryBytes() / DEFAULT_HEAP_SHARE));
    return SizeClasses.roundUp(
        Math.clamp(sizeBytes, MIN_HEAP_BYTES, SizeClasses.MAX_BYTES), HEAP_PAGE_BYTES);
  }

  /** The heap starts with a word for each of its pages, which has to be 0. */
  private long makeHeap(long sizeBytes) {
    try {
      long heap = allocate(MemoryKind.DEVICE, sizeBytes);
      device.run(
          commands -> commands.fill(heap, (byte) 0, sizeBytes / HEAP_PAGE_BYTES * Long.BYTES));
      return heap;
    } catch (OffloadException failure) {
      throw failure.within("cannot make the device heap, whose size " + HEAP_SIZE + " sets");
    }
  }

  /** Pairs of a host and a device address, sorted by the first. */
  private long writeIndirectTable(NavigableMap<Long, Long> indirect) {
    if (indirect.isEmpty()) {
      return 0;
    }
    long[] pairs =
        indirect.entrySet().stream()
            .flatMapToLong(pair -> LongStream.of(pair.getKey(), pair.getValue()))
            .toArray();
    long sizeBytes = (long) pairs.length * Long.BYTES;
    long table = allocate(MemoryKind.DEVICE, sizeBytes);
    write("the table", new Global(table, sizeBytes), pairs);
    return table;
  }

  private void write(String name, Global global, long... words) {
    long sizeBytes = (long) words.length * Long.BYTES;
    if (global.sizeBytes() != sizeBytes) {
      throw new OffloadException(
          ErrorCode.INVALID_BINARY,
          name + " has " + global.sizeBytes() + " bytes, not " + sizeBytes);
    }
    try (Arena arena = Arena.ofConfined()) {
      device.copyToDevice(
          global.deviceAddress(),
          arena.allocateFrom(ValueLayout.JAVA_LONG, words).address(),
          sizeBytes);
    }
  }

  private long allocate(MemoryKind kind, long sizeBytes) {
    long blockBytes = SizeClasses.blockBytes(sizeBytes, 1);
    blocks.add(new Block(kind, device.pool(kind).allocate(blockBytes), blockBytes));
    return blocks.getLast().address();
  }

  private static long pair(int low, int high) {
    return Integer.toUnsignedLong(low) | (long) high << Integer.SIZE;
  }
}
