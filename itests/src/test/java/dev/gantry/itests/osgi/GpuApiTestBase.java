package dev.gantry.itests.osgi;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.Priority;
import dev.gantry.api.Buffer;
import dev.gantry.api.Device;
import dev.gantry.api.Event;
import dev.gantry.api.Graph;
import dev.gantry.api.Grid;
import dev.gantry.api.Kernel;
import dev.gantry.api.Launch;
import dev.gantry.api.Program;
import dev.gantry.api.Queue;
import dev.gantry.itests.Checkout;
import dev.gantry.itests.Gpu;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.osgi.framework.Bundle;

/** The Java API on a GPU's driver and its double, which has two devices. */
public abstract class GpuApiTestBase extends ApiTestBase implements NeedsGpuDrivers {
  protected abstract Gpu gpu();

  /** Takes the double's trace from before the device was opened until its driver was removed. */
  protected abstract void assertNothingIsLeft(List<String> trace);

  @Test
  public void kernelsTakeTypedArgumentsAndKnowTheirBestShape() {
    Device device = gpuDevice(0);
    assertEquals(device, gantry.deviceFor(gpu().image(Checkout.KERNELS)));
    Program program = load(device);
    program.kernel("add_to_total").run(Grid.SINGLE, (short) 4);
    assertEquals(9, word(program.global("total")));
    fails(
        ErrorCode.INVALID_ARGUMENT,
        () -> program.kernel("add_to_total").run(Grid.SINGLE, 1L << 40));
    Kernel nothing = program.kernel("nothing");
    assertTrue(nothing.preferredThreads(60 << 10) >= 64);
    assertEquals(0, nothing.preferredThreads(1 << 20));
    assertTrue(
        fails(ErrorCode.INVALID_BINARY, () -> kernels(device)).contains("runs " + gpu().chip));
  }

  @Test
  public void hostFunctionsMayUseTheDeviceAndEventsOrderQueues() {
    Device device = gpuDevice(0);
    Buffer value = words(device, 1);
    Buffer seen = words(device, 0);
    Launch mix = load(device).kernel("mix").bind(Grid.SINGLE, seen, value);
    Queue first = device.newQueue();
    Queue second = device.newQueue(Priority.HIGH);
    Event start = first.record();
    CompletableFuture<Void> release = hold(first);
    Event written = first.call(() -> value.write(MemorySegment.ofArray(new long[] {7}))).record();
    Event mixed = second.waitFor(written).launch(mix).record();
    assertFalse(mixed.await(Duration.ofMillis(20)));
    release.complete(null);
    assertTrue(mixed.elapsedSince(start).toMillis() >= 20);
    first.waitFor(second.launch(mix).record()).launch(mix).record().completion().join();
    assertEquals((8 * 31 + 8) * 31 + 8, word(seen));
  }

  @Test
  public void aGraphRunsInOrderAndCopiesReachOtherDevices() {
    Device device = gpuDevice(0);
    Buffer value = words(device, 0);
    Buffer onPeer = words(gpuDevice(1), 0);
    Buffer onHost = words(gantry.deviceFor(Checkout.hostImage(Checkout.KERNELS)), 0);
    Launch increment = load(device).kernel("increment").bind(Grid.of(2, 3), value);
    Graph graph = device.newGraph();
    Graph.Node last = graph.launch(increment, graph.launch(increment));
    graph.copy(onHost, value, graph.copy(onPeer, value, last));
    Queue queue = device.newQueue();
    for (int replay = 0; replay < 40; replay++) {
      queue.replay(graph);
    }
    queue.finish();
    assertEquals(List.of(480L, 480L), List.of(word(onPeer), word(onHost)));
  }

  @Test
  public void aFaultNamesTheKernelAndLosesOnlyThatDevice() throws Exception {
    Device device = gpuDevice(0);
    Buffer buffer = words(device, 1);
    Queue queue = device.newQueue().launch(load(device).kernel("store_at").bind(Grid.SINGLE, 8L));
    assertTrue(
        fails(ErrorCode.BACKEND_FAILURE, queue::finish)
            .contains(" is lost: the kernel store_at faulted"));
    if (ISOLATED) {
      assertEquals(3, word(words(device, 3)));
    } else {
      assertTrue(fails(ErrorCode.BACKEND_FAILURE, () -> device.allocate(8)).contains("store_at"));
    }
    fails(ErrorCode.BACKEND_FAILURE, () -> word(buffer));
    assertEquals(5, word(words(gpuDevice(1), 5)));
    gantry.close();
    changes().remove(driver(gpu().driver).getBundleId());
  }

  @Test
  public void anUpdateKeepsEverythingAndARemovalLeavesNothing() throws Exception {
    Path trace = Files.createTempFile(Gpu.doubles(), "trace", "");
    Gpu.setHere("GPU_DOUBLE_TRACE", trace.toString());
    Device device = gpuDevice(0);
    Buffer count = words(device, 0);
    Launch launch = load(device).kernel("increment").bind(Grid.of(2, 1), count);
    Queue queue = device.newQueue();
    Graph graph = device.newGraph();
    graph.launch(launch, graph.launch(launch));
    Bundle current = driver(gpu().driver);
    for (int update = 0; update < 2; update++) {
      queue.launch(launch).replay(graph).call(() -> {}).record();
      Bundle next = start(Checkout.bundle("gantry-driver-" + gpu().driver));
      changes().replace(current.getBundleId(), next.getBundleId());
      assertCollected(uninstall(current));
      current = next;
      launch.run();
    }
    assertEquals(16, word(count));
    gantry.close();
    changes().remove(current.getBundleId());
    Gpu.setHere("GPU_DOUBLE_TRACE", "");
    if (ISOLATED) {
      assertEquals(List.of(), workersOf(context.getBundle().getSymbolicName()));
    } else {
      assertNothingIsLeft(Files.readAllLines(trace));
    }
  }

  @Test
  public void kernelsAndCopiesReachPinnedAndSharedMemory() {
    Device device = gpuDevice(0);
    Kernel increment = load(device).kernel("increment");
    long[] values = LongStream.range(0, 3 << 20).toArray();
    Buffer onDevice = words(device, values);
    for (MemoryKind kind : List.of(MemoryKind.PINNED, MemoryKind.SHARED)) {
      Buffer onHost = device.allocate(kind, onDevice.sizeBytes());
      Buffer last = onHost.slice(onHost.sizeBytes() - 8, 8);
      device
          .newQueue()
          .copy(onHost, onDevice)
          .launch(increment.bind(Grid.SINGLE, last))
          .fill(onHost.slice(8, 8), (byte) 0)
          .copy(onDevice, onHost)
          .finish();
      values[1] = 0;
      values[values.length - 1]++;
      assertArrayEquals(values, onHost.segment().toArray(ValueLayout.JAVA_LONG));
    }
    Buffer onHostDevice =
        gantry.deviceFor(Checkout.hostImage(Checkout.KERNELS)).allocate(onDevice.sizeBytes());
    device.newQueue().copy(onHostDevice, onDevice).finish();
    long[] back = new long[values.length];
    onHostDevice.read(MemorySegment.ofArray(back));
    assertArrayEquals(values, back);
  }

  @Test
  public void emptyBuffersWork() {
    assertEmptyBuffersWork(gpuDevice(0));
  }

  private Device gpuDevice(int index) {
    return gpuDevice(gpu(), index);
  }

  private Program load(Device device) {
    return device.load(gpu().image(Checkout.KERNELS));
  }
}
