package dev.gantry.itests.osgi;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.gantry.ErrorCode;
import dev.gantry.api.Buffer;
import dev.gantry.api.Device;
import dev.gantry.api.Gantry;
import dev.gantry.api.Graph;
import dev.gantry.api.Grid;
import dev.gantry.api.Launch;
import dev.gantry.api.OpenMpLibraries;
import dev.gantry.api.Queue;
import dev.gantry.itests.Checkout;
import dev.gantry.itests.Outcome;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.felix.hc.api.Result;
import org.junit.jupiter.api.Test;
import org.osgi.framework.Bundle;

/** Clients that come and go, and the operator's commands. */
public class OperationsIT extends ContainerTestBase {
  @Test
  public void aStoppedBundlesThingsAreReleased() throws Exception {
    Bundle leaving = client("com.example.leaving");
    Device own = service(leaving, Gantry.class).devices().getFirst();
    Buffer count = words(own, 0);
    own.newQueue().launch(kernels(own).kernel("increment").bind(Grid.SINGLE, count));
    assertFinds(
        "^host-0 takes nothing new, and still holds 1 buffer, 1 program, 1 queue; its memory is held by com.example.leaving\nhost-1 is drained$",
        shell("gantry:drain host 0"));
    assertEquals(List.of(), gantry.devices());
    assertFinds("is being drained", fails(ErrorCode.INVALID_DEVICE, () -> own.allocate(8)));
    assertEquals(Result.Status.CRITICAL, health().getStatus());
    shell("gantry:resume 1");
    assertEquals(Result.Status.WARN, health().getStatus());
    leaving.stop();
    fails(ErrorCode.INVALID_NULL_HANDLE, () -> word(count));
    assertEquals("host-0 is drained", shell("gantry:drain host-0"));
    assertEquals(1, shell("gantry:memory").lines().count());
    shell("gantry:resume host");
    assertEquals(Result.Status.OK, health().getStatus());
    assertFinds("^failed: no device has .*'cuda'", shell("gantry:drain cuda"));
    driver("host").stop();
    assertEquals(Result.Status.CRITICAL, health().getStatus());
    assertFinds("host-0 .* lost", shell("gantry:devices"));
  }

  /** Nothing touches the buffers, so they take only addresses. */
  @Test
  public void aNearlyFullDeviceIsAWarning() {
    long partBytes = device(0).info().memoryBytes() / 16;
    List<Buffer> parts = Stream.generate(() -> device(0).allocate(partBytes)).limit(15).toList();
    assertFinds("WARN host-0 is nearly full", health().toString());
    parts.forEach(Buffer::close);
    assertEquals(Result.Status.OK, health().getStatus());
  }

  @Test
  public void commandsShowWorkAndPlugins() throws Exception {
    Launch launch = kernels(device(1)).kernel("increment").bind(Grid.SINGLE, words(device(1), 0));
    Queue queue = device(1).newQueue();
    Graph graph = device(1).newGraph();
    graph.launch(launch);
    launch.run();
    CompletableFuture<Void> held = hold(queue);
    for (int count = 0; count < 40; count++) {
      queue.launch(launch);
    }
    assertFinds("^1 +host-1 .* active .* 64 bytes +255.9 KiB +40 +41$", shell("gantry:devices"));
    held.complete(null);
    queue.replay(graph).finish();
    assertFinds("^1 +host-1 .* 0 +42$", shell("gantry:devices"));
    assertFinds("^increment +host-1 +42 +[1-9]", shell("gantry:kernels"));
    assertFinds("^host +4 +" + Checkout.VERSION, shell("gantry:drivers"));
    assertFinds("^dev.gantry.handler.libc .* 0x63000001", shell("gantry:handlers"));
  }

  @Test
  public void aTraceShowsTheJavaApisWork() throws Exception {
    Path file = context.getDataFile("trace.json").toPath().toAbsolutePath();
    Buffer count = words(device(0), 0);
    Launch launch = kernels(device(0)).kernel("increment").bind(Grid.SINGLE, count);
    assertEquals("tracing to " + file, shell("gantry:trace start '" + file + "'"));
    assertFinds("^failed: a trace is being written", shell("gantry:trace start other"));
    launch.run();
    device(0)
        .newQueue()
        .fill(count, (byte) 0)
        .launch(launch)
        .copy(device(1).allocate(8), count)
        .finish();
    assertEquals(1, word(count));
    assertEquals("wrote " + file, shell("gantry:trace stop"));
    launch.run();
    assertEquals(
        "[[\"allocate\"],[\"increment\",\"from device\"],[\"memset\",\"increment\",\"between devices\"]]\n",
        Outcome.of(
                file.getParent(),
                "jq",
                "-c",
                ".traceEvents | map(select(.ph == \"X\")) | group_by(.tid) | map(map(.name)) | sort",
                file)
            .out());
    assertFinds("^failed: no trace", shell("gantry:trace stop"));
    assertFinds("^failed: cannot write /absent/t", shell("gantry:trace start /absent/t"));
  }

  @Test
  public void aDriverIsReplacedInPlaceWithItsDataKept() throws Exception {
    Buffer count = words(device(0), 6);
    Launch launch = kernels(device(0)).kernel("increment").bind(Grid.SINGLE, count);
    Bundle before = driver("host");
    int bundles = context.getBundles().length;
    assertFinds(
        "^updated dev.gantry.driver.host",
        shell("gantry:replace '" + Checkout.bundle("gantry-driver-host") + "'"));
    launch.run();
    assertEquals(7, word(count));
    assertEquals(List.of(before, bundles), List.of(driver("host"), context.getBundles().length));
    assertEquals(
        ISOLATED ? 0 : 1,
        Files.readAllLines(Path.of("/proc/self/maps")).stream()
            .filter(line -> line.matches(".* r-xp .*libgantry-host.so.*"))
            .count());
    assertFinds(
        "part of the runtime", shell("gantry:replace '" + Checkout.bundle("gantry-core") + "'"));
    assertFinds("cannot be read as a jar", shell("gantry:replace '" + Checkout.KERNELS + "'"));
  }

  @Test
  public void anOpenMpLibraryUsesTheContainersDevices() throws Throwable {
    Path library =
        Checkout.openMpLibrary(context.getDataFile("").toPath().toAbsolutePath(), Checkout.NORM);
    for (int life = 0; life < 2; life++) {
      Bundle user = client("com.example.openmp");
      OpenMpLibraries libraries = service(user, OpenMpLibraries.class);
      assertFinds(
          "^cannot load .*absent.so: .*No such file",
          fails(ErrorCode.INVALID_BINARY, () -> libraries.load(Path.of("absent.so"))));
      SymbolLookup symbols = libraries.load(library);
      MemorySegment values = Arena.ofAuto().allocateFrom(ValueLayout.JAVA_DOUBLE, 3, 4, 12);
      assertEquals(13.0, call(symbols, "norm", values));
      assertFinds("^region at .*norm.c:\\d+:\\d+ +host-0", shell("gantry:kernels"));
      call(symbols, "keep", values);
      assertFinds("^com.example.openmp +host-0 +1 +24 bytes", shell("gantry:memory"));
      assertFinds("values\\[0:count]", shell("gantry:mappings"));
      call(symbols, "drop", values);
      user.uninstall();
      assertFalse(Files.readString(Path.of("/proc/self/maps")).contains(library.toString()));
    }
  }

  private static Object call(SymbolLookup symbols, String name, MemorySegment values)
      throws Throwable {
    FunctionDescriptor signature =
        FunctionDescriptor.ofVoid(ValueLayout.ADDRESS, ValueLayout.JAVA_INT);
    return Linker.nativeLinker()
        .downcallHandle(
            symbols.findOrThrow(name),
            name.equals("norm") ? signature.changeReturnLayout(ValueLayout.JAVA_DOUBLE) : signature)
        .invoke(values, 3);
  }
}
