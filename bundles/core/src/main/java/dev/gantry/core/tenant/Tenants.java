package dev.gantry.core.tenant;

import dev.gantry.OffloadException;
import dev.gantry.core.config.Limits;
import dev.gantry.core.config.RuntimeSettings;
import dev.gantry.core.device.DeviceSlot;
import dev.gantry.core.device.DriverRoster;
import dev.gantry.core.device.Ledger;
import dev.gantry.core.device.OpenDevice;
import dev.gantry.core.device.Worker;
import dev.gantry.core.events.Events;
import dev.gantry.core.observe.Log;
import dev.gantry.core.observe.LongWork;
import dev.gantry.core.observe.Meter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;

/**
 * The present tenants, what has lately gone wrong for them, and the thread that watches their work.
 */
public final class Tenants {
  private static final int KEPT_INCIDENTS = 20;
  private static final long LOOK_NANOS = 250_000_000;

  final Limits limits;
  final Ledger ledger;
  final Events events;

  private final RuntimeSettings settings;
  private final DriverRoster roster;
  private final Supplier<Worker.Starter> starter;

  // Changed under this.
  private final List<Tenant> present = new CopyOnWriteArrayList<>();
  private final ArrayDeque<Incident> incidents = new ArrayDeque<>();
  private List<String> toldDoubts = List.of();
  private @Nullable Thread watch;
  private boolean watchesAll;

  /** That of the settings whose doubts the watch has looked at. */
  private long seenRevision;

  private volatile List<LongWork> lasting = List.of();

  public Tenants(
      RuntimeSettings settings,
      Ledger ledger,
      Events events,
      DriverRoster roster,
      Supplier<Worker.Starter> starter) {
    this.settings = settings;
    limits = settings.limits();
    this.ledger = ledger;
    this.events = events;
    this.roster = roster;
    this.starter = starter;
  }

  /**
   * Returns the tenant for a user of a service, which has to {@link Tenant#release} it. A bundle is
   * one tenant however many services it has, and each view of the framework's own is another.
   */
  public Tenant admit(Bundle user, BundleContext provider) {
    List<Bundle> dependents =
        user.getBundleId() == 0
            ? List.of()
            : List.of(
                user, provider.getBundle(), provider.getBundle(0), settings.bundle().orElse(user));
    Tenant tenant = admit(new Tenant(this, user, dependents));
    warnOfDoubts();
    return tenant;
  }

  public List<Tenant> all() {
    return List.copyOf(present);
  }

  /** Returns the latest incidents, the newest first. */
  public synchronized List<Incident> incidents() {
    return List.copyOf(incidents);
  }

  /**
   * Returns the work that has lasted for two looks or more. Only a meter sees it in this process.
   */
  public List<LongWork> lastingWork() {
    return lasting;
  }

  /** Says whether the work in this process is watched too, as the meters show it. */
  public synchronized void watchAll(boolean wanted) {
    watchesAll = wanted;
    startWatch();
  }

  Worker.Starter starter() {
    return starter.get();
  }

  void report(Incident incident) {
    synchronized (this) {
      incidents.addFirst(incident);
      if (incidents.size() > KEPT_INCIDENTS) {
        incidents.removeLast();
      }
    }
    // A program that has started Gantry itself gets the exception, and has no operator.
    if (!incident.tenant().equals(RuntimeSettings.APPLICATION)) {
      settings.log().warning(Log.oneLine(incident.tenant() + ": " + incident.message()));
    }
  }

  /** Returns whether that was its last user. */
  synchronized boolean dismiss(Tenant tenant) {
    return --tenant.users == 0 && present.remove(tenant);
  }

  private synchronized Tenant admit(Tenant newcomer) {
    Tenant tenant = newcomer;
    for (Tenant other : present) {
      if (other.bundleId == newcomer.bundleId && other.canBeStopped() && !other.isOverdue()) {
        tenant = other;
      }
    }
    if (tenant.users++ == 0) {
      present.add(tenant);
    }
    startWatch();
    return tenant;
  }

  /** It waits for a tenant, as a container reads its settings before it installs its bundles. */
  private void warnOfDoubts() {
    List<String> doubts = settings.doubts();
    List<String> told;
    synchronized (this) {
      told = toldDoubts;
      toldDoubts = doubts;
    }
    for (String doubt : doubts) {
      if (!told.contains(doubt)) {
        settings.log().warning(doubt);
      }
    }
  }

  private void startWatch() {
    if (watch == null && needsWatch()) {
      watch = Thread.ofPlatform().name("gantry-watch").daemon().start(this::keepWatch);
    }
  }

  private boolean needsWatch() {
    for (Tenant tenant : present) {
      if (tenant.isIsolated() || tenant.canBeStopped()) {
        return true;
      }
    }
    return watchesAll;
  }

  private synchronized boolean goesOn() {
    if (!needsWatch()) {
      watch = null;
    }
    return watch != null;
  }

  private void keepWatch() {
    do {
      LockSupport.parkNanos(LOOK_NANOS);
      try {
        look();
      } catch (RuntimeException failure) {
        settings.log().error(OffloadException.from(failure).within("cannot watch the kernels"));
      }
    } while (goesOn());
  }

  private void look() {
    List<LongWork> found = new ArrayList<>();
    present.forEach(tenant -> found.addAll(tenant.look()));
    for (DeviceSlot slot : roster.slotsSoFar()) {
      Meter meter = slot.meter();
      OpenDevice device = slot.peek();
      if (meter != null && device != null) {
        found.addAll(meter.lastingLaunches());
        found.addAll(device.queues().lastingWork());
      }
    }
    lasting = found;
    if (!present.isEmpty() && settings.revision() != seenRevision) {
      seenRevision = settings.revision();
      warnOfDoubts();
    }
  }
}
