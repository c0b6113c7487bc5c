package dev.gantry.core.rpc;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.ComponentServiceObjects;

/** Where images find the {@link RpcService}, and where it finds the program's own callbacks. */
public final class RpcRegistry {
  /** A C function, for the devices of one driver or, with no name, for all. */
  public record Callback(long address, @Nullable String driverName) {}

  private final Runnable startService;
  private final CopyOnWriteArrayList<Callback> callbacks = new CopyOnWriteArrayList<>();

  // Guarded by this.
  private @Nullable ComponentServiceObjects<RpcService> offer;
  private @Nullable RpcService service;

  /** The action has the service's bundle started, where that happens on demand. */
  public RpcRegistry(Runnable startService) {
    this.startService = startService;
  }

  /** Adds a callback after the others, unless it is there already. */
  public void addCallback(Callback callback) {
    callbacks.addIfAbsent(callback);
  }

  /** Returns a live view, which only grows. */
  public List<Callback> callbacks() {
    return Collections.unmodifiableList(callbacks);
  }

  public synchronized void offer(ComponentServiceObjects<RpcService> offered) {
    offer = offered;
    service = null;
  }

  public synchronized void withdraw(ComponentServiceObjects<RpcService> withdrawn) {
    if (offer != null && offer.getServiceReference().equals(withdrawn.getServiceReference())) {
      offer = null;
      service = null;
    }
  }

  /** Starts the service if need be, outside the lock, which the framework takes under its own. */
  RpcService service() {
    startService.run();
    ComponentServiceObjects<RpcService> source;
    synchronized (this) {
      if (service != null) {
        return service;
      }
      source = offer;
    }
    RpcService started = source == null ? null : source.getService();
    if (started == null) {
      throw new OffloadException(
          ErrorCode.UNINITIALIZED,
          "the image calls the host, as for printf, and the rpc bundle is not running");
    }
    synchronized (this) {
      service = Objects.equals(offer, source) ? started : service;
    }
    return started;
  }
}
