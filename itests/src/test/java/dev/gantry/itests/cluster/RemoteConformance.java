package dev.gantry.itests.cluster;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.gantry.driver.remote.RemoteDriver;
import dev.gantry.itests.Checkout;
import dev.gantry.itests.doubles.Stand;
import dev.gantry.spi.Driver;
import dev.gantry.spi.Queue;
import dev.gantry.spi.Settings;
import dev.gantry.spi.Timing;
import dev.gantry.tck.KernelConformance;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;

/**
 * The conformance kit on the remote driver. {@link ClusterIT} starts it as a rank, whose server's
 * clock is a day ahead.
 */
public class RemoteConformance extends KernelConformance {
  private static final RemoteDriver DRIVER =
      new RemoteDriver(Stand.context(), Settings.of(Map.of()));

  public static void main(String[] arguments) {
    SummaryGeneratingListener listener = new SummaryGeneratingListener();
    LauncherFactory.create()
        .execute(
            LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectClass(RemoteConformance.class))
                .filters(EngineFilter.includeEngines("junit-jupiter"))
                .build(),
            listener);
    listener
        .getSummary()
        .printFailuresTo(new PrintWriter(System.err, true, StandardCharsets.UTF_8), 20);
    System.out.println(
        listener.getSummary().getTestsSucceededCount()
            + " passed, "
            + listener.getSummary().getTestsAbortedCount()
            + " skipped");
    System.exit((int) listener.getSummary().getTotalFailureCount());
  }

  @Override
  protected Driver newDriver() {
    return DRIVER;
  }

  @Override
  protected Path compile(Path source) {
    return Checkout.hostImage(source);
  }

  @Test
  void aStampIsOnThisRanksClock() {
    Queue queue = queue();
    AtomicLong stamp = new AtomicLong();
    long before = System.nanoTime();
    device().extension(Timing.class).orElseThrow().stamp(queue, stamp::set);
    finish(queue);
    long trip = System.nanoTime() - before;
    assertEquals(before, stamp.get(), 2.0 * trip);
  }
}
