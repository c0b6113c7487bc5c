package dev.gantry.launcher;

import dev.gantry.OffloadException;
import dev.gantry.api.Gantry;
import dev.gantry.core.DeviceRegistry;
import dev.gantry.launcher.catalog.StartCondition;
import dev.gantry.launcher.framework.BundleJars;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * What {@link Gantry#start} calls: one platform for the JVM, from the bundles on its class path.
 */
public final class JavaBoot implements Gantry.Starter {
  private static @Nullable Platform platform;

  @Override
  public Gantry start() {
    platform().need(StartCondition.API);
    return platform().service(Gantry.class, "api");
  }

  private static Platform boot() {
    Platform started = new Platform(BundleJars.onClassPath(), Map.of()).withPlugins().withControl();
    for (String component : BundleJars.lostComponents()) {
      started
          .service(DeviceRegistry.class, "core")
          .log()
          .warning(
              "the plugin "
                  + component
                  + " is not started: merged into the application's jar, it has lost its manifest."
                  + " Keep its jar apart, on the class path or in GANTRY_BUNDLES");
    }
    return started;
  }

  /** Felix's threads take after the one that starts it, and must not keep the JVM alive. */
  private static synchronized Platform platform() {
    if (platform == null) {
      try {
        platform =
            CompletableFuture.supplyAsync(
                    JavaBoot::boot,
                    task -> Thread.ofPlatform().name("gantry-start").daemon().start(task))
                .join();
      } catch (CompletionException failure) {
        throw OffloadException.from(Objects.requireNonNullElse(failure.getCause(), failure));
      }
    }
    return platform;
  }
}
