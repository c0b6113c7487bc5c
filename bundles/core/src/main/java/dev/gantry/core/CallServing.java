package dev.gantry.core;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.ComponentServiceObjects;

/** Where images find the {@link CallServer}, and where it finds the program's own callbacks. */
public final class CallServing {
  /** A C function, for the devices of one driver or, with no name, for all. */
  public record Callback(long address, @Nullable String driverName) {}

  private final DeviceRegistry registry;
  private final CopyOnWriteArrayList<Callback> callbacks = new CopyOnWriteArrayList<>();

  // Guarded by this.
  private @Nullable ComponentServiceObjects<CallServer> offer;
  private @Nullable CallServer server;

  CallServing(DeviceRegistry registry) {
    this.registry = registry;
  }

  /** Adds a callback after the others, unless it is there already. */
  public void addCallback(Callback callback) {
    callbacks.addIfAbsent(callback);
  }

  /** Returns a live view, which only grows. */
  public List<Callback> callbacks() {
    return Collections.unmodifiableList(callbacks);
  }

  synchronized void offer(ComponentServiceObjects<CallServer> offered) {
    offer = offered;
    server = null;
  }

  synchronized void withdraw(ComponentServiceObjects<CallServer> withdrawn) {
    if (offer != null && offer.getServiceReference().equals(withdrawn.getServiceReference())) {
      offer = null;
      server = null;
    }
  }

  /** Starts the server if need be, outside the lock, which the framework takes under its own. */
  CallServer server() {
    registry.need(Demand.CALLS);
    ComponentServiceObjects<CallServer> source;
    synchronized (this) {
      if (server != null) {
        return server;
      }
      source = offer;
    }
    CallServer started = source == null ? null : source.getService();
    if (started == null) {
      throw new OffloadException(
          ErrorCode.UNINITIALIZED,
          "the image calls the host, as for printf, and the rpc bundle is not running");
    }
    synchronized (this) {
      server = Objects.equals(offer, source) ? started : server;
    }
    return started;
  }
}
