package dev.gantry.core.device;

import dev.gantry.DeviceInfo;
import dev.gantry.DeviceProperty;
import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.concurrent.Deadline;
import dev.gantry.core.concurrent.Releases;
import dev.gantry.core.concurrent.WorkUnderWay;
import dev.gantry.spi.Device;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.Driver;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Where one isolated tenant has one driver's devices: its stand-ins for their slots, and one worker
 * after another. When a worker ends, all on it is lost, and the next use starts another.
 */
public final class Workplace {
  private static final Duration REST_LIMIT = Duration.ofSeconds(2);

  /** What a workplace needs of its tenant. */
  public interface Employer {
    /** See {@link Worker.Starter#start}. */
    Worker startWorker(long driverBundleId, String driverName, Runnable afterEnd);

    /**
     * Returns how much freed memory a worker may keep for reuse, at most. No other tenant can have
     * that.
     */
    long idleLimitBytes();

    /** Comes once for each worker that has ended before its workplace was closed. */
    void lost(String driverName, OffloadException cause);
  }

  /**
   * The time of one worker, which the first opening starts. The stand-ins have it as their driver.
   */
  final class Shift implements Driver {
    /** Written under this. */
    private volatile @Nullable Worker worker;

    /** What was open when it ended. Guarded by the workplace's lock. */
    private final List<OpenDevice> lost = new ArrayList<>();

    private final CompletableFuture<Void> over = new CompletableFuture<>();

    @Nullable Worker worker() {
      return worker;
    }

    @Override
    public List<DeviceInfo> devices() {
      return standIns.values().stream().map(DeviceSlot::info).toList();
    }

    @Override
    public boolean accepts(DeviceInfo device, DeviceImage image) {
      return sharedSlotOf(device).accepts(image);
    }

    @Override
    public Device open(DeviceInfo device) {
      return start(sharedSlotOf(device)).open(device);
    }

    private synchronized Worker start(DeviceSlot shared) {
      Worker started = worker;
      if (started == null) {
        if (shared.isVacant()) {
          throw shared.gone();
        }
        worker =
            started =
                employer.startWorker(shared.driverBundleId(), shared.driverName(), this::afterEnd);
        if (closed) {
          started.end(CLOSED);
        }
      }
      return started;
    }

    private void afterEnd() {
      try {
        awaitStart();
        recover(this);
        Releases.each(lost, OpenDevice::forfeit);
      } finally {
        over.complete(null);
      }
    }

    /** The process may end before its start has returned. */
    private synchronized void awaitStart() {
      Objects.requireNonNull(worker);
    }
  }

  private static final String CLOSED = "its user has let go of Gantry";

  private final Employer employer;
  private final Ledger ledger;
  private final String driverName;

  /** By the slots that they stand in for. Changed under the lock. */
  private final Map<DeviceSlot, DeviceSlot> standIns = new ConcurrentHashMap<>();

  /** Held while the stand-ins change their state. */
  private final ReentrantLock lock = new ReentrantLock();

  private volatile Shift shift = new Shift();
  private volatile OffloadException lastLoss =
      new OffloadException(ErrorCode.INVALID_DEVICE, CLOSED);
  private volatile boolean closed;

  public Workplace(Employer employer, Ledger ledger, String driverName) {
    this.employer = employer;
    this.ledger = ledger;
    this.driverName = driverName;
  }

  public String driverName() {
    return driverName;
  }

  public DeviceSlot standInFor(DeviceSlot shared) {
    DeviceSlot known = standIns.get(shared);
    if (known != null) {
      return known;
    }
    lock.lock();
    try {
      known =
          standIns.computeIfAbsent(
              shared, _ -> new DeviceSlot(shared, this, shift, employer.idleLimitBytes()));
      shared.standIns().add(known);
      return known;
    } finally {
      lock.unlock();
    }
  }

  public Collection<DeviceSlot> standIns() {
    return standIns.values();
  }

  /** Returns the worker that is running now, or null. */
  public @Nullable Worker worker() {
    Worker worker = shift.worker;
    return worker == null || worker.loss() != null ? null : worker;
  }

  /** Ends its worker for good, and waits until all is released, or until a deadline. */
  public void close(Deadline deadline) {
    closed = true;
    Shift last = shift;
    Worker worker = last.worker;
    if (worker != null) {
      worker.end(CLOSED);
      last.over
          .copy()
          .completeOnTimeout(null, deadline.remainingNanos(), TimeUnit.NANOSECONDS)
          .join();
    }
    standIns.forEach((shared, standIn) -> shared.standIns().remove(standIn));
  }

  /** Returns once no worker that has ended stands in the way of a new one. */
  void settle() {
    Shift current = shift;
    Worker worker = current.worker;
    // A thread inside a gate would wait for itself. Its call fails, as the worker's others do.
    if (worker != null && worker.loss() != null && !WorkUnderWay.isOnThisThread()) {
      recover(current);
    }
  }

  OffloadException lastLoss() {
    return lastLoss;
  }

  /** Describes a device as a process sees it that shares no ordinary memory with its kernels. */
  static DeviceInfo seenFromOutside(DeviceInfo device) {
    Map<DeviceProperty, Long> properties = new HashMap<>(device.properties());
    properties.remove(DeviceProperty.MAPS_IN_PLACE);
    properties.put(DeviceProperty.ISOLATED, 1L);
    return new DeviceInfo(
        device.index(),
        device.uid(),
        device.name(),
        device.vendor(),
        device.kind(),
        device.target(),
        device.memoryBytes(),
        device.computeUnits(),
        false,
        properties);
  }

  private DeviceSlot sharedSlotOf(DeviceInfo device) {
    return standIns.keySet().stream()
        .filter(slot -> slot.info().uid().equals(device.uid()))
        .findAny()
        .orElseThrow();
  }

  private void recover(Shift ended) {
    if (lock.isHeldByCurrentThread()) {
      return; // A release that the recovery runs has asked.
    }
    lock.lock();
    try {
      if (!ended.equals(shift) || standIns.values().stream().anyMatch(DeviceSlot::isVacant)) {
        return;
      }
      lastLoss = Objects.requireNonNull(Objects.requireNonNull(ended.worker).loss());
      standIns.values().forEach(standIn -> standIn.changes.markLost());
      Deadline deadline = Deadline.after(REST_LIMIT);
      for (DeviceSlot standIn : standIns.values()) {
        OpenDevice device = standIn.changes.endWithWorker(deadline);
        if (device != null) {
          ended.lost.add(device);
        }
        ledger.writeOff(standIn);
      }
      if (!closed) {
        employer.lost(driverName, lastLoss);
        Shift next = new Shift();
        standIns.values().forEach(standIn -> standIn.changes.refill(next));
        shift = next;
      }
    } finally {
      lock.unlock();
    }
  }
}
