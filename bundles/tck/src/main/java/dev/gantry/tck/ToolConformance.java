package dev.gantry.tck;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.DeviceInfo.Kind;
import dev.gantry.spi.tool.DataOperation;
import dev.gantry.spi.tool.SourcePosition;
import dev.gantry.spi.tool.Submit;
import dev.gantry.spi.tool.Tool;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * The contract of a {@link Tool}. It needs no device: each test plays a correct program to a new
 * tool, on a simulated processor and GPU. The tool fails if it throws or hangs, changes the
 * program's results, or uses memory or a scope's data when it may not.
 *
 * {@snippet :
 * class CensusToolTest extends ToolConformance {
 *   protected Tool newTool(Transcript transcript) {
 *     return new CensusTool(transcript);
 *   }
 * }
 * }
 */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
public abstract class ToolConformance {
  private static final int THREADS = 4;

  /** No fewer than a region, or OpenMP's routines, have. */
  private static final int MOST_FAILING_STEPS = 10;

  /** For a tool's test class. */
  protected ToolConformance() {}

  /**
   * Returns a new tool. It is asked once for each program, and a test may play several.
   *
   * @param transcript for a tool that takes the service {@code Reports} or {@code Log}
   */
  protected abstract Tool newTool(Transcript transcript);

  /**
   * Asserts what the newest tool has made of a program, after its {@link Tool#finish}. Only this
   * shows a count that threads have spoiled. By default it asserts nothing.
   *
   * @param regions how many target regions the tool has seen end, with those that failed
   */
  protected void checkOutput(Transcript transcript, int regions) {}

  @Test
  final void followsEveryKindOfConstruct() {
    playOnEachDevice(ToolConformance::everyConstruct);
  }

  @Test
  final void finishesWithoutEverSeeingADevice() {
    play(true, AttachedTool::attach);
    play(false, AttachedTool::attach);
  }

  @Test
  final void arrivesWhenDataIsMappedAlready() {
    play(
        true,
        tool -> {
          List<SimulatedThread> threads =
              List.of(start(tool, 0, Kind.CPU), start(tool, 1, Kind.GPU));
          List<SimulatedStorage> mapped = threads.stream().map(SimulatedThread::enterData).toList();
          tool.attach();
          for (int index = 0; index < threads.size(); index++) {
            threads.get(index).computeAndUpdate(mapped.get(index));
            threads.get(index).exitData(mapped.get(index));
          }
        });
  }

  @Test
  final void needsNoPositionsOrNames() {
    playOnEachDevice(
        thread -> {
          thread.name = "";
          thread.position = SourcePosition.UNKNOWN;
          everyConstruct(thread);
          thread.position = new SourcePosition("main", "main", 14, 0);
          everyConstruct(thread);
        });
  }

  @Test
  final void takesAnyTextAsAName() {
    playOnEachDevice(
        thread -> {
          thread.name = "größe[0:n] \"%s\" {0} $1 \\\n";
          thread.position = new SourcePosition("/my files/%d\t\"ü\".c", "operator()", 1, 1);
          everyConstruct(thread);
        });
  }

  @Test
  final void takesScopesThatLastNoTime() {
    playOnEachDevice(
        thread -> {
          thread.isInstant = true;
          everyConstruct(thread);
        });
  }

  @Test
  final void followsRoutinesAndKernelsOutsideAnyConstruct() {
    play(true, tool -> routines(tool, _ -> {}));
  }

  @Test
  final void keepsToTheMarginsThatItIsGranted() {
    play(true, tool -> assertTrue(attached(tool).marginBytes >= 0, "marginBytes is negative"));
    for (boolean granted : List.of(true, false)) {
      playOnEachDevice(
          thread -> {
            thread.grantsMargins = granted;
            thread.region();
            thread.computeAndUpdate(thread.enterData());
          });
    }
  }

  @Test
  final void goesOnAfterAnyWorkHasFailed() {
    for (int failing = 0; failing < MOST_FAILING_STEPS; failing++) {
      int chosen = failing;
      playOnEachDevice(
          thread -> {
            thread.afterBegin = failingAt(chosen);
            untilFailure(thread::region);
            thread.afterBegin = _ -> {};
            thread.region();
          });
      play(true, tool -> untilFailure(() -> routines(tool, failingAt(chosen))));
    }
  }

  @Test
  final void outlivesAnImage() {
    play(
        true,
        tool -> {
          SimulatedDevice device = attached(tool).open(0, Kind.GPU);
          SimulatedThread thread = new SimulatedThread(tool, device, 1);
          for (int load = 0; load < 2; load++) {
            tool.load(device, "/usr/lib/libplugin.so");
            thread.region();
            tool.unloadLast();
          }
        });
  }

  @Test
  final void theProgramEndsWhileDataIsMappedAndAKernelRuns() {
    play(true, ToolConformance::stopMidway);
  }

  @Test
  final void isDetachedWhileDataIsMappedAndAKernelRuns() {
    play(false, ToolConformance::stopMidway);
  }

  @Test
  final void theScopesOfSeveralThreadsOverlap() {
    Phaser together = new Phaser(THREADS);
    playOnThreads(
        thread -> {
          thread.afterBegin = _ -> together.arriveAndAwaitAdvance();
          try {
            everyConstruct(thread);
          } finally {
            together.arriveAndDeregister();
          }
        });
  }

  @Test
  final void takesCallbacksFromSeveralThreadsAtOnce() {
    playOnThreads(
        thread -> {
          for (int round = 0; round < 500; round++) {
            thread.position = new SourcePosition("app.c", "main", 1 + round, 1);
            thread.region();
          }
        });
  }

  private void play(boolean programEnds, Consumer<AttachedTool> program) {
    Transcript transcript = new Transcript();
    AttachedTool tool = new AttachedTool(newTool(transcript));
    program.accept(tool);
    tool.dismiss(programEnds);
    checkOutput(transcript, tool.regions.get());
  }

  private void playOnEachDevice(Consumer<SimulatedThread> program) {
    play(
        true,
        tool -> {
          program.accept(start(attached(tool), 0, Kind.CPU));
          program.accept(start(tool, 1, Kind.GPU));
        });
  }

  private void playOnThreads(Consumer<SimulatedThread> program) {
    play(
        true,
        tool -> {
          List<SimulatedDevice> devices =
              List.of(attached(tool).open(0, Kind.CPU), tool.open(1, Kind.GPU));
          devices.forEach(device -> tool.load(device, "/usr/bin/app"));
          Threads.runAll(
              THREADS,
              index ->
                  program.accept(new SimulatedThread(tool, devices.get(index % 2), 1 + index)));
        });
  }

  private static AttachedTool attached(AttachedTool tool) {
    tool.attach();
    return tool;
  }

  private static SimulatedThread start(AttachedTool tool, int number, Kind kind) {
    SimulatedDevice device = tool.open(number, kind);
    tool.load(device, "/usr/bin/app");
    return new SimulatedThread(tool, device, 1 + number);
  }

  private static void everyConstruct(SimulatedThread thread) {
    thread.computeAndUpdate(thread.global());
    thread.bareRegion();
    thread.region();
    SimulatedStorage mapped = thread.enterData();
    thread.computeAndUpdate(mapped);
    thread.exitData(mapped);
    thread.attachPointer();
  }

  /** The Java API's devices are other objects with the same numbers, and have no image. */
  private static void routines(AttachedTool tool, Consumer<SimulatedScope> afterBegin) {
    tool.attach();
    for (boolean isOpenMp : tool.watchesJava ? List.of(true, false) : List.of(true)) {
      SimulatedDevice gpu = tool.open(0, Kind.GPU);
      SimulatedDevice processor = tool.open(1, Kind.CPU);
      if (isOpenMp) {
        tool.load(gpu, "/usr/bin/app");
      }
      SimulatedThread thread = new SimulatedThread(tool, gpu, isOpenMp ? 1 : 2);
      thread.position = SourcePosition.UNKNOWN;
      thread.afterBegin = afterBegin;
      thread.routines(processor, isOpenMp);
    }
  }

  /** Leaves a mapping on each device, and a region and its kernel without their ends. */
  private static void stopMidway(AttachedTool tool) {
    start(attached(tool), 0, Kind.CPU).enterData();
    SimulatedThread thread = start(tool, 1, Kind.GPU);
    thread.enterData();
    thread.region();
    thread.afterBegin =
        scope -> {
          if (scope instanceof Submit) {
            throw new CancellationException();
          }
        };
    assertThrows(CancellationException.class, thread::region);
  }

  /** Fails one kernel, copy or routine, counted from 0. A construct allocates before it reports. */
  private static Consumer<SimulatedScope> failingAt(int chosen) {
    AtomicInteger count = new AtomicInteger();
    return scope -> {
      boolean canFail =
          scope instanceof Submit
              || (scope instanceof DataOperation operation
                  && (operation.target().isEmpty()
                      || operation.kind() != DataOperation.Kind.ALLOCATE));
      if (canFail && count.getAndIncrement() == chosen) {
        throw new SimulatedThread.Failure();
      }
    };
  }

  private static void untilFailure(Runnable program) {
    try {
      program.run();
    } catch (SimulatedThread.Failure planned) {
      // The tool has been told, and the program goes on.
    }
  }
}
