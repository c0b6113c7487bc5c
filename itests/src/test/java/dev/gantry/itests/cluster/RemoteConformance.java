package dev.gantry.itests.cluster;

import dev.gantry.driver.remote.RemoteDriver;
import dev.gantry.itests.Checkout;
import dev.gantry.spi.Driver;
import dev.gantry.spi.Settings;
import dev.gantry.tck.KernelConformance;
import java.io.PrintWriter;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Map;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.Version;

/** The conformance kit on the remote driver. {@link ClusterIT} starts it as a rank. */
public class RemoteConformance extends KernelConformance {
  private static final RemoteDriver DRIVER =
      new RemoteDriver(stand(BundleContext.class), Settings.of(Map.of()));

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
    System.out.println(listener.getSummary().getTestsSucceededCount() + " passed");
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

  /** All that the driver asks of the framework is its bundle's version. */
  private static <T> T stand(Class<T> type) {
    return type.cast(
        Proxy.newProxyInstance(
            RemoteConformance.class.getClassLoader(),
            new Class<?>[] {type},
            (_, method, _) ->
                switch (method.getName()) {
                  case "getBundle" -> stand(Bundle.class);
                  case "getVersion" -> new Version(Checkout.VERSION);
                  default -> null;
                }));
  }
}
