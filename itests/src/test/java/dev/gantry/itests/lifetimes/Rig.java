package dev.gantry.itests.lifetimes;

import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.gantry.Priority;
import dev.gantry.api.Gantry;
import dev.gantry.api.service.GantryService;
import dev.gantry.core.DeviceRegistry;
import dev.gantry.core.concurrent.Deadline;
import dev.gantry.core.config.RuntimeSettings;
import dev.gantry.core.device.DeviceSlot;
import dev.gantry.core.queue.WorkQueue;
import dev.gantry.itests.doubles.ScriptedGpu;
import dev.gantry.itests.doubles.Stand;
import dev.gantry.spi.Driver;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.ComponentContext;

/** The real core, Java API and driver kit on a {@link ScriptedGpu}, with no framework. */
final class Rig {
  private static final Duration LIMIT = Duration.ofSeconds(60);

  final ScriptedGpu gpu = new ScriptedGpu();
  final DeviceRegistry registry;

  /** The driver that has the devices, and the number of its bundle. */
  Driver driver;

  long bundle;

  Rig(Map<String, Object> settings) {
    registry = new DeviceRegistry(new RuntimeSettings(settings));
    install();
  }

  Rig() {
    this(Map.of());
  }

  /** Starts another version of the driver. */
  void install() {
    driver = gpu.newDriver();
    registry.addDriver(
        driver, Map.of(Driver.NAME, ScriptedGpu.DRIVER, "service.bundleid", ++bundle));
  }

  void update() {
    Driver old = driver;
    install();
    registry.changes().replace(bundle - 1, bundle);
    registry.removeDriver(old);
  }

  DeviceSlot slot(int number) {
    return registry.slots().get(number);
  }

  WorkQueue newQueue(Priority priority) {
    return slot(0).queues().newQueue(priority);
  }

  /** Returns the Java API as a bundle gets it. */
  Gantry gantryOf(long bundleId) {
    Bundle user =
        Stand.in(
            Bundle.class,
            Map.of(
                "getBundleId",
                bundleId,
                "getSymbolicName",
                "user" + bundleId,
                "getState",
                Bundle.ACTIVE));
    BundleContext provider = Stand.in(BundleContext.class, Map.of("getBundle", user));
    return new GantryService(
        Stand.in(
            ComponentContext.class, Map.of("getUsingBundle", user, "getBundleContext", provider)),
        registry);
  }

  /** A task on a thread of its own. */
  record Task<T>(Thread thread, FutureTask<T> result) {
    T get() throws Exception {
      return result.get(LIMIT.toSeconds(), TimeUnit.SECONDS);
    }

    /** Returns once the task is waiting for something, and fails if it ends instead. */
    Task<T> awaitBlocked() {
      Deadline deadline = Deadline.after(LIMIT);
      while (thread.getState() == Thread.State.RUNNABLE && !deadline.hasPassed()) {
        Thread.yield();
      }
      assertFalse(result.isDone() || deadline.hasPassed(), "it did not wait");
      return this;
    }
  }

  static <T> Task<T> ask(Callable<T> question) {
    FutureTask<T> result = new FutureTask<>(question);
    return new Task<>(Thread.ofPlatform().daemon().start(result), result);
  }

  static Task<Object> start(Runnable action) {
    return ask(Executors.callable(action));
  }
}
