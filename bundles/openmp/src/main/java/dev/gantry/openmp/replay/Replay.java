package dev.gantry.openmp.replay;

import dev.gantry.DeviceInfo;
import dev.gantry.MemoryKind;
import dev.gantry.core.observe.Log;
import dev.gantry.openmp.MemoryRoutines;
import dev.gantry.openmp.OpenMpRuntime;
import dev.gantry.spi.ffi.NativeFunction;
import dev.gantry.spi.ffi.NativeMemory;
import dev.gantry.spi.ffi.ProgramLibrary;
import java.io.PrintStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** Runs a recording's launch by itself, checks what it leaves, and times it. */
public final class Replay {
  /** A block keeps its place within this, so that its data stays aligned. */
  private static final long ALIGNMENT = 4096;

  private static final String ROW = "%-12s %12s %12s  %s%n";

  private final OpenMpRuntime runtime;
  private final MemoryRoutines memory;
  private final Recording recording;
  private final int device;
  private final long kernel;
  private final long[] addresses;
  private final long[] arguments;

  /** The process ends with it, so it frees nothing. */
  public Replay(OpenMpRuntime runtime, String file, int device) {
    this.runtime = runtime;
    this.device = device;
    memory = runtime.memory();
    Arena arena = Arena.global();
    recording = Recording.read(file, arena);
    kernel = arena.allocateFrom(recording.kernel()).address();
    runtime.setMandatory(true);
    runtime.register(CompilerRecords.descriptor(recording, kernel, arena), file, false);
    runtime.requireDevice(device);
    addresses = recording.blocks().stream().mapToLong(this::place).toArray();
    AddressMap<Long> shifts = new AddressMap<>();
    for (int index = 0; index < addresses.length; index++) {
      Recording.Block block = recording.blocks().get(index);
      shifts.add(
          block.address(), block.base(), block.sizeBytes(), addresses[index] - block.address());
    }
    arguments =
        recording.arguments().stream()
            .mapToLong(word -> word + Objects.requireNonNullElse(shifts.targetOf(word), 0L))
            .toArray();
    for (Recording.Block block : recording.blocks()) {
      for (MemorySegment content : List.of(block.before(), block.after())) {
        shifts.forEachPointer(
            block.address(),
            content,
            (shift, at) ->
                NativeMemory.putLong(
                    content.address() + at, NativeMemory.getLong(content.address() + at) + shift));
      }
    }
  }

  /**
   * Prints a row for the launch as it was, and one for each number of teams. Returns whether the
   * first leaves what was recorded; another number of teams may add in another order.
   */
  public boolean run(List<Integer> teamCounts, int repeats, PrintStream out) {
    out.printf(
        "%s on %s, with %s bytes of memory%n",
        Log.oneLine(recording.kernel()), runtime.info(device).name(), recording.memoryBytes());
    out.printf(ROW, "teams", "best", "median", "output");
    boolean same = measure("as recorded", recording.shape(), repeats, out);
    int clause = recording.shape().getFirst().intValue();
    boolean onProcessor = runtime.info(device).kind() == DeviceInfo.Kind.CPU;
    if (!teamCounts.isEmpty() && (clause < 0 || (clause > 0 && onProcessor))) {
      out.println(
          clause < 0
              ? "The region has no teams construct."
              : "On a processor, the region keeps to its num_teams clause.");
      return same;
    }
    for (int teams : teamCounts) {
      List<Long> shape = new ArrayList<>(recording.shape());
      shape.set(0, (long) teams);
      if (onProcessor) {
        // clang's kernel asks libomp.
        ProgramLibrary.defining("omp_set_num_teams")
            .ifPresent(
                libomp -> new NativeFunction(libomp.address("omp_set_num_teams")).call(teams));
      }
      measure(Integer.toString(teams), shape, repeats, out);
    }
    return same;
  }

  private boolean measure(String label, List<Long> shape, int repeats, PrintStream out) {
    long[] nanos = new long[repeats];
    String difference = "";
    try (Arena arena = Arena.ofConfined()) {
      long launch =
          CompilerRecords.kernelArguments(
              recording.argumentsVersion(), arguments, shape, recording.tripCount(), arena);
      for (int repeat = 0; repeat < repeats; repeat++) {
        for (int index = 0; index < addresses.length; index++) {
          MemorySegment before = recording.blocks().get(index).before();
          if (needsRestoring(index)) {
            memory.copy(
                device,
                addresses[index],
                0,
                OpenMpRuntime.HOST,
                before.address(),
                0,
                before.byteSize());
          }
        }
        long start = System.nanoTime();
        runtime.constructs().target(device, 0, launch, 0, kernel);
        nanos[repeat] = System.nanoTime() - start;
        difference = difference.isEmpty() ? findDifference() : difference;
      }
    }
    Arrays.sort(nanos);
    out.printf(
        ROW,
        label,
        micros(nanos[0]),
        micros(nanos[repeats / 2]),
        difference.isEmpty() ? "the same" : difference);
    return difference.isEmpty();
  }

  private String findDifference() {
    for (int index = 0; index < addresses.length; index++) {
      Recording.Block block = recording.blocks().get(index);
      long first = mismatch(index, block.after());
      if (first >= 0) {
        return "differs from byte "
            + first
            + " of "
            + (block.symbol().isEmpty()
                ? "a block of " + block.sizeBytes() + " bytes"
                : Log.oneLine(block.symbol()));
      }
    }
    return "";
  }

  /** Returns the first byte at which a block differs from some content, or -1. */
  private long mismatch(int index, MemorySegment content) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment now = arena.allocate(content.byteSize());
      memory.copy(
          OpenMpRuntime.HOST, now.address(), 0, device, addresses[index], 0, now.byteSize());
      return now.mismatch(content);
    }
  }

  /** A constant's memory may not be written. */
  private boolean needsRestoring(int index) {
    Recording.Block block = recording.blocks().get(index);
    return block.symbol().isEmpty() || mismatch(index, block.before()) >= 0;
  }

  private long place(Recording.Block block) {
    if (!block.symbol().isEmpty()) {
      return memory.mappedAddress(device, block.before().address());
    }
    long room = memory.allocate(device, MemoryKind.DEVICE, block.sizeBytes() + ALIGNMENT);
    return room + ((block.address() - room) & (ALIGNMENT - 1));
  }

  private static String micros(long nanos) {
    return String.format(Locale.ROOT, "%.1f us", nanos / 1e3);
  }
}
