package dev.gantry.itests.osgi;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.api.Buffer;
import dev.gantry.api.Device;
import dev.gantry.api.Gantry;
import dev.gantry.api.Grid;
import dev.gantry.api.Launch;
import dev.gantry.api.Program;
import dev.gantry.api.Queue;
import dev.gantry.itests.Checkout;
import dev.gantry.itests.ExampleBundle;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.osgi.framework.Bundle;

/** What itests/bin/soak runs: clients at work while drivers and tools come and go. */
public class Soak extends ContainerTestBase {
  private static final int CLIENTS = 8;
  private static final int STAGES = 10;
  private static final int WARM_STAGES = 3;
  private static final int CHANGES_PER_STAGE = 20;
  private static final int LAUNCHES_PER_CLIENT_AND_CHANGE = 6250;
  private static final long MIB = 1 << 20;

  private record Use(long heapBytes, long nativeBytes, long threads, long descriptors) {}

  @Test
  @Timeout(value = 1, unit = TimeUnit.HOURS)
  public void nothingIsWrongAndNothingGrows() throws Exception {
    List<Gantry> clients = new ArrayList<>();
    for (int number = 0; number < CLIENTS; number++) {
      clients.add(service(client("com.example.client" + number), Gantry.class));
    }
    List<Use> uses = new ArrayList<>();
    long launches = 0;
    try (ExecutorService threads = Executors.newFixedThreadPool(CLIENTS)) {
      for (int stage = 0; stage < STAGES; stage++) {
        for (int change = 0; change < CHANGES_PER_STAGE; change++) {
          List<CompletableFuture<Long>> rounds =
              IntStream.range(0, CLIENTS)
                  .mapToObj(
                      number ->
                          CompletableFuture.supplyAsync(
                              () -> work(clients.get(number).devices().get(number % 4)), threads))
                  .toList();
          changePlugins();
          launches += rounds.stream().mapToLong(CompletableFuture::join).sum();
        }
        // Clients that outlast a change leave idle queues, each with a thread, until the next one.
        changePlugins();
        clearFelixsOwnLeak();
        uses.add(measure());
        System.out.println(launches + " launches: " + uses.getLast());
      }
    }
    Use warm = uses.get(WARM_STAGES - 1);
    Use last = uses.getLast();
    assertTrue(last.heapBytes() < warm.heapBytes() + 2 * MIB, "the heap has grown");
    assertTrue(last.nativeBytes() < warm.nativeBytes() + 32 * MIB, "native memory has grown");
    assertTrue(last.threads() <= warm.threads() + 4, "threads have been left");
    assertTrue(last.descriptors() <= warm.descriptors() + 2, "descriptors have been left");
  }

  /**
   * Installs and removes a driver and a tool, and updates the driver that the clients are using.
   */
  private void changePlugins() throws Exception {
    Bundle scratch = start(ExampleBundle.DRIVER.jar());
    Bundle tool = start(ExampleBundle.TOOL.jar());
    try (Device added = gantry.devices().getLast()) {
      assertEquals(List.of("scratch", 9L), List.of(added.driver(), word(words(added, 9))));
    }
    shell("gantry:trace start /dev/null");
    assertFinds(
        "^updated", shell("gantry:replace '" + Checkout.bundle("gantry-driver-host") + "'"));
    assertEquals("wrote /dev/null", shell("gantry:trace stop"));
    changes().remove(scratch.getBundleId());
    uninstall(scratch);
    uninstall(tool);
  }

  private static long work(Device device) {
    try (Program program = kernels(device);
        Buffer count = words(device, 0);
        Queue queue = device.newQueue()) {
      Launch launch = program.kernel("increment").bind(Grid.SINGLE, count);
      for (int pair = 0; pair < LAUNCHES_PER_CLIENT_AND_CHANGE / 2; pair++) {
        launch.run();
        queue.launch(launch);
      }
      queue.finish();
      assertEquals(LAUNCHES_PER_CLIENT_AND_CHANGE, word(count));
      return word(count);
    }
  }

  /**
   * Felix 7.0.5 keeps an uninstalled bundle for as long as a service that it once used is there.
   */
  private void clearFelixsOwnLeak() throws ReflectiveOperationException {
    Bundle framework = context.getBundle(0);
    if (framework.getSymbolicName().equals("org.apache.felix.framework")) {
      Map<?, ?> usesByBundle = (Map<?, ?>) field(field(framework, "m_registry"), "m_inUseMap");
      usesByBundle.keySet().removeIf(user -> ((Bundle) user).getState() == Bundle.UNINSTALLED);
    }
  }

  private static Object field(Object owner, String name) throws ReflectiveOperationException {
    Field field = owner.getClass().getDeclaredField(name);
    field.setAccessible(true);
    return field.get(owner);
  }

  /** The script fixes the heap's size and touches all of it, so what else is resident is native. */
  private static Use measure() throws IOException, InterruptedException {
    Thread.sleep(2000); // Idle helper threads end.
    System.gc();
    Runtime jvm = Runtime.getRuntime();
    long residentPages =
        Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ")[1]);
    return new Use(
        jvm.totalMemory() - jvm.freeMemory(),
        4096 * residentPages - jvm.totalMemory(),
        new File("/proc/self/task").list().length,
        new File("/proc/self/fd").list().length);
  }
}
