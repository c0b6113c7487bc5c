package dev.gantry.openmp;

import dev.gantry.core.device.OpenDevice;
import dev.gantry.core.observe.Log;
import dev.gantry.openmp.binary.RegionKernel;
import dev.gantry.openmp.mapping.DeviceRange;
import dev.gantry.openmp.replay.AddressMap;
import dev.gantry.openmp.replay.Recording;
import dev.gantry.spi.Settings;
import dev.gantry.spi.tool.Image;
import dev.gantry.spi.tool.SourcePosition;
import dev.gantry.spi.tool.Storage;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Saves chosen launches, each with the memory that its arguments and the image's variables lead to.
 */
final class Recorder {
  static final String FILE = "GANTRY_RECORD";
  private static final String KERNEL = "GANTRY_RECORD_KERNEL";
  private static final String LAUNCH = "GANTRY_RECORD_LAUNCH";

  /** A launch whose arguments are ready. */
  record Launch(
      int argumentsVersion,
      List<Long> shape,
      long tripCount,
      List<Long> arguments,
      List<DeviceRange> privates) {}

  private record Candidate(DeviceRange range, String symbol) {}

  private final Log log;

  /** Null for the first launch of each kernel, under the kernel's name. */
  private final @Nullable String file;

  private final String wantedKernel;
  private final long wantedLaunch;

  // Guarded by this.
  private final Set<String> kernels = new LinkedHashSet<>();
  private long launches;

  private volatile boolean failed;

  /** Records the launch that the settings choose. */
  Recorder(Log log, Settings settings) {
    this.log = log;
    file =
        settings
            .text(FILE)
            .orElseThrow()
            .replace("%p", Long.toString(ProcessHandle.current().pid()));
    wantedKernel = settings.text(KERNEL).orElse("");
    wantedLaunch = settings.number(LAUNCH, 1, 1, Long.MAX_VALUE);
  }

  /** Records the first launch of each kernel. */
  Recorder(Log log) {
    this.log = log;
    file = null;
    wantedKernel = "";
    wantedLaunch = 0;
  }

  /** Counts a launch, and tells whether it is to be recorded. */
  synchronized boolean wants(RegionKernel kernel, SourcePosition position) {
    boolean isFirst = kernels.add(kernel.name());
    if (file == null) {
      return isFirst;
    }
    String line = "/" + position.file() + ":" + position.line();
    return (kernel.name().contains(wantedKernel) || line.endsWith("/" + wantedKernel))
        && ++launches == wantedLaunch;
  }

  /** Runs a launch and saves it. A failure to save is reported, and the program goes on. */
  void record(
      TargetDevice target, OpenDevice device, RegionKernel kernel, Launch launch, Runnable run) {
    String path = file == null ? kernel.name() + ".replay" : file;
    if (target.data.mapsInPlace()) {
      fail(path, "the kernel uses the host's own memory");
      run.run();
      return;
    }
    try (Arena arena = Arena.ofConfined()) {
      Image image = kernel.image();
      List<Recording.Block> blocks =
          readReachable(candidates(target, device, image, launch), launch, device, arena);
      run.run();
      blocks.forEach(
          block -> device.copyToHost(block.after().address(), block.address(), block.sizeBytes()));
      Recording recording =
          new Recording(
              kernel.name(),
              launch.argumentsVersion,
              launch.shape,
              launch.tripCount,
              launch.arguments,
              image.code().bytes(),
              blocks);
      recording.write(Path.of(path));
      log.forTool(
          "record",
          "wrote "
              + path
              + ": "
              + kernel.name()
              + ", with "
              + recording.memoryBytes()
              + " bytes of memory");
    } catch (IOException | InvalidPathException failure) {
      fail(path, failure.toString());
    }
  }

  /** Says so if the chosen launch has not come. Returns whether all went well. */
  synchronized boolean finish() {
    if (file != null && launches < wantedLaunch) {
      fail(
          file,
          launches > 0 || kernels.isEmpty()
              ? "there were only " + launches + " such launches"
              : "no kernel matches '"
                  + wantedKernel
                  + "'; the program ran "
                  + String.join(", ", kernels));
    }
    return !failed;
  }

  private void fail(String path, String cause) {
    failed = true;
    log.forTool("record", "cannot write " + path + ": " + cause);
  }

  private static List<Candidate> candidates(
      TargetDevice target, OpenDevice device, Image image, Launch launch) {
    List<Candidate> all = new ArrayList<>();
    for (Storage variable : image.variables()) {
      long address = variable.deviceAddress();
      all.add(
          new Candidate(new DeviceRange(address, address, variable.sizeBytes()), variable.name()));
    }
    Stream.of(
            target.data.storage().stream(),
            launch.privates.stream(),
            device.allocations().all().stream()
                .map(each -> new DeviceRange(each.address(), each.address(), each.sizeBytes())))
        .flatMap(ranges -> ranges)
        .forEach(range -> all.add(new Candidate(range, "")));
    return all;
  }

  private static List<Recording.Block> readReachable(
      List<Candidate> candidates, Launch launch, OpenDevice device, Arena arena) {
    AddressMap<Candidate> map = new AddressMap<>();
    Set<Candidate> reached = new HashSet<>();
    Deque<Candidate> waiting = new ArrayDeque<>();
    Consumer<Candidate> reach =
        candidate -> {
          if (reached.add(candidate)) {
            waiting.add(candidate);
          }
        };
    candidates.forEach(
        each -> map.add(each.range.address(), each.range.base(), each.range.sizeBytes(), each));
    launch.arguments.forEach(word -> Optional.ofNullable(map.targetOf(word)).ifPresent(reach));
    candidates.stream().filter(each -> !each.symbol.isEmpty()).forEach(reach);
    List<Recording.Block> blocks = new ArrayList<>();
    while (!waiting.isEmpty()) {
      Candidate next = waiting.remove();
      DeviceRange range = next.range;
      MemorySegment before = arena.allocate(range.sizeBytes());
      device.copyToHost(before.address(), range.address(), range.sizeBytes());
      map.forEachPointer(range.address(), before, (target, _) -> reach.accept(target));
      blocks.add(
          new Recording.Block(
              range.address(),
              range.base(),
              next.symbol,
              before,
              arena.allocate(range.sizeBytes())));
    }
    return blocks;
  }
}
