package dev.gantry.itests.robustness;

import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.api.Buffer;
import dev.gantry.api.Gantry;
import dev.gantry.api.Graph;
import dev.gantry.api.Grid;
import dev.gantry.api.Mapping;
import dev.gantry.api.service.GantryService;
import dev.gantry.core.DeviceRegistry;
import dev.gantry.core.config.RuntimeSettings;
import dev.gantry.itests.Checkout;
import dev.gantry.itests.doubles.FailingDriver;
import dev.gantry.itests.doubles.Stand;
import dev.gantry.openmp.MemoryRoutines;
import dev.gantry.openmp.OpenMpRuntime;
import dev.gantry.openmp.mapping.MapType;
import dev.gantry.spi.ffi.NativeMemory;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.osgi.framework.Bundle;
import org.osgi.service.component.ComponentContext;

/**
 * Makes each call to a driver fail in turn. The work then gives the right result or that very
 * failure, it works when it is tried again, and the driver gets everything back.
 */
class DriverFailuresIT {
  private static final Path IMAGE = Checkout.hostImage(Checkout.KERNELS);
  private static final Grid ONE = Grid.covering(1, 1);
  private static final int LARGE_WORDS = 1 << 14;

  private final Arena arena = Arena.ofAuto();

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void underTheJavaApi(boolean immediate) {
    ComponentContext user =
        Stand.in(
            ComponentContext.class,
            Map.of(
                "getUsingBundle",
                Stand.in(Bundle.class, Map.of("getBundleId", 0L)),
                "getBundleContext",
                Stand.context()));
    failEachCall(
        immediate,
        registry ->
            () -> {
              try (Gantry gantry = new GantryService(user, registry)) {
                if (!gantry.devices().isEmpty()) {
                  useQueuesAndGraphs(gantry.deviceFor(IMAGE));
                }
              }
            });
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void underOpenMp(boolean immediate) throws IOException {
    MemorySegment image = arena.allocateFrom(ValueLayout.JAVA_BYTE, Files.readAllBytes(IMAGE));
    long kernel = words(0);
    long entry = words(kernel, arena.allocateFrom("mix").address(), 0, 0);
    long descriptor =
        words(
            1, words(image.address(), image.address() + image.byteSize(), 0, 0), entry, entry + 32);
    failEachCall(
        immediate,
        registry -> {
          OpenMpRuntime runtime = new OpenMpRuntime(registry);
          runtime.register(descriptor, "program", false);
          return () -> {
            if (runtime.deviceCount() > 0) {
              runARegionAndRoutines(runtime, kernel);
            }
          };
        });
  }

  private static void failEachCall(boolean immediate, Function<DeviceRegistry, Runnable> subject) {
    Set<String> failed = new TreeSet<>();
    List<Executable> checks = new ArrayList<>();
    for (int call = 1; ; call++) {
      FailingDriver driver = new FailingDriver(call, immediate);
      Throwable fault = null;
      try {
        runTwice(driver, subject);
      } catch (AssertionError | RuntimeException thrown) {
        fault = thrown;
      }
      String name = "call " + call + ", " + driver.failed();
      Throwable found = fault;
      checks.add(() -> assertNull(found, name));
      checks.add(() -> assertEquals(Map.of(), driver.held(), name));
      if (driver.failed() == null) {
        break;
      }
      failed.add(driver.failed());
    }
    assertAll(checks);
    assertTrue(failed.size() > 12, failed::toString);
  }

  private static void runTwice(FailingDriver driver, Function<DeviceRegistry, Runnable> subject) {
    DeviceRegistry registry = new DeviceRegistry(new RuntimeSettings(Map.of()));
    registry.addDriver(driver.driver, Map.of());
    Runnable work = subject.apply(registry);
    try {
      work.run();
    } catch (OffloadException failure) {
      assertTrue(failure.getMessage().contains("planned failure"), failure::toString);
      work.run();
    } finally {
      registry.removeDriver(driver.driver);
    }
  }

  private static void useQueuesAndGraphs(dev.gantry.api.Device device) {
    long[] values = {1, 2};
    dev.gantry.api.Kernel mix = device.load(IMAGE).kernel("mix");
    Buffer first = device.allocate(Long.BYTES).write(MemorySegment.ofArray(new long[] {1}));
    Buffer second = device.allocate(MemoryKind.PINNED, Long.BYTES);
    dev.gantry.api.Queue one = device.newQueue();
    dev.gantry.api.Queue other = device.newQueue();
    Graph graph = device.newGraph();
    graph.launch(mix.bind(ONE, first, second), graph.copy(second, first));
    other
        .waitFor(one.fill(second, (byte) 0).launch(mix.bind(ONE, first, second)).record())
        .replay(graph)
        .finish();
    try (Mapping mapped = device.map(MemorySegment.ofArray(values), Mapping.Type.TO_FROM)) {
      mix.run(ONE, mapped, first);
    }
    assertArrayEquals(new long[] {31 + 32 * 32 + 2, 2}, values);
  }

  /** It maps new storage each time, since a program ends when a region fails. */
  private void runARegionAndRoutines(OpenMpRuntime runtime, long kernel) {
    long large = arena.allocate(ValueLayout.JAVA_LONG, LARGE_WORDS).address();
    long small = words(5);
    NativeMemory.putLong(large, 2);
    long addresses = words(large, small);
    long types =
        words(
            MapType.KERNEL_PARAMETER | MapType.TO | MapType.FROM,
            MapType.KERNEL_PARAMETER | MapType.TO);
    assertTrue(
        runtime
            .constructs()
            .target(
                0,
                0,
                words(
                    2L << 32 | 1,
                    addresses,
                    addresses,
                    words(LARGE_WORDS * Long.BYTES, Long.BYTES),
                    types,
                    0,
                    0,
                    0),
                0,
                kernel));
    assertEquals(2 * 31 + 5 + 1, NativeMemory.getLong(large));
    MemoryRoutines memory = runtime.memory();
    long block = memory.allocate(0, MemoryKind.DEVICE, Long.BYTES);
    memory.fill(0, block, (byte) -1, Long.BYTES);
    memory.copy(OpenMpRuntime.HOST, small, 0, 0, block, 0, Long.BYTES);
    assertEquals(-1, NativeMemory.getLong(small));
    memory.free(0, block, false);
  }

  private long words(long... values) {
    return arena.allocateFrom(ValueLayout.JAVA_LONG, values).address();
  }
}
