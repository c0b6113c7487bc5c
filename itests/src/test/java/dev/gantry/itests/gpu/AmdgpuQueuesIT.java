package dev.gantry.itests.gpu;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.MemoryKind;
import dev.gantry.Priority;
import dev.gantry.driver.amdgpu.AmdgpuDriver;
import dev.gantry.image.Images;
import dev.gantry.itests.Checkout;
import dev.gantry.itests.Gpu;
import dev.gantry.spi.Batching;
import dev.gantry.spi.Device;
import dev.gantry.spi.Driver;
import dev.gantry.spi.Kernel;
import dev.gantry.spi.Launch;
import dev.gantry.spi.Priorities;
import dev.gantry.spi.Program;
import dev.gantry.spi.Queue;
import dev.gantry.spi.Settings;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which hardware queues the AMDGPU driver takes, and how it rings their doorbells. */
class AmdgpuQueuesIT {
  /** A launch that the trace tells from others by its number of groups. */
  private record Numbered(int number) implements Launch {
    @Override
    public long argumentsAddress() {
      return 0;
    }

    @Override
    public int argumentsBytes() {
      return 0;
    }

    @Override
    public int groups(int axis) {
      return axis == 0 ? number : 1;
    }

    @Override
    public int threads(int axis) {
      return 1;
    }

    @Override
    public int dynamicSharedBytes() {
      return 0;
    }
  }

  @TempDir Path folder;
  private final List<Queue> streams = new ArrayList<>();
  private Device device;
  private Program program;
  private Kernel kernel;
  private int launches;

  @AfterEach
  void close() {
    Gpu.setHere("GPU_DOUBLE_TRACE", "");
    streams.forEach(Queue::close);
    program.close();
    device.close();
  }

  @Test
  void idleStreamsShareAQueueAndBusyOnesSpread() throws IOException {
    open(3, Map.of());
    launchOn(0);
    finish(0);
    launchOn(1, 2, 0);
    finish(0, 1, 2);
    launchOn(2);
    assertEquals(List.of(0, 0, 1, 2, 1), queuesOfLaunches());
  }

  @Test
  void atTheLimitTheShallowestQueueIsTaken() throws IOException {
    open(3, Map.of("libomptarget.amdgpu.num.hsa.queues", 2));
    launchOn(0, 0, 0, 1, 2);
    assertEquals(List.of(0, 0, 0, 1, 1), queuesOfLaunches());
  }

  @Test
  void withoutTrackingEachStreamGetsTheNextQueue() throws IOException {
    open(2, Map.of("libomptarget.amdgpu.hsa.queue.busy.tracking", "off"));
    launchOn(0);
    finish(0);
    launchOn(1);
    assertEquals(List.of(0, 1), queuesOfLaunches());
  }

  @Test
  void aQueueOnAQuietPipeIsPreferred() throws IOException {
    assertEquals(1, sixthStreamsQueue("on"));
  }

  @Test
  void pipesCanBeIgnored() throws IOException {
    assertEquals(0, sixthStreamsQueue("off"));
  }

  @Test
  void eachPriorityHasItsOwnQueues() throws IOException {
    open(1, Map.of());
    Priorities priorities = device.extension(Priorities.class).orElseThrow();
    streams.add(priorities.createQueue(Priority.HIGH));
    streams.add(priorities.createQueue(Priority.LOW));
    for (int stream = 0; stream < 3; stream++) {
      launchOn(stream);
      finish(stream);
    }
    assertEquals(List.of(0, 1, 2), queuesOfLaunches());
    assertTrue(
        String.join(" ", traced("queue \\d+ has priority (\\d)")).matches("(1 )?2 0"),
        "HSA's high is 2, and its low is 0");
  }

  @Test
  void aGraphRingsOnceForEachBatchAndBatchesDouble() throws IOException {
    open(1, Map.of("gantry.amdgpu.graph.batch", 8));
    try (Batching.Batch batch =
        device
            .extension(Batching.class)
            .orElseThrow()
            .record(
                commands ->
                    IntStream.range(0, 30)
                        .forEach(_ -> commands.launch(kernel, new Numbered(1))))) {
      batch.submitTo(streams.getFirst());
      finish(0);
    }
    assertEquals(List.of("1", "2", "4", "8", "8", "7"), traced("doorbell for (\\d+) packets"));
    // Only its two ends concern the host, which is scope 2.
    assertEquals(
        "2 and 1, " + "1 and 1, ".repeat(28) + "1 and 2", String.join(", ", traced("fences (.*)")));
  }

  @Test
  void aFullRingWaitsForRoom() throws IOException {
    open(1, Map.of("libomptarget.amdgpu.hsa.queue.size", 50));
    launchOn(new int[200]);
    assertEquals(200, queuesOfLaunches().size());
    assertEquals(List.of("64"), traced("queue \\d+ has (\\d+) packets"));
  }

  @Test
  void aBurstOfLaunchesTakesItsArgumentsFromSlabs() throws IOException {
    open(1, Map.of());
    int before = traced("(hsa_amd_memory_pool_allocate)").size();
    launchOn(new int[100]);
    assertEquals(2, traced("(hsa_amd_memory_pool_allocate)").size() - before);
  }

  /** That kernel may be waiting for the copy. */
  @Test
  void aFillDoesNotQueueBehindAnotherStreamsKernel() throws IOException {
    open(2, Map.of());
    long block = device.allocate(MemoryKind.DEVICE, 64, 16);
    launchOn(0);
    streams.get(1).fill(block, (byte) 1, 64);
    finish(1);
    assertEquals(List.of(), traced("(launch gantry_fill).*"));
    streams.get(0).fill(block, (byte) 1, 64);
    finish(0);
    assertEquals(1, traced("(launch gantry_fill).*").size());
    device.free(MemoryKind.DEVICE, block, 64);
  }

  /** Five queues are equally deep, and the first shares its pipe with the fifth. */
  private int sixthStreamsQueue(String tracksPipes) throws IOException {
    open(
        6,
        Map.of(
            "libomptarget.amdgpu.num.hsa.queues", 5, "gantry.amdgpu.pipe.tracking", tracksPipes));
    launchOn(0, 1, 2, 3, 4, 5);
    return queuesOfLaunches().getLast();
  }

  private void open(int streamCount, Map<String, Object> settings) throws IOException {
    Gpu.AMDGPU.loadDouble();
    byte[] image = Files.readAllBytes(Gpu.AMDGPU.image(Checkout.KERNELS));
    Gpu.setHere("GPU_DOUBLE_TRACE", folder.resolve("trace").toString());
    Driver driver = new AmdgpuDriver(Settings.of(settings));
    device = driver.open(driver.devices().getFirst());
    program =
        device.load(
            Images.read(
                Arena.ofAuto().allocate(image.length, 8).copyFrom(MemorySegment.ofArray(image))),
            0);
    kernel = program.kernel("nothing").orElseThrow();
    IntStream.range(0, streamCount).forEach(_ -> streams.add(device.createQueue()));
  }

  /** A launch counts for its queue's depth until its stream is waited for. */
  private void launchOn(int... streamNumbers) {
    IntStream.of(streamNumbers)
        .forEach(stream -> streams.get(stream).launch(kernel, new Numbered(++launches)));
  }

  private void finish(int... streamNumbers) {
    IntStream.of(streamNumbers)
        .mapToObj(streams::get)
        .forEach(stream -> stream.await(stream.mark(), Long.MAX_VALUE));
  }

  /** Numbers the queues in the order of their making. */
  private List<Integer> queuesOfLaunches() throws IOException {
    finish(IntStream.range(0, streams.size()).toArray());
    List<String> made = traced("queue (\\d+) has \\d+ packets");
    return traced("dispatch of (\\d+ groups on queue \\d+)").stream()
        .map(text -> text.split(" groups on queue "))
        .sorted(Comparator.comparing(parts -> Integer.parseInt(parts[0])))
        .map(parts -> made.indexOf(parts[1]))
        .toList();
  }

  private List<String> traced(String pattern) throws IOException {
    return Gpu.traced(folder, pattern);
  }
}
