package dev.gantry.itests.osgi;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.api.Buffer;
import dev.gantry.api.Device;
import dev.gantry.api.Gantry;
import dev.gantry.api.Program;
import dev.gantry.api.Queue;
import dev.gantry.itests.Checkout;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javax.inject.Inject;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.function.Executable;
import org.osgi.framework.BundleContext;

/** The {@link Gantry} service in a real Felix, and helpers for tests of it. */
@ExtendWith(InFelix.class)
public abstract class ApiTestBase {
  @Inject protected BundleContext context;
  @Inject protected Gantry gantry;

  protected Device device(int number) {
    return gantry.devices().get(number);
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

  /** Holds a queue back until the result is completed. */
  protected static CompletableFuture<Void> hold(Queue queue) {
    CompletableFuture<Void> release = new CompletableFuture<Void>().orTimeout(60, TimeUnit.SECONDS);
    queue.call(release::join);
    return release;
  }
}
