package com.example.compute;

import dev.gantry.api.Buffer;
import dev.gantry.api.Device;
import dev.gantry.api.Gantry;
import dev.gantry.api.Grid;
import dev.gantry.api.Launch;
import dev.gantry.api.OpenMpLibraries;
import dev.gantry.api.Program;
import dev.gantry.api.Queue;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/**
 * Shell commands that use the container's devices. What they leave open goes when the bundle stops.
 */
@Component(
    service = Compute.class,
    immediate = true,
    property = {
      "osgi.command.scope=example",
      "osgi.command.function=begin",
      "osgi.command.function=end",
      "osgi.command.function=norm"
    })
public final class Compute {
  private static final int LENGTH = 4096;
  private static final int LAUNCHES_PER_ROUND = 100;

  @Reference Gantry gantry;
  @Reference OpenMpLibraries libraries;

  private volatile boolean ending;
  private CompletableFuture<String> work = CompletableFuture.completedFuture("nothing has begun");

  /** Runs the kernel of an image of saxpy.c over and over, until {@link #end}. */
  public synchronized String begin(String image) {
    end();
    ending = false;
    Device device = gantry.deviceFor(Path.of(image));
    Program program = device.load(Path.of(image));
    Queue queue = device.newQueue();
    Buffer x = device.allocate((long) LENGTH * Float.BYTES);
    Buffer y = device.allocate((long) LENGTH * Float.BYTES);
    Launch launch = program.kernel("saxpy").bind(Grid.covering(LENGTH, 256), LENGTH, 2f, x, y);
    work =
        CompletableFuture.supplyAsync(
            () -> {
              try (program;
                  x;
                  y;
                  queue) {
                return repeat(queue, launch, x, y);
              }
            },
            task -> Thread.ofPlatform().name("example").daemon().start(task));
    return "working on " + device.info().uid();
  }

  @Deactivate
  void stop() {
    end();
  }

  public synchronized String end() {
    ending = true;
    return work.exceptionally(Throwable::toString).join();
  }

  /** Calls a library that is built from norm.c. */
  public String norm(String library) throws Throwable {
    MemorySegment norm = libraries.load(Path.of(library)).findOrThrow("norm");
    MethodHandle call =
        libraries.function(
            norm,
            FunctionDescriptor.of(
                ValueLayout.JAVA_DOUBLE, ValueLayout.ADDRESS, ValueLayout.JAVA_INT));
    try (Arena arena = Arena.ofConfined()) {
      return "the norm of (3, 4, 12) is "
          + (double) call.invokeExact(arena.allocateFrom(ValueLayout.JAVA_DOUBLE, 3, 4, 12), 3);
    }
  }

  private String repeat(Queue queue, Launch launch, Buffer x, Buffer y) {
    float[] values = new float[LENGTH];
    Arrays.fill(values, 1);
    x.write(MemorySegment.ofArray(values));
    long rounds = 0;
    long wrong = 0;
    do {
      queue.fill(y, (byte) 0);
      for (int count = 0; count < LAUNCHES_PER_ROUND; count++) {
        queue.launch(launch);
      }
      queue.finish();
      y.read(MemorySegment.ofArray(values));
      wrong +=
          IntStream.range(0, LENGTH).anyMatch(at -> values[at] != 2f * LAUNCHES_PER_ROUND) ? 1 : 0;
      rounds++;
    } while (!ending);
    return rounds + " rounds, " + wrong + " wrong";
  }
}
