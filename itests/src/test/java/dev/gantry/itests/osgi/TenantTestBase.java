package dev.gantry.itests.osgi;

import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.api.Buffer;
import dev.gantry.api.Device;
import dev.gantry.api.Gantry;
import dev.gantry.api.Program;
import dev.gantry.itests.Checkout;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.function.Executable;
import org.osgi.framework.Bundle;

/** Bundles that use the devices side by side. These tests choose themselves who is isolated. */
@Tag("once")
public abstract class TenantTestBase extends ContainerTestBase {
  protected static final String ISOLATION = "gantry.isolation";
  protected static final String QUOTA = "gantry.bundle.quota";
  protected static final String TIMEOUT = "gantry.kernel.timeout";

  protected static Device firstDeviceOf(Bundle user) {
    return service(user, Gantry.class).devices().getFirst();
  }

  protected static Program faults(Device device) {
    return device.load(Checkout.hostImage(Checkout.FAULTS));
  }

  /** Returns a word that is 0, and that ends the kernel {@code hang} when it is set. */
  protected static Buffer flag(Device device) {
    return device.allocate(MemoryKind.SHARED, 8).write(MemorySegment.ofArray(new long[1]));
  }

  protected static CompletableFuture<String> failureOf(Executable work) {
    return CompletableFuture.supplyAsync(
        () -> assertThrows(OffloadException.class, work).getMessage(),
        Thread.ofPlatform().daemon()::start);
  }
}
