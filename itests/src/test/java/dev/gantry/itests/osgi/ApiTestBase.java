package dev.gantry.itests.osgi;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.api.Buffer;
import dev.gantry.api.Device;
import dev.gantry.api.Gantry;
import dev.gantry.api.Mapping;
import dev.gantry.api.Program;
import dev.gantry.api.Queue;
import dev.gantry.core.DeviceRegistry;
import dev.gantry.core.device.DriverChanges;
import dev.gantry.itests.Checkout;
import dev.gantry.itests.Gpu;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Stream;
import javax.inject.Inject;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.function.Executable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.wiring.BundleWiring;
import org.osgi.framework.wiring.FrameworkWiring;

/** The {@link Gantry} service in a real framework, and helpers for tests of it. */
@Tag("osgi")
@ExtendWith(InFramework.class)
public abstract class ApiTestBase {
  /** Whether this is the second run of the suite, in which every user has workers. */
  protected static final boolean ISOLATED = System.getenv("GANTRY_ISOLATION") != null;

  @Inject protected BundleContext context;
  @Inject protected Gantry gantry;

  protected Device device(int number) {
    return gantry.devices().get(number);
  }

  protected Device gpuDevice(Gpu gpu, int index) {
    gpu.loadDouble();
    return gantry.devices().stream()
        .filter(device -> device.driver().equals(gpu.driver))
        .toList()
        .get(index);
  }

  protected static Program kernels(Device device) {
    return device.load(Checkout.hostImage(Checkout.KERNELS));
  }

  protected static Buffer words(Device device, long... values) {
    return device.allocate(8L * values.length).write(MemorySegment.ofArray(values));
  }

  protected static long word(Buffer buffer) {
    long[] value = {0};
    buffer.read(MemorySegment.ofArray(value));
    return value[0];
  }

  protected static String fails(ErrorCode code, Executable misuse) {
    OffloadException failure = assertThrows(OffloadException.class, misuse);
    assertEquals(code, failure.code(), failure::getMessage);
    return failure.getMessage();
  }

  protected static void assertEmptyBuffersWork(Device device) {
    long[] values = {7};
    MemorySegment none = MemorySegment.ofArray(values).asSlice(0, 0);
    Queue queue = device.newQueue();
    try (Mapping whole = device.map(MemorySegment.ofArray(values), Mapping.Type.TO);
        Mapping empty = device.map(none, Mapping.Type.TO_FROM)) {
      for (MemoryKind kind : MemoryKind.values()) {
        try (Buffer buffer = device.allocate(kind, 0)) {
          assertEquals(0, buffer.sizeBytes());
          buffer.write(none).read(none);
          queue
              .fill(buffer, (byte) 1)
              .fill(buffer, (byte) 1, (byte) 2)
              .copy(buffer, empty.buffer());
          queue.copy(whole.buffer(), buffer).finish();
          fails(ErrorCode.INVALID_SIZE, () -> word(buffer));
        }
      }
      assertEquals(7, word(whole.buffer()));
    }
  }

  /** Holds a queue back until the result is completed. */
  protected static CompletableFuture<Void> hold(Queue queue) {
    CompletableFuture<Void> release = new CompletableFuture<Void>().orTimeout(60, TimeUnit.SECONDS);
    queue.call(release::join);
    return release;
  }

  /** Returns this JVM's workers for a bundle. */
  protected static List<ProcessHandle> workersOf(String tenant) {
    return ProcessHandle.current()
        .children()
        .filter(
            child ->
                List.of(child.info().arguments().orElse(new String[0]))
                    .contains("-Dgantry.tenant=" + tenant))
        .toList();
  }

  protected DriverChanges changes() {
    return context.getService(context.getServiceReference(DeviceRegistry.class)).changes();
  }

  protected Bundle driver(String name) {
    return bundle("dev.gantry.driver." + name);
  }

  protected Bundle bundle(String name) {
    return Stream.of(context.getBundles())
        .filter(bundle -> name.equals(bundle.getSymbolicName()))
        .findAny()
        .orElseThrow();
  }

  protected Bundle start(Path jar) throws IOException, BundleException {
    Bundle bundle = context.installBundle("test:" + System.nanoTime(), Files.newInputStream(jar));
    bundle.start();
    return bundle;
  }

  /** Starts an empty bundle, through whose context a test can act as a client. */
  protected Bundle client(String name) throws IOException, BundleException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
    manifest.getMainAttributes().putValue("Bundle-ManifestVersion", "2");
    manifest.getMainAttributes().putValue("Bundle-SymbolicName", name);
    manifest.getMainAttributes().putValue("Import-Package", "dev.gantry.api");
    ByteArrayOutputStream jar = new ByteArrayOutputStream();
    new JarOutputStream(jar, manifest).close();
    Bundle bundle =
        context.installBundle("test:" + name, new ByteArrayInputStream(jar.toByteArray()));
    bundle.start();
    return bundle;
  }

  protected static <T> T service(Bundle user, Class<T> type) {
    BundleContext own = user.getBundleContext();
    return own.getService(own.getServiceReference(type));
  }

  protected WeakReference<ClassLoader> uninstall(Bundle bundle) throws BundleException {
    WeakReference<ClassLoader> loader =
        new WeakReference<>(bundle.adapt(BundleWiring.class).getClassLoader());
    bundle.uninstall();
    CompletableFuture<Boolean> refreshed = new CompletableFuture<>();
    context
        .getBundle(0)
        .adapt(FrameworkWiring.class)
        .refreshBundles(List.of(bundle), _ -> refreshed.complete(true));
    refreshed.join();
    return loader;
  }

  protected static void assertCollected(WeakReference<ClassLoader> loader)
      throws InterruptedException {
    for (int tries = 0; tries < 50 && loader.get() != null; tries++) {
      System.gc();
      Thread.sleep(100);
    }
    assertNull(loader.get(), "the removed bundle's class loader is still reachable");
  }
}
