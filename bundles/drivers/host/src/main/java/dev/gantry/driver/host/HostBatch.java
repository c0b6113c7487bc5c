package dev.gantry.driver.host;

import dev.gantry.spi.Batching;
import dev.gantry.spi.Commands;
import dev.gantry.spi.Kernel;
import dev.gantry.spi.Launch;
import dev.gantry.spi.Queue;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;

/**
 * Recorded commands, which a queue takes as one step. Launches of one group that follow each other
 * are one call.
 */
final class HostBatch extends DeferredCommands implements Batching.Batch {
  private final Arena arena = Arena.ofAuto();
  private final List<Runnable> steps = new ArrayList<>();
  private final List<HostKernel> smallKernels = new ArrayList<>();
  private LongStream.Builder smallLaunches = LongStream.builder();

  HostBatch(HostDevice device, Consumer<Commands> commands) {
    super(device);
    commands.accept(this);
    endSmallLaunches();
  }

  @Override
  void add(Runnable step) {
    endSmallLaunches();
    steps.add(step);
  }

  @Override
  public void launch(Kernel kernel, Launch launch) {
    long arguments = arena.allocateFrom(ValueLayout.JAVA_BYTE, argumentsOf(launch)).address();
    if (HostDevice.groupsOf(launch) > 1) {
      LongConsumer step = stepOf(kernel, launch);
      add(() -> step.accept(arguments));
      return;
    }
    smallKernels.add((HostKernel) kernel);
    smallLaunches.add(((HostKernel) kernel).record().address()).add(arguments);
    for (int word = 0; word < 3; word++) {
      smallLaunches.add(HostDevice.shapeWord(launch, word));
    }
  }

  @Override
  public void submitTo(Queue queue) {
    queue.callHost(() -> steps.forEach(Runnable::run));
  }

  @Override
  public void close() {
    steps.clear();
  }

  private void endSmallLaunches() {
    long[] words = smallLaunches.build().toArray();
    smallLaunches = LongStream.builder();
    if (words.length > 0) {
      long table = arena.allocateFrom(ValueLayout.JAVA_LONG, words).address();
      List<HostKernel> kernels = List.copyOf(smallKernels);
      smallKernels.clear();
      steps.add(
          () -> {
            long outcome = Helper.LAUNCH_EACH.call(table, kernels.size());
            kernels.get((int) (outcome >> Integer.SIZE)).check((int) outcome);
          });
    }
  }
}
