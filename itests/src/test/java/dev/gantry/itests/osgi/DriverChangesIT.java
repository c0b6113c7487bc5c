package dev.gantry.itests.osgi;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.api.Buffer;
import dev.gantry.api.Device;
import dev.gantry.api.Event;
import dev.gantry.api.Graph;
import dev.gantry.api.Grid;
import dev.gantry.api.Launch;
import dev.gantry.api.Program;
import dev.gantry.api.Queue;
import dev.gantry.itests.Checkout;
import dev.gantry.itests.ExampleBundle;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.osgi.framework.Bundle;

/** Drivers that come and go under a user of the {@link Gantry} service. */
public class DriverChangesIT extends ApiTestBase {
  @Test
  public void theExampleDriverIsInstalledLiveAndRemovedOnceFree() throws Exception {
    Bundle bundle = start(ExampleBundle.DRIVER.jar());
    Device scratch = device(4);
    Buffer staged = words(scratch, 77);
    Buffer other = scratch.allocate(8);
    Buffer back = device(0).allocate(MemoryKind.PINNED, 8);
    Queue queue = scratch.newQueue();
    Graph graph = scratch.newGraph();
    graph.copy(back, other, graph.copy(other, staged));
    queue.replay(graph).finish();
    assertEquals(77, word(back));
    assertEquals(
        "the scratch driver is in use: scratch-0 holds 2 buffers, 1 queue",
        fails(ErrorCode.INVALID_ARGUMENT, () -> changes().remove(bundle.getBundleId())));
    // A worker has its own copy of the driver, and needs no handover.
    if (!ISOLATED) {
      Bundle second = start(ExampleBundle.DRIVER.jar());
      assertTrue(
          fails(
                  ErrorCode.UNSUPPORTED,
                  () -> changes().replace(bundle.getBundleId(), second.getBundleId()))
              .contains("cannot hand over"));
      second.uninstall();
    }
    assertEquals(77, word(staged));
    scratch.close();
    changes().remove(bundle.getBundleId());
    assertEquals(4, gantry.devices().size());
    assertCollected(uninstall(bundle));
    start(ExampleBundle.DRIVER.jar());
    assertEquals(4, gantry.devices().getLast().number());
  }

  @Test
  public void anUpdateKeepsEverythingAliveAndLetsTheOldClassesGo() throws Exception {
    Buffer count = words(device(0), 0);
    Program program = kernels(device(0));
    Launch launch = program.kernel("increment").bind(Grid.of(2, 1), count);
    Queue queue = device(0).newQueue();
    Graph graph = device(0).newGraph();
    graph.launch(launch);
    graph.launch(program.kernel("add_to_total").bind(Grid.SINGLE, 1));
    Bundle current = driver("host");
    for (int update = 0; update < 3; update++) {
      Event before = queue.launch(launch).replay(graph).record();
      Bundle next = start(Checkout.bundle("gantry-driver-host"));
      changes().replace(current.getBundleId(), next.getBundleId());
      assertCollected(uninstall(current));
      current = next;
      launch.run();
      assertTrue(queue.record().elapsedSince(before).isPositive());
    }
    assertEquals(List.of(18L, 8L), List.of(word(count), word(program.global("total"))));
  }

  @Test
  public void afterAForcedStopWhatWasOnTheDeviceThrowsUnlessItIsInAWorker() throws Exception {
    Buffer buffer = words(device(0), 1);
    MemorySegment shared = device(0).allocate(MemoryKind.SHARED, 8).segment();
    Launch launch = kernels(device(0)).kernel("increment").bind(Grid.SINGLE, buffer);
    Queue queue = device(0).newQueue();
    driver("host").stop();
    driver("host").start();
    shared.set(ValueLayout.JAVA_LONG, 0, 1);
    if (ISOLATED) {
      launch.run();
      assertEquals(2, word(buffer));
      return;
    }
    fails(ErrorCode.INVALID_DEVICE, launch::run);
    fails(ErrorCode.INVALID_DEVICE, queue::record);
    fails(ErrorCode.INVALID_DEVICE, () -> device(0).newQueue().fill(buffer, (byte) 0));
    assertEquals(3, word(words(device(0), 3)));
    gantry.close();
  }
}
