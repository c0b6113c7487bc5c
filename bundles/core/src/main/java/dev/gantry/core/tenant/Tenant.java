package dev.gantry.core.tenant;

import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.core.concurrent.Deadline;
import dev.gantry.core.config.Limit;
import dev.gantry.core.config.RuntimeSettings;
import dev.gantry.core.device.DeviceSlot;
import dev.gantry.core.device.Ledger;
import dev.gantry.core.device.Worker;
import dev.gantry.core.device.Workplace;
import dev.gantry.core.observe.LongWork;
import dev.gantry.core.queue.QueueOwner;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;

/** One user of the devices: a bundle, or one view of a program that has started Gantry itself. */
public final class Tenant implements QueueOwner, Workplace.Employer {
  /** How long the work of a tenant that is being stopped is waited for. */
  static final Duration GRACE = Duration.ofSeconds(5);

  /** How long its releases may take after that. */
  private static final Duration RELEASE_LIMIT = Duration.ofSeconds(3);

  /** For a bundle that has a quota of memory, and none of queues. */
  private static final long USUAL_QUEUES = 256;

  final long bundleId;

  /** How many services it has got and not released. Guarded by the monitor of {@link Tenants}. */
  int users;

  private final Tenants tenants;
  private final String name;
  private final boolean isolated;

  /** The bundles whose stop would wait for its work. */
  private final List<Bundle> dependents;

  /** By the name of their driver. */
  private final Map<String, Workplace> workplaces = new ConcurrentHashMap<>();

  private final AtomicLong losses = new AtomicLong();
  private volatile @Nullable Deadline endOfGrace;
  private volatile boolean overdue;

  Tenant(Tenants tenants, Bundle user, List<Bundle> dependents) {
    this.tenants = tenants;
    this.dependents = dependents;
    bundleId = user.getBundleId();
    name = RuntimeSettings.nameOf(user);
    isolated = tenants.limits.isolates(name);
  }

  @Override
  public String name() {
    return name;
  }

  public boolean isIsolated() {
    return isolated;
  }

  /**
   * Returns the slot through which it uses a device. Another rank's is in another process anyway.
   */
  public DeviceSlot slotFor(DeviceSlot shared) {
    return !isolated || shared.isRemote()
        ? shared
        : workplaces
            .computeIfAbsent(
                shared.driverName(), driver -> new Workplace(this, tenants.ledger, driver))
            .standInFor(shared);
  }

  public Collection<Workplace> workplaces() {
    return workplaces.values();
  }

  /** Returns how many of its workers have ended before their time. */
  public long losses() {
    return losses.get();
  }

  /** See {@link Ledger#charge}. */
  public Ledger.Charge charge(DeviceSlot slot, MemoryKind kind, long sizeBytes) {
    return tenants.ledger.charge(bundleId, name, slot, kind, sizeBytes);
  }

  /** See {@link Ledger#chargeAtOnce}. */
  public Ledger.Charge chargeAtOnce(DeviceSlot slot, long sizeBytes) {
    return tenants.ledger.chargeAtOnce(bundleId, name, slot, sizeBytes);
  }

  /** Tells the operator of a failure. */
  public void report(String message) {
    tenants.report(new Incident(Instant.now(), name, message));
  }

  /** Undoes one {@link Tenants#admit}. The last ends its workers. */
  public void release() {
    if (tenants.dismiss(this)) {
      overdue = true;
      Deadline deadline = Deadline.after(RELEASE_LIMIT);
      for (Workplace workplace : workplaces.values()) {
        workplace.close(deadline);
        workplace.standIns().forEach(tenants.events::forget);
      }
    }
  }

  /**
   * Runs what closes the objects of one service, and then does {@link #release}, in bounded time.
   * What has not been closed by then is closed when its work is over.
   */
  public void stop(Runnable close) {
    CompletableFuture<Boolean> closed =
        CompletableFuture.runAsync(
                close, Thread.ofPlatform().name("gantry-release").daemon()::start)
            .thenApply(_ -> true);
    try {
      Deadline grace = endOfGrace;
      long limitNanos =
          (grace == null ? GRACE.toNanos() : grace.remainingNanos()) + RELEASE_LIMIT.toNanos();
      if (!closed.completeOnTimeout(false, limitNanos, TimeUnit.NANOSECONDS).join() && !isolated) {
        report("its work has not ended, and keeps its memory");
      }
    } catch (CompletionException failure) {
      if (!overdue) {
        report(
            OffloadException.from(Objects.requireNonNullElse(failure.getCause(), failure))
                .within("cannot release all")
                .getMessage());
      }
    } finally {
      release();
    }
  }

  @Override
  public void requireRoomFor(LongSupplier count) {
    long limit = tenants.limits.of(Limit.QUEUES, name);
    if (limit == Limit.UNSET) {
      limit = tenants.limits.quotaBytes(name) == Limit.NONE ? Limit.NONE : USUAL_QUEUES;
    }
    if (limit != Limit.NONE && count.getAsLong() > limit) {
      throw new OffloadException(
          ErrorCode.OUT_OF_RESOURCES,
          name
              + " cannot have more than "
              + limit
              + " queues on a device ("
              + Limit.QUEUES.setting()
              + ")");
    }
  }

  @Override
  public boolean canBeStopped() {
    return bundleId != 0;
  }

  @Override
  public boolean isOverdue() {
    return overdue;
  }

  @Override
  public Worker startWorker(long driverBundleId, String driverName, Runnable afterEnd) {
    timeoutSeconds(); // No kernel runs under a limit that cannot be read.
    return tenants.starter().start(driverBundleId, driverName, name, afterEnd);
  }

  @Override
  public long idleLimitBytes() {
    return tenants.limits.quotaOrZero(name);
  }

  @Override
  public void lost(String driverName, OffloadException cause) {
    losses.incrementAndGet();
    report("its " + driverName + " devices were lost: " + cause.getMessage());
  }

  /** Ends the work that has had its time, and returns the workers' other work that lasts. */
  List<LongWork> look() {
    lookAtStop();
    List<LongWork> lasting = new ArrayList<>();
    for (Workplace workplace : workplaces.values()) {
      Worker worker = workplace.worker();
      LongWork work = worker == null ? null : worker.longestWork();
      if (worker != null && work != null) {
        lasting.add(work);
        try {
          long seconds = timeoutSeconds();
          if (work.nanos() >= TimeUnit.SECONDS.toNanos(seconds)) {
            worker.end(
                "it has run for more than "
                    + seconds
                    + " s ("
                    + Limit.KERNEL_TIMEOUT.setting()
                    + ")");
          }
        } catch (OffloadException unreadable) {
          // It was readable when this worker started, and is no reason to end its work.
        }
      }
    }
    return lasting;
  }

  private long timeoutSeconds() {
    long seconds = tenants.limits.of(Limit.KERNEL_TIMEOUT, name);
    return seconds == Limit.UNSET ? Limit.NONE : seconds;
  }

  /** No event would do: the one for a stop reaches the bundle's own code first, which may hang. */
  private void lookAtStop() {
    Deadline grace = endOfGrace;
    if (dependents.stream().noneMatch(bundle -> bundle.getState() == Bundle.STOPPING)) {
      endOfGrace = null;
    } else if (grace == null) {
      endOfGrace = Deadline.after(GRACE);
    } else if (grace.hasPassed()) {
      overdue = true;
      workplaces.values().stream()
          .map(Workplace::worker)
          .filter(Objects::nonNull)
          .forEach(
              worker -> worker.end(name + " has been stopping for " + GRACE.toSeconds() + " s"));
    }
  }
}
