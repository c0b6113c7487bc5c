package dev.gantry.itests.osgi;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.api.Buffer;
import dev.gantry.api.Graph;
import dev.gantry.api.Grid;
import dev.gantry.api.Kernel;
import dev.gantry.api.Launch;
import dev.gantry.api.NativeHandles;
import dev.gantry.api.Pointer;
import dev.gantry.api.Program;
import dev.gantry.itests.Checkout;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** Barriers, bare pointers, empty buffers and virtual threads, on the host device. */
public class PlainKernelsIT extends ApiTestBase {
  private static final Path WAITING = Checkout.FIXTURES.resolve("kernels/waiting.c");

  @Test
  public void aMissedBarrierIsNamedHoweverTheKernelIsLaunched() {
    Program program = device(0).load(Checkout.hostImage(WAITING));
    Buffer sum = words(device(0), 0);
    Launch whole = program.kernel("leaves_early").bind(Grid.of(40, 8), 320, sum);
    Map<String, Launch> faulty =
        Map.of(
            "leaves_early", program.kernel("leaves_early").bind(Grid.of(40, 8), 317, sum),
            "parts_ways", program.kernel("parts_ways").bind(Grid.of(1, 2), sum),
            "loops_unevenly", program.kernel("loops_unevenly").bind(Grid.of(3, 2)));
    faulty.forEach(
        (name, launch) -> {
          Graph graph = device(0).newGraph();
          graph.launch(launch, graph.launch(program.kernel("loops_unevenly").bind(Grid.SINGLE)));
          for (Executable way :
              List.<Executable>of(
                  launch::run,
                  () -> device(0).newQueue().launch(launch).finish(),
                  () -> device(0).newQueue().replay(graph).finish())) {
            String said = fails(ErrorCode.BACKEND_FAILURE, way);
            assertTrue(said.contains("the kernel " + name + " missed a barrier"), said);
          }
        });
    sum.write(MemorySegment.ofArray(new long[1]));
    whole.run();
    assertEquals(320 * 8, word(sum));
  }

  @Test
  public void aKernelTakesBareAndNullPointers() {
    Buffer values = words(device(0), 3, 4);
    Program program = kernels(device(0));
    program.kernel("mix").run(Grid.SINGLE, values, Pointer.of(values.address() + 8));
    assertEquals(3 * 31 + 4 + 1, word(values));
    assertEquals(values.address() + 8, values.slice(8, 8).address());
    Kernel skipping = device(0).load(Checkout.hostImage(WAITING)).kernel("leaves_early");
    skipping.run(Grid.SINGLE, 0, null);
    skipping.run(Grid.SINGLE, 0, Pointer.NULL);
    assertTrue(
        fails(ErrorCode.INVALID_ARGUMENT, () -> skipping.run(Grid.SINGLE, Pointer.NULL, values))
            .endsWith("not a pointer"));
    values.close();
    fails(ErrorCode.INVALID_NULL_HANDLE, values::address);
  }

  @Test
  public void anImageComesAsBytesOrAResource() throws IOException {
    Path image = Checkout.hostImage(Checkout.KERNELS);
    assertEquals(device(0), gantry.deviceFor(MemorySegment.ofArray(Files.readAllBytes(image))));
    URL resource = image.toUri().toURL();
    assertEquals(5, word(gantry.deviceFor(resource).load(resource).global("total")));
    fails(ErrorCode.NOT_FOUND, () -> gantry.deviceFor(getClass().getResource("absent")));
  }

  @Test
  public void nativeHandlesAreOnlyForThisProcess() {
    if (ISOLATED) {
      assertTrue(fails(ErrorCode.UNSUPPORTED, device(0)::nativeHandles).contains("isolated"));
      fails(ErrorCode.UNSUPPORTED, device(0).newQueue()::nativeHandle);
    } else {
      assertEquals(new NativeHandles("host", 0, 0, 0), device(0).nativeHandles());
    }
  }

  /** There are more kernels than carriers, so the last would never start if each kept one. */
  @Test
  public void longKernelsLeaveTheCarriersToOtherVirtualThreads() throws Exception {
    Buffer words = device(0).allocate(MemoryKind.SHARED, 16);
    MemorySegment shared = words.segment().fill((byte) 0);
    VarHandle word = ValueLayout.JAVA_LONG.varHandle();
    Launch hold =
        device(0).load(Checkout.hostImage(WAITING)).kernel("hold").bind(Grid.SINGLE, words);
    int kernels = Runtime.getRuntime().availableProcessors() + 1;
    try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      List<Future<?>> all = new ArrayList<>();
      for (int count = 0; count < kernels; count++) {
        all.add(threads.submit(hold::run));
      }
      try {
        threads
            .submit(
                () -> {
                  while ((long) word.getVolatile(shared, 0L) < kernels
                      && (long) word.getVolatile(shared, 8L) == 0) {
                    LockSupport.parkNanos(1_000_000);
                  }
                })
            .get(60, TimeUnit.SECONDS);
      } finally {
        word.setVolatile(shared, 8L, 1L);
      }
      for (Future<?> each : all) {
        each.get();
      }
    }
  }

  @Test
  public void emptyBuffersWork() {
    assertEmptyBuffersWork(device(0));
  }
}
