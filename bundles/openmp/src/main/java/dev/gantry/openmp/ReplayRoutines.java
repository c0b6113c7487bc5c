package dev.gantry.openmp;

import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.core.observe.Log;
import dev.gantry.openmp.replay.CompilerRecords;
import dev.gantry.openmp.replay.Recording;
import dev.gantry.openmp.replay.Replay;
import dev.gantry.spi.ffi.NativeMemory;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** {@code gantry replay}, and LLVM's two entry points for recording and replaying. */
public final class ReplayRoutines {
  /** The arguments of {@code __tgt_target_kernel_replay} are those of clang 22. */
  private static final int ARGUMENTS_VERSION = 3;

  /** The memory in which a device replays. */
  private record Stage(long address, long sizeBytes, boolean savesOutput) {}

  private final OpenMpRuntime runtime;
  private final Map<Long, Stage> stages = new HashMap<>();

  ReplayRoutines(OpenMpRuntime runtime) {
    this.runtime = runtime;
  }

  /** Returns whether the launch has left what was recorded. The counts are separated by commas. */
  public boolean replayFile(String file, int device, String teamCounts, int repeats) {
    List<Integer> counts =
        Stream.of(teamCounts.split(","))
            .filter(word -> !word.isEmpty())
            .map(Integer::valueOf)
            .toList();
    // System.out leads to stderr, as stdout is the program's.
    PrintStream out =
        new PrintStream(new FileOutputStream(FileDescriptor.out), true, StandardCharsets.UTF_8);
    return new Replay(runtime, file, device).run(counts, repeats, out);
  }

  public void startRecording(long device) {
    runtime.requireDevice(device);
    runtime.recorder = new Recorder(runtime.log());
  }

  /** Returns the address of the memory in which later replays on the device run. */
  public synchronized long prepare(long device, long sizeBytes, boolean savesOutput) {
    long address = runtime.memory().allocate(device, MemoryKind.DEVICE, Math.max(1, sizeBytes));
    Stage earlier = stages.put(device, new Stage(address, sizeBytes, savesOutput));
    if (earlier != null) {
      runtime.memory().free(device, earlier.address, false);
    }
    return address;
  }

  /** Takes the address of a {@code struct replay_request}. */
  public synchronized void replayKernel(long device, long request) {
    long[] fields = NativeMemory.segment(request, 9L * Long.BYTES).toArray(ValueLayout.JAVA_LONG);
    long hostEntry = fields[0];
    long sizeBytes = fields[2];
    Stage stage = stages.get(device);
    if (stage == null || sizeBytes > stage.sizeBytes) {
      throw new OffloadException(
          ErrorCode.INVALID_ARGUMENT,
          "__tgt_activate_record_replay has not prepared "
              + sizeBytes
              + " bytes for a replay on device "
              + device);
    }
    long[] arguments = new long[(int) fields[5]];
    Arrays.setAll(
        arguments,
        index ->
            NativeMemory.getLong(fields[3] + (long) index * Long.BYTES)
                + NativeMemory.getLong(fields[4] + (long) index * Long.BYTES));
    runtime.memory().copy(device, stage.address, 0, OpenMpRuntime.HOST, fields[1], 0, sizeBytes);
    try (Arena arena = Arena.ofConfined()) {
      List<Long> shape = List.of(fields[6], 0L, 0L, fields[7], 0L, 0L, 0L);
      if (!runtime
          .constructs()
          .target(
              device,
              0,
              CompilerRecords.kernelArguments(
                  ARGUMENTS_VERSION, arguments, shape, fields[8], arena),
              0,
              hostEntry)) {
        throw new OffloadException(
            ErrorCode.NOT_FOUND, "device " + device + " has no kernel for " + Log.hex(hostEntry));
      }
      if (stage.savesOutput) {
        MemorySegment output = arena.allocate(sizeBytes);
        runtime
            .memory()
            .copy(OpenMpRuntime.HOST, output.address(), 0, device, stage.address, 0, sizeBytes);
        save(output, Objects.requireNonNull(runtime.device(device).code.kernel(hostEntry)).name());
      }
    }
  }

  /** LLVM's replay command looks for this name. */
  private static void save(MemorySegment output, String kernel) {
    try (OutputStream file = new FileOutputStream(kernel + ".replay.output")) {
      Recording.copy(output, file);
    } catch (IOException failure) {
      throw new OffloadException(
          ErrorCode.HOST_IO, "cannot write " + failure.getMessage(), failure);
    }
  }
}
